/* The few things that C11 leaves to the compiler. */
#pragma once

/* Has calls checked as printf's are. Goes before the declaration. */
#if defined(__clang__)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
