#include "io.h"

void io_begin_event(struct io_thread *io)
{
    tacho_add(io->stats, IO_EVENTS, 1);
    tacho_begin(io->stats, IO_THREADS_PROCESSING);
}

void io_end_event(struct io_thread *io)
{
    tacho_end(io->stats, IO_THREADS_PROCESSING);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    struct io_thread *io = context;

    if (uv_is_closing(handle))
        return;
    if (handle->type == UV_TCP)
        io->close_socket((uv_tcp_t *)handle);
    else
        uv_close(handle, NULL);
}

static void on_bell(uv_async_t *bell)
{
    struct io_thread *io = bell->data;

    uv_mutex_lock(&io->lock);
    struct queue tasks = io->inbox;
    bool is_stopping = io->is_stopping;
    io->inbox = (struct queue){0};
    uv_mutex_unlock(&io->lock);

    for (struct task *task; (task = queue_pop(&tasks));) {
        io_begin_event(io);
        task->run(task);
        io_end_event(io);
    }
    if (is_stopping)
        uv_walk(&io->loop, close_handle, io);
}

static void run(void *context)
{
    struct io_thread *io = context;

    tacho_add(io->stats, IO_THREADS_ACTIVE, 1);
    uv_run(&io->loop, UV_RUN_DEFAULT);
    tacho_sub(io->stats, IO_THREADS_ACTIVE, 1);
}

int io_start(struct io_thread *io)
{
    int code;

    if ((code = uv_mutex_init(&io->lock)) < 0 || (code = uv_loop_init(&io->loop)) < 0 ||
        (code = uv_async_init(&io->loop, &io->bell, on_bell)) < 0)
        return code;
    io->bell.data = io;
    return uv_thread_create(&io->thread, run, io);
}

void io_stop(struct io_thread *io)
{
    /* Rung with the lock held, or the thread might close the bell first. */
    uv_mutex_lock(&io->lock);
    io->is_stopping = true;
    uv_async_send(&io->bell);
    uv_mutex_unlock(&io->lock);

    uv_thread_join(&io->thread);
    uv_loop_close(&io->loop);
    uv_mutex_destroy(&io->lock);
}

void io_post(struct io_thread *io, struct task *task)
{
    uv_mutex_lock(&io->lock);
    queue_push(&io->inbox, task);
    uv_mutex_unlock(&io->lock);
    uv_async_send(&io->bell);
}
