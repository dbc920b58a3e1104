#include "os/terminal.h"

#include "base/text.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* SIGINT and SIGTERM are not among them: those ask for an orderly stop. */
static const int heard[] = {SIGWINCH, SIGCONT, SIGTSTP, SIGQUIT, SIGHUP};

struct terminal {
    struct terminal_listener listener;
    uv_signal_t handles[COUNT_OF(heard)];
    size_t handle_count;
};

bool terminal_can_draw(void)
{
    struct text name = text_from(getenv("TERM"));

    return isatty(STDOUT_FILENO) && name.size > 0 && !text_is(name, "dumb");
}

bool terminal_is_ours(void)
{
    pid_t foreground = tcgetpgrp(STDOUT_FILENO);

    return foreground <= 0 || foreground == getpgrp();
}

/* By its name, so that the locale need not be installed, nor loaded. */
static bool locale_has_utf8(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    struct text name = {0};

    for (size_t i = 0; i < COUNT_OF(variables) && name.size == 0; i++)
        name = text_from(getenv(variables[i]));
    return text_matches(name, TEXT_OF("*utf-8*")) || text_matches(name, TEXT_OF("*utf8*"));
}

struct terminal_traits terminal_traits(void)
{
    bool has_utf8 = locale_has_utf8();
    bool is_kernel_console = text_is(text_from(getenv("TERM")), "linux");

    return (struct terminal_traits){has_utf8, has_utf8 && !is_kernel_console};
}

struct terminal_size terminal_size(void)
{
    struct winsize size;

    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
        return (struct terminal_size){0};
    return (struct terminal_size){size.ws_col, size.ws_row};
}

static void on_signal(uv_signal_t *handle, int number)
{
    const struct terminal *terminal = handle->data;

    if (number != SIGWINCH && number != SIGCONT) {
        terminal->listener.on_leave(terminal->listener.context);
        /* Without a handler it has its usual effect. */
        uv_signal_stop(handle);
        raise(number);
        uv_signal_start(handle, on_signal, number);
    }
    terminal->listener.on_change(terminal->listener.context);
}

static void listen_for(struct terminal *terminal, uv_loop_t *loop, int number)
{
    uv_signal_t *handle = &terminal->handles[terminal->handle_count];
    struct sigaction former;

    if (sigaction(number, NULL, &former) != 0 || former.sa_handler != SIG_DFL ||
        uv_signal_init(loop, handle) != 0)
        return;
    terminal->handle_count++;
    handle->data = terminal;
    uv_signal_start(handle, on_signal, number);
    uv_unref((uv_handle_t *)handle);
}

struct terminal *terminal_open(uv_loop_t *loop, struct terminal_listener listener,
                               struct error *err)
{
    struct terminal *terminal = calloc(1, sizeof *terminal);

    if (!terminal) {
        error_no_memory(err);
        return NULL;
    }
    terminal->listener = listener;
    for (size_t i = 0; loop && i < COUNT_OF(heard); i++)
        listen_for(terminal, loop, heard[i]);
    return terminal;
}

static void on_closed(uv_handle_t *handle)
{
    struct terminal *terminal = handle->data;

    if (--terminal->handle_count == 0)
        free(terminal);
}

void terminal_close(struct terminal *terminal)
{
    if (!terminal)
        return;
    for (size_t i = 0; i < terminal->handle_count; i++)
        uv_close((uv_handle_t *)&terminal->handles[i], on_closed);
    if (terminal->handle_count == 0)
        free(terminal);
}
