#include "os/signals.h"

#include <stdatomic.h>

/* A signal's handler is given no context, so this is the one piece of mutable global state. */
/* NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables) */
static struct {
    uv_async_t wake_loop;
    struct signal_listener listener;
    atomic_bool is_listening;
    atomic_bool wants_stop;
    atomic_bool wants_reload;
} signals;

static void wake_loop(void)
{
    if (signals.is_listening)
        uv_async_send(&signals.wake_loop);
}

void signals_request_stop(void)
{
    signals.wants_stop = true;
    wake_loop();
}

void signals_request_reload(void)
{
    signals.wants_reload = true;
    wake_loop();
}

bool signals_stop_is_requested(void)
{
    return signals.wants_stop;
}

static void on_wake(uv_async_t *handle)
{
    const struct signal_listener *listener = handle->data;

    if (atomic_exchange(&signals.wants_stop, false))
        listener->on_stop(listener->context);
    else if (atomic_exchange(&signals.wants_reload, false) && listener->on_reload)
        listener->on_reload(listener->context);
}

bool signals_listen(uv_loop_t *loop, struct signal_listener listener, struct error *err)
{
    int status = uv_async_init(loop, &signals.wake_loop, on_wake);

    if (status != 0)
        return error_set(err, "cannot listen for signals: %s", uv_strerror(status));
    uv_unref((uv_handle_t *)&signals.wake_loop);
    signals.listener = listener;
    signals.wake_loop.data = &signals.listener;
    signals.is_listening = true;
    signals_install(listener.on_reload != NULL);
    wake_loop();
    return true;
}

void signals_close(void)
{
    if (atomic_exchange(&signals.is_listening, false))
        uv_close((uv_handle_t *)&signals.wake_loop, NULL);
}
