#include "base/log.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_MESSAGE = 1024 };

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};

PRINTF_LIKE(3, 0)
static void say(struct log *log, enum log_level level, const char *format, va_list args)
{
    char raw[MAX_MESSAGE];
    char clean[MAX_MESSAGE + UTF8_MAX_SIZE];
    size_t size = 0;

    if (!log || level > log->level)
        return;
    vsnprintf(raw, sizeof raw, format, args);

    for (struct text rest = text_from(raw); rest.size > 0 && size < MAX_MESSAGE;) {
        uint32_t character = utf8_next(&rest);

        size += utf8_store(utf8_is_control(character) ? '?' : character, clean + size);
    }
    clean[size] = '\0';
    log->write(log->context, level, clean);
}

void log_say(struct log *log, enum log_level level, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    say(log, level, format, args);
    va_end(args);
}

void log_warn_once(struct log *log, bool *is_said, const char *format, ...)
{
    va_list args;

    if (*is_said)
        return;
    *is_said = true;
    va_start(args, format);
    say(log, LOG_LEVEL_WARNING, format, args);
    va_end(args);
}
