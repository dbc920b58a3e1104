#include "reason.h"

#include <stdarg.h>
#include <stdio.h>

void tacho_reason_format(struct reason *reason, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(reason->text, sizeof reason->text, format, args);
    va_end(args);
    for (char *at = reason->text; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7F)
            *at = '?';
    }
}
