#include "formats/blg.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/hash.h"
#include "formats/blg_hosts.h"
#include "formats/blg_sample.h"

#include <stdlib.h>

const struct guid blg_provider = {0x933f3bb3, 0x943e, 0x490d, 0x9ced3cbb14c14479};

enum { MESSAGE_DEFINITIONS = 32, MESSAGE_SAMPLE = 34, MESSAGE_NAMES = 36 };
enum { MAX_MESSAGE_SIZE = 256 << 20, MAX_RUNS = 256 };

/* What one writer logged. A file that was appended to, or merged from several, has more than one.
 */
struct run {
    struct guid id;
    uint64_t definitions_hash;
    struct blg_layout layout;
    bool has_samples;
    int64_t last_ns;
    int64_t correction_ns; /* from the time that the header's zone gives to the true one */
    uint64_t last_used;
};

struct blg {
    struct time_zone zone;
    struct perf_schemas schemas;
    struct blg_hosts hosts;
    struct blg_sample sample;
    struct run *runs;
    size_t run_count, run_capacity;
    uint64_t message_count;
    struct map sampled; /* the objects that some run has had a sample of */
    struct map unknown; /* the paths and kinds of item that have been reported */

    /* The message under way. */
    struct buffer message;
    uint32_t part_count; /* so far */
    bool has_lost_start; /* and that has been reported, or is to be expected */
};

struct blg *blg_new(const struct etl_header *header)
{
    struct blg *blg = calloc(1, sizeof *blg);

    if (blg) {
        blg->zone = header->zone;
        blg->message.limit = MAX_MESSAGE_SIZE;
        blg->has_lost_start = header->is_circular;
    }
    return blg;
}

void blg_free(struct blg *blg)
{
    if (!blg)
        return;
    for (size_t i = 0; i < blg->run_count; i++)
        blg_layout_release(&blg->runs[i].layout);
    free(blg->runs);
    blg_sample_release(&blg->sample);
    blg_hosts_release(&blg->hosts);
    perf_schemas_release(&blg->schemas);
    map_release(&blg->sampled);
    map_release(&blg->unknown);
    buffer_release(&blg->message);
    free(blg);
}

/* --- Runs ----------------------------------------------------------------------------------- */

static struct run *find_run(struct blg *blg, struct guid id)
{
    for (size_t i = blg->run_count; i-- > 0;) {
        if (guid_equal(blg->runs[i].id, id)) {
            blg->runs[i].last_used = blg->message_count;
            return &blg->runs[i];
        }
    }
    return NULL;
}

/* At the limit, the run that has been silent longest gives way. */
static struct run *add_run(struct blg *blg)
{
    if (blg->run_count < MAX_RUNS)
        return ARRAY_RESERVE(blg->runs, blg->run_capacity, blg->run_count + 1)
                   ? &blg->runs[blg->run_count++]
                   : NULL;

    struct run *oldest = blg->runs;
    for (size_t i = 1; i < blg->run_count; i++) {
        if (blg->runs[i].last_used < oldest->last_used)
            oldest = &blg->runs[i];
    }
    return oldest;
}

static bool define(struct blg *blg, struct guid id, struct bytes message, struct error *err)
{
    struct run *run = find_run(blg, id);
    uint64_t hash = hash_text(bytes_as_text(message));

    if (run && run->definitions_hash == hash)
        return true;
    if (!run && !(run = add_run(blg)))
        return error_no_memory(err);
    blg_layout_release(&run->layout);
    *run = (struct run){id, hash, .last_used = blg->message_count};
    return blg_layout_load(&run->layout, message, &blg->schemas, err);
}

static uint64_t object_key(const struct blg_layout *layout, size_t index)
{
    const struct blg_path *path = &layout->paths[layout->objects[index].first];

    return hash_pair(hash_text_lower(path->host), hash_text_lower(path->object));
}

