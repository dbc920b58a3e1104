/* The bytes of the counter DLL, which the build makes from provider/. So a program that installs
 * it needs no file beside it. */
#pragma once

#include <stddef.h>

extern const unsigned char tacho_provider_dll[];
extern const size_t tacho_provider_dll_size;
