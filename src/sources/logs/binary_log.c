/* Replays PerfMon's binary logs. */
#include "formats/blg.h"
#include "sources/logs/etl_file.h"
#include "sources/logs/log_kind.h"

#include <inttypes.h>
#include <stdlib.h>

struct binary_log {
    const char *name;
    struct etl_file *file;
    struct blg *blg;
};

static bool is_at(struct input *input)
{
    return etl_file_content(input) == ETL_COUNTER_LOG;
}

static void close_log(void *reader)
{
    struct binary_log *log = reader;

    if (!log)
        return;
    blg_free(log->blg);
    etl_file_close(log->file);
    free(log);
}

/* Damage is left for the second pass to report. */
static bool learn_definitions(struct binary_log *log, struct input *input, struct error *err)
{
    const struct etl_entry *entry;
    enum etl_step step;

    while ((step = etl_file_next(log->file, &entry, err)) != ETL_STEP_END) {
        if (step == ETL_STEP_RECORD &&
            blg_add(log->blg, &entry->record, NULL, err) == BLG_INTERRUPTED)
            blg_add(log->blg, &entry->record, NULL, err);
    }
    blg_break(log->blg);
    etl_file_close(log->file);
    return (log->file = etl_file_open(input, ETL_AS_WRITTEN, err)) != NULL;
}

static bool start(struct binary_log *log, struct input *input, struct error *err)
{
    log->name = input_name(input);
    if (!(log->file = etl_file_open(input, ETL_AS_WRITTEN, err)))
        return false;
    if (!(log->blg = blg_new(etl_file_header(log->file))))
        return error_no_memory(err);
    return !etl_file_header(log->file)->is_circular || learn_definitions(log, input, err);
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    (void)options;
    struct binary_log *log = calloc(1, sizeof *log);

    if (!log)
        error_no_memory(err);
    else if (start(log, input, err))
        return log;
    close_log(log);
    return NULL;
}

/* True if it ends a moment. */
static bool add_entry(struct binary_log *log, const struct etl_entry *entry,
                      struct reading *reading)
{
    enum blg_step step;

    do {
        struct error err;

        step = blg_add(log->blg, &entry->record, reading, &err);
        if (step == BLG_DAMAGED || step == BLG_INTERRUPTED)
            reading_problem(reading, &err, "%s: damaged at byte %" PRIu64, log->name,
                            entry->offset);
    } while (step == BLG_INTERRUPTED);
    return step == BLG_MOMENT;
}

static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct binary_log *log = reader;
    const struct etl_entry *entry;
    enum etl_step step;

    while ((step = etl_file_next(log->file, &entry, err)) != ETL_STEP_END) {
        if (step == ETL_STEP_RECORD && add_entry(log, entry, reading))
            return REPLAY_MOMENT;
        if (step == ETL_STEP_DAMAGED) {
            reading_problem(reading, err, "%s", log->name);
            blg_break(log->blg);
        }
    }
    if (!blg_break(log->blg)) {
        error_format(err, "cut short: it ends in the middle of a message");
        reading_problem(reading, err, "%s", log->name);
    }
    return REPLAY_END;
}

const struct log_kind binary_log_kind = {
    .name = "a PerfMon binary log",
    .is_at = is_at,
    .open = open_log,
    .next = next_moment,
    .close = close_log,
};