/* Whether it takes over an object from another run. The machine may have restarted between them. */
static bool begin_run(struct blg *blg, const struct run *run)
{
    const struct blg_layout *layout = &run->layout;
    bool takes_over = false;

    for (size_t i = 0; i < layout->object_count; i++)
        takes_over |= map_get(&blg->sampled, object_key(layout, i), NULL);
    for (size_t i = 0; i < layout->object_count && blg->sampled.count < READING_MAX_OBJECTS; i++)
        map_put(&blg->sampled, object_key(layout, i), 0);
    return takes_over;
}

/* --- Time ----------------------------------------------------------------------------------- */

/* A sample's time is local, and the header's zone is that of whoever last copied the log. The
 * sample's own clocks are in UTC, but of machines that may be off. So they are believed only where
 * they differ by a time zone's step, and none of them agrees with the header. */
static int64_t utc_of(const struct blg *blg, struct run *run, int64_t local_ns)
{
    const int64_t step_ns = 15 * NS_PER_MINUTE;
    const int64_t slack_ns = 2 * NS_PER_MINUTE;
    const int64_t max_offset_ns = NS_PER_MINUTE * 60 * 15;
    int64_t time_ns = time_zone_to_utc(&blg->zone, local_ns, run->last_ns - run->correction_ns) +
                      run->correction_ns;
    int64_t error_ns = 0;

    for (size_t i = 0; i < run->layout.path_count; i++) {
        int64_t clock_ns;

        if (!blg_item_clock(blg->sample.items[i], &run->layout.paths[i], &clock_ns) ||
            llabs(clock_ns - local_ns) > max_offset_ns)
            continue;

        int64_t difference_ns = clock_ns - time_ns;
        int64_t steps = (difference_ns + (difference_ns < 0 ? -step_ns : step_ns) / 2) / step_ns;
        if (steps == 0)
            return time_ns;
        if (error_ns == 0 && llabs(difference_ns - steps * step_ns) <= slack_ns)
            error_ns = steps * step_ns;
    }
    run->correction_ns += error_ns;
    return time_ns + error_ns;
}

/* --- Samples -------------------------------------------------------------------------------- */

static void report(struct reading *reading, const struct blg_path *path, const struct error *cause)
{
    reading_problem(reading, cause, "\\\\%.*s\\%.*s\\%.*s at %s", TEXT_ARGS(path->host),
                    TEXT_ARGS(path->object), TEXT_ARGS(path->counter),
                    calendar_rfc3339(reading_question(reading).time_ns).string);
}

static void report_unknown_kinds(struct blg *blg, const struct blg_layout *layout,
                                 struct reading *reading)
{
    for (size_t i = 0; i < layout->path_count; i++) {
        const struct blg_path *path = &layout->paths[i];
        uint8_t kind = blg->sample.items[i].kind;
        uint64_t key = hash_pair(i, kind);
        struct error err;

        /* In place of a whole object that could not be read, there may be just a status. */
        if (kind == BLG_ITEM_SINGLE || kind == BLG_ITEM_LIST ||
            (kind == BLG_ITEM_BLOCK && path->is_whole_object) || map_get(&blg->unknown, key, NULL))
            continue;
        if (blg->unknown.count < BLG_MAX_PATHS)
            map_put(&blg->unknown, key, 0);
        error_format(&err, "items of the unknown kind %u are skipped", kind);
        report(reading, path, &err);
    }
}

static bool read_object(struct blg *blg, const struct blg_layout *layout,
                        const struct blg_object *object, struct reading *reading, struct error *err)
{
    struct blg_host *host = blg_hosts_find(&blg->hosts, layout->paths[object->first].host, err);

    if (!host || !reading_set_host(reading, buffer_text(&host->name), err))
        return false;
    if (object->schema) {
        blg_sample_fill(&blg->sample, layout, object, reading);
        return true;
    }
    for (uint32_t at = object->first; at != BLG_NO_PATH; at = layout->paths[at].next) {
        struct blg_item item = blg->sample.items[at];

        /* One that is too short for a block tells of a machine that did not answer. */
        if (item.kind == BLG_ITEM_BLOCK && item.body.size >= PERF_BLOCK_HEADER_SIZE)
            return blg_host_read_block(host, item.body, reading, err);
    }
    return true;
}

