#include "base/calendar.h"
#include "base/hash.h"
#include "base/quantity.h"
#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "os/file.h"
#include "os/signals.h"
#include "sources/events/streams.h"

#include <inttypes.h>

enum { MAX_NAMES_BYTES = 16 << 10, MAX_STEPS = 4096 };

/* Different names, in the order in which they came. Those that do not fit are only counted. */
struct names {
    struct map seen;
    struct buffer list;
    size_t listed;
};

struct census {
    struct names hosts, objects;
    struct map series;
    uint64_t changes; /* the tracker's, at the last look */
    uint64_t samples, values;
    int64_t first_ns, last_ns, previous_ns;
    struct map steps; /* how often each time between two samples occurs */
    uint64_t usual_step_ms;
    struct names providers;
    uint64_t events, lost_events;
    int64_t first_event_ns, last_event_ns;
    bool is_incomplete;
};

static void note_name(struct census *census, struct names *names, struct text name)
{
    size_t size = names->list.size;

    if (map_get(&names->seen, hash_text_lower(name), NULL))
        return;
    census->is_incomplete |= !map_put(&names->seen, hash_text_lower(name), 0);
    names->list.limit = MAX_NAMES_BYTES;
    buffer_add_string(&names->list, size > 0 ? ", " : "");
    buffer_add_printable(&names->list, name, '?');
    if (names->list.failed)
        buffer_truncate(&names->list, size);
    else
        names->listed++;
}

/* To two digits, or in whole seconds, since no sample is taken just on time. */
static uint64_t round_step(uint64_t step_ms)
{
    uint64_t unit = 1;

    while (step_ms >= 100 * unit && unit < 1000)
        unit *= 10;
    return (step_ms + unit / 2) / unit * unit;
}

static void note_step(struct census *census, int64_t step_ns)
{
    uint64_t step_ms = round_step((uint64_t)(step_ns / NS_PER_MS));
    uint32_t count = 0;
    uint32_t usual_count = 0;

    if (!map_get(&census->steps, step_ms, &count) && census->steps.count == MAX_STEPS)
        return;
    map_get(&census->steps, census->usual_step_ms, &usual_count);
    if (map_put(&census->steps, step_ms, count + 1) && count >= usual_count)
        census->usual_step_ms = step_ms;
}

static void note_time(struct census *census, int64_t time_ns)
{
    if (census->samples++ == 0)
        census->first_ns = census->last_ns = time_ns;
    else if (time_ns >= census->previous_ns + NS_PER_MS)
        note_step(census, time_ns - census->previous_ns);
    census->first_ns = time_ns < census->first_ns ? time_ns : census->first_ns;
    census->last_ns = time_ns > census->last_ns ? time_ns : census->last_ns;
    census->previous_ns = time_ns;
}

static void count_round(void *context, const struct survey *survey, const struct round *round)
{
    struct census *census = context;
    uint64_t changes = tracker_counts(survey->tracker).changes;
    /* A series that began before the range may have no sample in its first round. */
    bool has_news =
        changes != census->changes || census->series.count < tracker_counts(survey->tracker).series;

    note_time(census, round->time_ns);
    for (size_t i = 0; i < round->sample_count; i++) {
        census->values += sample_has_value(&round->samples[i]);
        if (!has_news)
            continue;

        struct path path = series_path(round->samples[i].series);
        census->is_incomplete |= !map_put(&census->series, path_hash(path), 0);
        note_name(census, &census->hosts, path.host);
        note_name(census, &census->objects, path.object);
    }
    census->changes = changes;
}

static void count_event(void *context, const struct event *event)
{
    struct census *census = context;

    if (census->events++ == 0 || event->time_ns < census->first_event_ns)
        census->first_event_ns = event->time_ns;
    if (event->time_ns > census->last_event_ns)
        census->last_event_ns = event->time_ns;
    if (event->provider.size > 0)
        note_name(census, &census->providers, event->provider);
}

static void count_lost(void *context, uint64_t count)
{
    struct census *census = context;

    census->lost_events += count;
}

/* This reads the file a second time. Its damage has been told by then. */
static bool count_events(struct census *census, const char *path, const struct replay_options *file,
                         struct error *err)
{
    const struct event_request request = {
        {TABLE_EVENTS, UINT32_MAX, .since_ns = INT64_MIN, .until_ns = INT64_MAX},
        .zone = file->zone,
        .code_page = file->code_page};
    const struct event_handler handler = {
        count_event, NULL, events_ignore_progress, count_lost, events_ignore_damage, census};
    struct events *events = events_open(&request, path, err);
    enum pump_step step = events ? PUMP_MORE : PUMP_FAILED;

