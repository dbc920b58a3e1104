#include "os/windows/win32.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MAX_UTF8_PER_WIDE = 3, MAX_MESSAGE_LENGTH = 512 };

wchar_t *win32_widen(struct text text)
{
    /* No text takes more wide characters than it has bytes. */
    wchar_t *wide = text.size < INT_MAX ? calloc(text.size + 1, sizeof *wide) : NULL;

    if (wide && text.size > 0)
        MultiByteToWideChar(CP_UTF8, 0, text.data, (int)text.size, wide, (int)text.size);
    return wide;
}

void win32_add_wide(struct buffer *buffer, const wchar_t *wide, size_t length)
{
    if (length == 0)
        return;
    if (length > INT_MAX / MAX_UTF8_PER_WIDE) {
        buffer->failed = true;
        return;
    }

    int size = WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, NULL, 0, NULL, NULL);
    char *room = buffer_reserve(buffer, (size_t)size);
    if (room)
        buffer->size +=
            (size_t)WideCharToMultiByte(CP_UTF8, 0, wide, (int)length, room, size, NULL, NULL);
}

void win32_add_wide_string(struct buffer *buffer, const wchar_t *wide)
{
    win32_add_wide(buffer, wide, wcslen(wide));
}

static DWORD find_message(DWORD code, DWORD language, wchar_t message[MAX_MESSAGE_LENGTH])
{
    return FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                              FORMAT_MESSAGE_MAX_WIDTH_MASK,
                          NULL, code, language, message, MAX_MESSAGE_LENGTH, NULL);
}

static void describe(struct error *err, DWORD code)
{
    wchar_t wide[MAX_MESSAGE_LENGTH];
    struct buffer message = {.limit = sizeof err->message};
    DWORD length = find_message(code, MAKELANGID(LANG_ENGLISH, SUBLANG_ENGLISH_US), wide);

    win32_add_wide(&message, wide, length > 0 ? length : find_message(code, 0, wide));
    /* The system's text goes in the middle of a sentence. */
    if (message.size > 1 && islower((unsigned char)message.data[1]))
        message.data[0] = (char)tolower((unsigned char)message.data[0]);

    struct text text = text_trim(buffer_text(&message));
    text_strip_suffix(&text, ".");
    if (text.size == 0)
        text = TEXT_OF("unknown failure");
    error_format(err, code > UINT16_MAX ? "%.*s (error 0x%08lX)" : "%.*s (error %lu)",
                 TEXT_ARGS(text), code);
    buffer_release(&message);
}

void error_format_win32(struct error *err, DWORD code, const char *format, ...)
{
    char what[sizeof err->message];
    va_list args;

    va_start(args, format);
    vsnprintf(what, sizeof what, format, args);
    va_end(args);
    describe(err, code);
    error_prefix(err, "%s", what);
}

HMODULE win32_load_system_library(const char *name, struct error *err)
{
    wchar_t path[MAX_PATH];
    UINT length = GetSystemDirectoryW(path, MAX_PATH - 1);

    if (length == 0 || length >= MAX_PATH - 1 ||
        !MultiByteToWideChar(CP_UTF8, 0, name, -1, path + length + 1,
                             (int)(MAX_PATH - length - 1))) {
        error_format_win32(err, GetLastError(), "cannot find %s in the system folder", name);
        return NULL;
    }
    path[length] = L'\\';

    /* With a full path and this flag, what it imports is looked for in System32 first too. Unlike
     * LOAD_LIBRARY_SEARCH_SYSTEM32, that needs no update on Windows 7. */
    HMODULE library = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (!library)
        error_format_win32(err, GetLastError(), "cannot load %s", name);
    return library;
}

bool win32_find_function(HMODULE library, const char *name, void *pointer_address)
{
    FARPROC function = GetProcAddress(library, name);

    memcpy(pointer_address, &function, sizeof function);
    return function != NULL;
}
