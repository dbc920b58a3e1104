/* Why a call failed, as one line for a person: what was tried, on what, and the cause.
 *
 * The lowest layer sets the cause and each caller wraps it in what it alone knows. Only the code
 * that decides what happens next logs it. */
#pragma once
#include "base/compiler.h"

#include <stdbool.h>

struct error {
    char message[640]; /* a longer one is cut */
};

/* Each of these evaluates to false, so that a function can end with `return error_set(…)`. They
 * are macros only to let the compiler and the analyser see that. */

/* error_set(err, format, …) */
#define error_set(...) (error_format(__VA_ARGS__), error_failed())
/* error_wrap(err, format, …) puts the text and ": " before the message that err holds. */
#define error_wrap(...) (error_prefix(__VA_ARGS__), error_failed())
/* error_errno(err, errno, format, …) gives "cannot open x: permission denied". */
#define error_errno(...) (error_format_errno(__VA_ARGS__), error_failed())
#define error_no_memory(err) error_set(err, "out of memory")

PRINTF_LIKE(2, 3) void error_format(struct error *err, const char *format, ...);
PRINTF_LIKE(2, 3) void error_prefix(struct error *err, const char *format, ...);
PRINTF_LIKE(3, 4) void error_format_errno(struct error *err, int code, const char *format, ...);

static inline bool error_failed(void)
{
    return false;
}
