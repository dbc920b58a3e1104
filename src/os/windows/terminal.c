#include "os/terminal.h"

#include <stdlib.h>
#include <string.h>

struct terminal {
    struct terminal_listener listener;
    uv_signal_t resizes;
    bool is_listening;
    DWORD former_mode;
};

static HANDLE console(void)
{
    return GetStdHandle(STD_OUTPUT_HANDLE);
}

/* A console from before Windows 10 refuses. */
static bool enter_vt_mode(DWORD *former_mode)
{
    const DWORD wanted = ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING;

    return GetConsoleMode(console(), former_mode) &&
           SetConsoleMode(console(), *former_mode | wanted);
}

bool terminal_can_draw(void)
{
    const char *name = getenv("TERM");
    DWORD former_mode;

    return !(name && strcmp(name, "dumb") == 0) && enter_vt_mode(&former_mode) &&
           SetConsoleMode(console(), former_mode);
}

bool terminal_is_ours(void)
{
    return true;
}

/* console_open has chosen UTF-8. Windows Terminal has the blocks, and the old console's fonts do
 * not. */
struct terminal_traits terminal_traits(void)
{
    return (struct terminal_traits){true, getenv("WT_SESSION") != NULL};
}

struct terminal_size terminal_size(void)
{
    CONSOLE_SCREEN_BUFFER_INFO info;

    if (!GetConsoleScreenBufferInfo(console(), &info))
        return (struct terminal_size){0};
    return (struct terminal_size){(size_t)(info.srWindow.Right - info.srWindow.Left) + 1,
                                  (size_t)(info.srWindow.Bottom - info.srWindow.Top) + 1};
}

static void on_resize(uv_signal_t *handle, int number)
{
    const struct terminal *terminal = handle->data;

    (void)number;
    terminal->listener.on_change(terminal->listener.context);
}

struct terminal *terminal_open(uv_loop_t *loop, struct terminal_listener listener,
                               struct error *err)
{
    struct terminal *terminal = calloc(1, sizeof *terminal);

    if (!terminal) {
        error_no_memory(err);
        return NULL;
    }
    if (!enter_vt_mode(&terminal->former_mode)) {
        free(terminal);
        error_set(err, "the console has no VT mode; use --plain");
        return NULL;
    }
    terminal->listener = listener;
    terminal->is_listening = loop && uv_signal_init(loop, &terminal->resizes) == 0;
    if (terminal->is_listening) {
        terminal->resizes.data = terminal;
        uv_signal_start(&terminal->resizes, on_resize, SIGWINCH);
        uv_unref((uv_handle_t *)&terminal->resizes);
    }
    return terminal;
}

static void on_closed(uv_handle_t *handle)
{
    free(handle->data);
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    SetConsoleMode(console(), terminal->former_mode);
    if (terminal->is_listening)
        uv_close((uv_handle_t *)&terminal->resizes, on_closed);
    else
        free(terminal);
}
