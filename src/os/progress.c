#include "os/progress.h"

#include "base/calendar.h"
#include "os/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <uv.h>

enum { STANDARD_OUTPUT = 1, STANDARD_ERROR = 2, QUIET_MS = 500, REDRAW_MS = 100 };

/* Spaces and returns are all that every console understands. */
static void wipe(struct progress *progress)
{
    if (progress->drawn_columns > 0)
        fprintf(stderr, "\r%*s\r", progress->drawn_columns, "");
    fflush(stderr);
    progress->drawn_columns = 0;
}

static void write_line(void *context, enum log_level level, const char *message)
{
    struct progress *progress = context;

    wipe(progress);
    progress->former.write(progress->former.context, level, message);
}

void progress_start(struct progress *progress, struct log *log, uint64_t total_bytes, bool prints)
{
    uint64_t now_ns = clock_monotonic_ns();

    *progress = (struct progress){0};
    if (uv_guess_handle(STANDARD_ERROR) != UV_TTY ||
        (prints && uv_guess_handle(STANDARD_OUTPUT) == UV_TTY))
        return;
    *progress = (struct progress){log, *log, total_bytes, now_ns, now_ns + QUIET_MS * NS_PER_MS};
    log->write = write_line;
    log->context = progress;
}

/* Returns how many columns it took. */
static int draw(const struct progress *progress, uint64_t done_bytes, uint64_t now_ns)
{
    static const char full[] = "##############################";
    const int width = (int)sizeof full - 1;

    if (done_bytes == 0 || done_bytes > progress->total_bytes)
        return fprintf(stderr, "\r%6" PRIu64 " MB read", done_bytes >> 20);

    double share = (double)done_bytes / (double)progress->total_bytes;
    double left_s = (double)(now_ns - progress->start_ns) / NS_PER_SECOND * (1 - share) / share;
    return fprintf(stderr, "\r[%-*.*s] %3d%%  %6.0f s left", width, (int)(share * width), full,
                   (int)(share * 100), left_s < 999999 ? left_s : 999999);
}

void progress_update(struct progress *progress, uint64_t done_bytes)
{
    uint64_t now_ns = progress->log ? clock_monotonic_ns() : 0;

    if (!progress->log || now_ns < progress->next_draw_ns)
        return;
    progress->next_draw_ns = now_ns + REDRAW_MS * NS_PER_MS;

    int columns = draw(progress, done_bytes, now_ns);
    if (columns > progress->drawn_columns)
        progress->drawn_columns = columns;
    fflush(stderr);
}

void progress_end(struct progress *progress)
{
    if (!progress->log)
        return;
    wipe(progress);
    progress->log->write = progress->former.write;
    progress->log->context = progress->former.context;
    progress->log = NULL;
}
