#include "os/browser.h"

#include "os/linux/command.h"

#include <stdlib.h>

static bool is_set(const char *variable)
{
    return text_from(getenv(variable)).size > 0;
}

bool browser_is_there(void)
{
    return is_set("BROWSER") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
}

/* In a session of its own, so that Ctrl-C here does not end a browser that this has started. */
bool browser_open(const char *url, struct error *err)
{
    static const char script[] =
        "command -v \"$0\" >/dev/null && exec setsid -f \"$0\" \"$1\" </dev/null >/dev/null 2>&1";
    const char *program = is_set("BROWSER") ? getenv("BROWSER") : "xdg-open";
    const char *const words[] = {"/bin/sh", "-c", script, program, url, NULL};
    struct buffer output = {0};

    return command_run(words, &output, err) || error_set(err, "cannot run %s", program);
}
