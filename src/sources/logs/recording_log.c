/* Replays recordings. */
#include "history/rerun.h"
#include "os/file.h"
#include "sources/logs/log_kind.h"

#include <stdlib.h>

struct recording_log {
    const char *name;
    struct history *history;
    struct rerun *rerun;
    struct reading *reading; /* during a call */
};

static bool is_at(struct input *input)
{
    return history_is_head(input_peek(input, HISTORY_HEAD_SIZE));
}

bool replay_is_recording(const char *path)
{
    struct error ignored;
    bool is_plain = !text_is(text_from(path), "-") && file_is_plain(path);
    struct input *input = is_plain ? input_open(path, &ignored) : NULL;
    bool is_one = input && is_at(input);

    input_close(input);
    return is_one;
}

static void close_log(void *reader)
{
    struct recording_log *log = reader;

    rerun_free(log->rerun);
    history_close(log->history);
    free(log);
}

/* SQLite opens a file by its name, and what has none must fit in memory. */
static struct history *open_history(struct input *input, struct error *err)
{
    const char *name = input_name(input);

    if (input_size(input) > 0 && input_is_file(input, name))
        return history_open(name, err);

    struct bytes whole = input_peek(input, INPUT_MAX_PEEK);
    if (whole.size == INPUT_MAX_PEEK) {
        error_format(err, "%s: past the limit of %d MB for a recording in a pipe; name its file",
                     name, INPUT_MAX_PEEK >> 20);
        return NULL;
    }
    return input_check(input, err) ? history_open_bytes(name, whole, err) : NULL;
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    struct recording_log *log = calloc(1, sizeof *log);

    if (!log) {
        error_no_memory(err);
        return NULL;
    }
    log->name = input_name(input);
    if ((log->history = open_history(input, err))) {
        /* Resampling measures its first window from a round before it. */
        int64_t since_ns = options->every_ms > 0 ? INT64_MIN : options->since_ns;

        if ((log->rerun = rerun_new(log->history, since_ns, options->until_ns)))
            return log;
        error_no_memory(err);
    }
    close_log(log);
    return NULL;
}

static void on_damage(void *context, const struct error *cause)
{
    struct recording_log *log = context;

    reading_problem(log->reading, cause, "%s", log->name);
}

static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct recording_log *log = reader;
    bool is_first = !log->reading;

    log->reading = reading;
    if (is_first)
        history_on_damage(log->history, on_damage, log);

    enum rerun_step step = rerun_next(log->rerun, reading, err);
    return step == RERUN_ROUND ? REPLAY_MOMENT : step == RERUN_END ? REPLAY_END : REPLAY_FAILED;
}

const struct log_kind recording_log_kind = {
    .name = "a tacho recording",
    .is_at = is_at,
    .open = open_log,
    .next = next_moment,
    .close = close_log,
};
