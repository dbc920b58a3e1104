#include "sources/logs/replay.h"

#include "sources/dotnet/trace_file.h"
#include "sources/events/streams.h"
#include "sources/events/synthetic.h"
#include "sources/logs/log_kind.h"

#include <stdlib.h>

static const struct log_kind *const kinds[] = {
    &block_log_kind, &nettrace_log_kind, &recording_log_kind, &binary_log_kind,
    &json_log_kind,  &text_log_kind,     &trace_log_kind, /* last: it takes any JSON lines, and any
                                                             .NET trace */
};

struct replay {
    struct input *input;
    const struct log_kind *kind;
    const char *name; /* of the kind */
    void *reader;
};

static const struct log_kind *find_kind(struct input *input, const struct replay_options *options,
                                        struct error *err)
{
    /* Whoever defines objects wants those of a .NET trace, in place of the runtime's, and takes a
     * file that may hold events for one that does. */
    if (options->synthetic && options->synthetic != &synthetic_built_in &&
        (nettrace_log_kind.is_at(input) || json_log_is_in_doubt(input)))
        return &trace_log_kind;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i]->is_at(input))
            return kinds[i];
    }

    struct buffer wanted = {.limit = sizeof err->message};
    buffer_add_string(&wanted, "a log of counters (.blg, .csv, .tsv, .jsonl, .tacho, a capture) or "
                               "of events (.etl, .nettrace, JSON lines)");
    if (text_log_find_header(input) == HEADER_OUT_OF_REACH)
        buffer_add_format(&wanted, "; it has no header or event within the limit of %d KB",
                          TEXT_LOG_MAX_TITLE_BYTES >> 10);
    input_refuse(input, buffer_string(&wanted), err);
    buffer_release(&wanted);
    return NULL;
}

struct replay *replay_open(const char *path, const struct replay_options *options,
                           struct error *err)
{
    struct replay *replay = calloc(1, sizeof *replay);

    if (!replay) {
        error_no_memory(err);
        return NULL;
    }
    if ((replay->input = input_open(path, err)) &&
        (replay->kind = find_kind(replay->input, options, err))) {
        replay->name = replay->kind == &trace_log_kind ? events_kind_of(replay->input)->name
                                                       : replay->kind->name;
        if ((replay->reader = replay->kind->open(replay->input, options, err)))
            return replay;
    }
    replay_close(replay);
    return NULL;
}

void replay_close(struct replay *replay)
{
    if (!replay)
        return;
    if (replay->reader)
        replay->kind->close(replay->reader);
    input_close(replay->input);
    free(replay);
}

const char *replay_kind(const struct replay *replay)
{
    return replay->name;
}

bool replay_holds_events(const struct replay *replay)
{
    return replay->kind == &trace_log_kind || replay->kind == &nettrace_log_kind;
}

bool replay_holds_tcp(const struct replay *replay)
{
    return replay->kind == &trace_log_kind;
}

const struct input *replay_input(const struct replay *replay)
{
    return replay->input;
}

enum replay_step replay_next(struct replay *replay, struct reading *reading, struct error *err)
{
    enum replay_step step = replay->kind->next(replay->reader, reading, err);

    return input_check(replay->input, err) ? step : REPLAY_FAILED;
}
