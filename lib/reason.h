/* Why a call of libtacho's failed, as one line for a person. */
#pragma once

#include <stdbool.h>

enum { REASON_SIZE = 320 };

struct reason {
    char text[REASON_SIZE]; /* a longer one is cut */
};

/* reason_set(reason, format, …) evaluates to false. Control characters become `?`. */
#define reason_set(...) (tacho_reason_format(__VA_ARGS__), reason_failed())

#if defined(__clang__)
__attribute__((format(printf, 2, 3)))
#elif defined(__GNUC__)
__attribute__((format(gnu_printf, 2, 3)))
#endif
void tacho_reason_format(struct reason *reason, const char *format, ...);

static inline bool reason_failed(void)
{
    return false;
}
