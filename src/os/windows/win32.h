/* What every caller of Win32 needs: wide text, error text and system libraries. Any thread. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <windows.h>

/* A wide copy that ends in NUL, for the caller to free; NULL when out of memory. Bytes that are
 * not UTF-8 become U+FFFD. */
wchar_t *win32_widen(struct text text);
/* Both add UTF-8. Half a surrogate pair becomes U+FFFD. */
void win32_add_wide(struct buffer *buffer, const wchar_t *wide, size_t length);
void win32_add_wide_string(struct buffer *buffer, const wchar_t *wide);

/* error_win32(err, GetLastError(), format, …) gives "cannot open x: access is denied (error 5)",
 * in English where the system has that, and evaluates to false. */
#define error_win32(...) (error_format_win32(__VA_ARGS__), error_failed())
PRINTF_LIKE(3, 4) void error_format_win32(struct error *err, DWORD code, const char *format, ...);

/* Loads a DLL, given by its bare name, from System32 and nowhere else. Release it with
 * FreeLibrary. */
HMODULE win32_load_system_library(const char *name, struct error *err);
/* Stores a library's function in the function pointer at `pointer_address`, or NULL if it has none
 * by that name. */
bool win32_find_function(HMODULE library, const char *name, void *pointer_address);
/* A struct's member that points to the function of that name. */
#define WIN32_DECLARE_FUNCTION(name) __typeof__(name) *(name);
