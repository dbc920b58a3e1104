#include "base/log.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

enum { MAX_MESSAGE = 1024 };

const char *const log_level_names[] = {"error", "warning", "info", "debug", NULL};

void log_say(struct log *log, enum log_level level, const char *format, ...)
{
    char raw[MAX_MESSAGE];
    char clean[MAX_MESSAGE + UTF8_MAX_SIZE];
    size_t size = 0;
    va_list args;

    if (level > log->level)
        return;
    va_start(args, format);
    vsnprintf(raw, sizeof raw, format, args);
    va_end(args);

    for (struct text rest = text_from(raw); rest.size > 0 && size < MAX_MESSAGE;) {
        uint32_t character = utf8_next(&rest);

        size += utf8_store(utf8_is_control(character) ? '?' : character, clean + size);
    }
    clean[size] = '\0';
    log->write(log->context, level, clean);
}