static bool read_sample(struct blg *blg, struct run *run, uint64_t filetime, struct bytes message,
                        struct reading *reading, struct error *err)
{
    int64_t local_ns;

    if (!run && blg->run_count == MAX_RUNS)
        return error_set(err, "its definitions are missing, or gave way at the limit of %d runs",
                         MAX_RUNS);
    if (!run || run->layout.path_count == 0)
        return error_set(err, "its definitions are missing");
    if (!calendar_from_filetime(filetime, &local_ns))
        return error_set(err, "its time is impossible");
    if (!blg_sample_open(&blg->sample, &run->layout, message, err))
        return false;

    int64_t time_ns = utc_of(blg, run, local_ns);
    if (run->has_samples ? time_ns < run->last_ns : begin_run(blg, run))
        reading_note_jump(reading);
    if (blg->run_count > 1)
        reading_note_partial(reading);
    run->has_samples = true;
    run->last_ns = time_ns;
    reading_set_time(reading, time_ns);
    report_unknown_kinds(blg, &run->layout, reading);
    for (size_t i = 0; i < run->layout.object_count; i++) {
        const struct blg_object *object = &run->layout.objects[i];

        if (!read_object(blg, &run->layout, object, reading, err))
            report(reading, &run->layout.paths[object->first], err);
    }
    return true;
}

/* --- Messages ------------------------------------------------------------------------------- */

static enum blg_step damaged(struct error *err, const char *what)
{
    error_prefix(err, "%s", what);
    return BLG_DAMAGED;
}

static enum blg_step read_message(struct blg *blg, const struct etl_record *last, struct guid id,
                                  struct bytes message, struct reading *reading, struct error *err)
{
    blg->message_count++;
    switch (last->opcode) {
    case MESSAGE_DEFINITIONS:
        return define(blg, id, message, err) ? BLG_MORE : damaged(err, "the definitions");
    case MESSAGE_NAMES:
        return blg_hosts_add_names(&blg->hosts, message, err) ? BLG_MORE
                                                              : damaged(err, "the names");
    case MESSAGE_SAMPLE:
        if (!reading)
            return BLG_MORE;
        blg->has_lost_start = false;
        return read_sample(blg, find_run(blg, id), last->ticks, message, reading, err)
                   ? BLG_MOMENT
                   : damaged(err, "a sample is skipped");
    default: /* a summary of what the samples say themselves */
        return BLG_MORE;
    }
}

bool blg_break(struct blg *blg)
{
    bool was_between = blg->part_count == 0;

    blg->part_count = 0;
    blg->has_lost_start = true;
    return was_between;
}

enum blg_step blg_add(struct blg *blg, const struct etl_record *record, struct reading *reading,
                      struct error *err)
{
    struct cursor payload = {.bytes = record->payload};
    struct etl_header header;

    if (etl_header_of(record, &header))
        blg->zone = header.zone;
    if (record->kind != ETL_CLASSIC || !guid_equal(record->provider, blg_provider))
        return BLG_MORE;

    struct guid id = guid_take(&payload);
    uint32_t part = cursor_u32(&payload);
    uint32_t part_count = cursor_u32(&payload);
    struct bytes data = bytes_skip(record->payload, payload.at);
    if (part != blg->part_count + 1 || part > part_count) {
        bool is_known = blg->has_lost_start && blg->part_count == 0;

        error_format(err, "parts of a message are missing, and it is skipped");
        blg_break(blg);
        return is_known ? BLG_MORE : part == 1 && part_count > 0 ? BLG_INTERRUPTED : BLG_DAMAGED;
    }
    if (part_count == 1)
        return read_message(blg, record, id, data, reading, err);
    if (part == 1)
        buffer_truncate(&blg->message, 0);
    buffer_add(&blg->message, bytes_as_text(data));
    blg->part_count = part < part_count ? part : 0;
    if (part < part_count)
        return BLG_MORE;
    if (blg->message.failed) {
        error_format(err, "a message is larger than the limit of 256 MiB, and is skipped");
        return BLG_DAMAGED;
    }
    return read_message(blg, record, id, bytes_from_text(buffer_text(&blg->message)), reading, err);
}
