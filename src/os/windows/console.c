#include "os/console.h"

#include "os/windows/libraries.h"
#include "os/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_WORD_BYTES = 1 << 20, STREAM_BUFFER_BYTES = 64 << 10 };

/* main's own arguments are in the ANSI code page, and have had their `*` expanded to file names. */
static bool read_words(struct console *console, struct error *err)
{
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    bool is_whole = wide && (console->words = calloc((size_t)count, sizeof(char *)));

    for (int i = 1; is_whole && i < count; i++) {
        struct buffer word = {.limit = MAX_WORD_BYTES};

        win32_add_wide_string(&word, wide[i]);
        char *copy = word.failed ? NULL : text_duplicate(buffer_text(&word));
        console->words[console->word_count++] = copy;
        is_whole = copy != NULL;
        buffer_release(&word);
    }
    LocalFree(wide);
    return is_whole || error_no_memory(err);
}

bool console_open(struct console *console, int argc, char **argv, struct error *err)
{
    (void)argc;
    (void)argv;
    *console = (struct console){.former_code_page = GetConsoleOutputCP()};

    /* No library is ever loaded from the working directory, and no empty drive raises a dialog. */
    SetDllDirectoryW(L"");
    libraries_prefer_system();
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);

    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    /* Unbuffered, a character would reach the console a byte at a time, and be garbled. */
    setvbuf(stdout, NULL, _IOFBF, STREAM_BUFFER_BYTES);
    setvbuf(stderr, NULL, _IOFBF, STREAM_BUFFER_BYTES);
    return read_words(console, err);
}

void console_close(struct console *console)
{
    fflush(stdout);
    fflush(stderr);
    if (console->former_code_page != 0)
        SetConsoleOutputCP(console->former_code_page);
    for (size_t i = 0; i < console->word_count; i++)
        free(console->words[i]);
    free(console->words);
}
