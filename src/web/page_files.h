/* What the build makes of ui/; see cmake/page.cmake. Neither ends with a zero. */
#pragma once
#include <stddef.h>

extern const unsigned char page_file_html[];
extern const size_t page_file_html_size;

extern const unsigned char page_file_policy[];
extern const size_t page_file_policy_size;
