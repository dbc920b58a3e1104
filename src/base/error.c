#include "base/error.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

PRINTF_LIKE(3, 0)
static void set_with_cause(struct error *err, struct error cause, const char *format, va_list args)
{
    vsnprintf(err->message, sizeof err->message, format, args);

    size_t used = strlen(err->message);
    size_t room = sizeof err->message - used;
    if (room > 2)
        snprintf(err->message + used, room, ": %.*s", (int)room - 3, cause.message);
}

void error_format(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
}

void error_prefix(struct error *err, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    set_with_cause(err, *err, format, args);
    va_end(args);
}

void error_format_errno(struct error *err, int code, const char *format, ...)
{
    struct error cause;
    va_list args;

    error_format(&cause, "%s", strerror(code));
    /* The system's text goes in the middle of a sentence. */
    if (!isupper((unsigned char)cause.message[1]))
        cause.message[0] = (char)tolower((unsigned char)cause.message[0]);
    va_start(args, format);
    set_with_cause(err, cause, format, args);
    va_end(args);
}