    while (step == PUMP_MORE && !signals_stop_is_requested())
        step = events_pump(events, &handler, err);
    events_close(events);
    return step != PUMP_FAILED;
}

static void print_names(const char *title, const struct names *names)
{
    printf("%-10s%.*s", title, TEXT_ARGS(buffer_text(&names->list)));
    if (names->listed < names->seen.count)
        printf(", and %zu more", names->seen.count - names->listed);
    putchar('\n');
}

static void print_counters(const struct census *census)
{
    if (census->samples > 0) {
        print_names("Hosts:", &census->hosts);
        printf("First:    %s\n", calendar_rfc3339(census->first_ns).string);
        printf("Last:     %s\n", calendar_rfc3339(census->last_ns).string);
    }
    if (census->usual_step_ms > 0)
        printf("Interval: %s\n", quantity_duration(census->usual_step_ms).string);
    printf("Samples:  %" PRIu64 "\n", census->samples);
    printf("Series:   %zu\n", census->series.count);
    printf("Values:   %" PRIu64 "\n", census->values);
    if (census->samples > 0)
        print_names("Objects:", &census->objects);
}

static void print_events(const struct census *census)
{
    if (census->events == 0)
        return;
    printf("Events:   %" PRIu64 ", from %s", census->events,
           calendar_rfc3339(census->first_event_ns).string);
    printf(" to %s\n", calendar_rfc3339(census->last_event_ns).string);
    if (census->lost_events > 0)
        printf("Lost:     %" PRIu64 "\n", census->lost_events);
    if (census->providers.seen.count > 0)
        print_names("From:", &census->providers);
}

static void print_start(const struct file_summary *summary)
{
    printf("Kind:     %s\n", summary->kind);
    if (summary->size > 0)
        printf("Size:     %" PRIu64 " bytes\n", summary->size);
}

static void print_end(const struct file_summary *summary)
{
    if (summary->damaged_places == 0)
        puts("Damage:   none");
    else
        printf("Damage:   in %" PRIu64 " %s\n", summary->damaged_places,
               summary->damaged_places == 1 ? "place" : "places");
}

static void release(struct census *census)
{
    map_release(&census->hosts.seen);
    buffer_release(&census->hosts.list);
    map_release(&census->objects.seen);
    buffer_release(&census->objects.list);
    map_release(&census->providers.seen);
    buffer_release(&census->providers.list);
    map_release(&census->series);
    map_release(&census->steps);
}

static enum outcome info(const struct arguments *arguments, struct logbook *logbook)
{
    struct log *log = &logbook->log;
    struct census census = {0};
    struct file_summary summary = {0};
    struct task task = {
        .reports_misses = true, .inspect = count_round, .context = &census, .summary = &summary};
    struct error err;

    if (arguments->operand_count == 0)
        return arguments_refuse(arguments, log, "there is no file to describe");

    enum outcome outcome = file_flags_read(arguments, log, &task.file);
    if (outcome == OUTCOME_FINE)
        outcome = pipeline_play(arguments, arguments->operands, 1, &task, log);
    bool is_counted = !summary.holds_events || !file_is_plain(arguments->operands[0]) ||
                      count_events(&census, arguments->operands[0], &task.file, &err);
    if (!is_counted || census.is_incomplete) {
        outcome = command_fail(log, is_counted ? "out of memory" : err.message);
    } else if (summary.kind && !signals_stop_is_requested()) {
        print_start(&summary);
        print_events(&census);
        if (census.samples > 0 || census.events == 0)
            print_counters(&census);
        print_end(&summary);
    }
    release(&census);
    return outcome;
}

static const struct flag *const flags[] = {
    &counter_flag, &set_flag, &exclude_flag, FILE_FLAGS, &log_level_flag, NULL,
};

const struct command info_command = {
    .name = "info",
    .operands = "FILE",
    .max_operands = 1,
    .summary = "what a file holds: kind, hosts, time range, counts, damage",
    .description = "Reads the whole file and describes it. Times are in UTC. - is standard input.\n"
                   "'tacho list --from FILE' names its series.\n",
    .examples = "tacho info web01.blg\n"
                "tacho info customer.csv --timezone -05:00 -c \"\\Processor(*)\\*\"\n",
    .flags = flags,
    .run = info,
};
