/* Replays a file of events as the counters that the synthetic objects make of it. Rounds end at
 * multiples of the interval, and the last is the one in which the events end. */
#include "base/array.h"
#include "base/calendar.h"
#include "base/map.h"
#include "sources/events/streams.h"
#include "sources/events/tally.h"
#include "sources/logs/log_kind.h"

#include <inttypes.h>
#include <stdlib.h>

struct part {
    struct tally *tally;
    struct query_run *run; /* NULL unless a path selects the object */
    struct event_handler handler;
};

/* The ends of the rounds to come that have events. */
struct agenda {
    int64_t *ends_ns;
    size_t count;
    size_t capacity;
    bool is_sorted; /* the latest first */
    int64_t first_ns;
    struct map known;
};

struct trace_log {
    struct input *input;
    const struct replay_options *options;
    struct event_request request;
    struct events *events;
    struct reading *reading;
    struct part parts[SYNTHETIC_MAX_OBJECTS + 1];
    size_t part_count;
    int64_t interval_ns;
    int64_t silence_ns; /* after so long without an event, rounds are left out */

    int64_t newest_ns; /* of all events so far */
    /* How far the file has come: the oldest event of the last pump that had any for a round to
     * come. So one wrong time hurries no round, and a file in disorder is read ahead. */
    int64_t reached_ns;
    bool has_news; /* this pump has set that */
    struct agenda busy;
    int64_t round_ns; /* the end of the last round, or 0 */
    int64_t busy_ns;  /* and of the last that had events */
    bool has_ended;
    bool has_counters;
    uint64_t lost;
};

static bool is_at(struct input *input)
{
    return events_kind_of(input) != NULL;
}

static void agenda_add(struct agenda *agenda, int64_t end_ns)
{
    if (map_get(&agenda->known, (uint64_t)end_ns, NULL) ||
        !ARRAY_RESERVE(agenda->ends_ns, agenda->capacity, agenda->count + 1) ||
        !map_put(&agenda->known, (uint64_t)end_ns, 0))
        return;
    if (agenda->count == 0 || end_ns < agenda->first_ns)
        agenda->first_ns = end_ns;
    agenda->ends_ns[agenda->count++] = end_ns;
    agenda->is_sorted = false;
}

static int compare_latest_first(const void *a, const void *b)
{
    int64_t a_ns = *(const int64_t *)a, b_ns = *(const int64_t *)b;

    return (a_ns < b_ns) - (a_ns > b_ns);
}

static void agenda_drop_first(struct agenda *agenda)
{
    if (!agenda->is_sorted)
        qsort(agenda->ends_ns, agenda->count, sizeof(int64_t), compare_latest_first);
    agenda->is_sorted = true;
    map_remove(&agenda->known, (uint64_t)agenda->first_ns);
    if (--agenda->count > 0)
        agenda->first_ns = agenda->ends_ns[agenda->count - 1];
}

static void note_time(struct trace_log *self, int64_t time_ns)
{
    if (time_ns < self->round_ns)
        return;
    if (self->newest_ns < time_ns)
        self->newest_ns = time_ns;
    if (!self->has_news || time_ns < self->reached_ns)
        self->reached_ns = time_ns;
    self->has_news = true;
    agenda_add(&self->busy, calendar_round_down(time_ns, self->interval_ns) + self->interval_ns);
}

static void on_event(void *context, const struct event *event)
{
    struct trace_log *self = context;

    note_time(self, event->time_ns);
    for (struct part *part = self->parts; part < self->parts + self->part_count; part++) {
        if (part->handler.on_event)
            part->handler.on_event(part->handler.context, event);
    }
}

static void on_transfer(void *context, const struct transfer *transfer)
{
    struct trace_log *self = context;

    note_time(self, transfer->time_ns);
    for (struct part *part = self->parts; part < self->parts + self->part_count; part++) {
        if (part->handler.on_transfer)
            part->handler.on_transfer(part->handler.context, transfer);
    }
}

static void on_lost(void *context, uint64_t count)
{
    struct trace_log *self = context;

    self->lost += count;
}

static void on_damage(void *context, const struct error *cause)
{
    struct trace_log *self = context;

    reading_problem(self->reading, cause, "%s", input_name(self->input));
}

static void close_log(void *reader)
{
    struct trace_log *self = reader;

    events_close(self->events);
    for (size_t i = 0; i < self->part_count; i++)
        tally_free(self->parts[i].tally);
    free(self->busy.ends_ns);
    map_release(&self->busy.known);
    free(self);
}

/* What an object says of its own file holds for this one, unless an option says otherwise. */
static void adopt_hints(struct event_request *request, const struct event_request *hints)
{
    if (!request->time_field)
        request->time_field = hints->time_field;
    if (request->manifest_count == 0) {
        request->manifests = hints->manifests;
        request->manifest_count = hints->manifest_count;
    }
}

static void *open_log(struct input *input, const struct replay_options *options, struct error *err)
{
    struct trace_log *self = calloc(1, sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    self->input = input;
    self->options = options;
    self->request = (struct event_request){
        .zone = options->zone, .code_page = options->code_page, .log = options->log};
    for (const struct synthetic *next = options->synthetic ? options->synthetic
                                                           : &synthetic_built_in;
         next; next = next->next) {
        if (!(self->parts[self->part_count++].tally = tally_new(next, err))) {
            close_log(self);
            return NULL;
        }
        adopt_hints(&self->request, &next->events);
    }
    return self;
}

static bool start(struct trace_log *self, struct error *err)
{
    struct scan *scan = &self->request.scan;

    self->interval_ns =
        (int64_t)reading_question(self->reading).selection->intervals_ms[0] * NS_PER_MS;
    *scan = (struct scan){TABLE_TCP, UINT32_MAX, .since_ns = INT64_MIN, .until_ns = INT64_MAX};
    for (struct part *part = self->parts; part < self->parts + self->part_count; part++) {
        if (!reading_selects_object(self->reading, tally_schema(part->tally)))
            continue;
        if (!(part->run = tally_start(part->tally, err)))
            return false;
        part->handler = query_run_handler(part->run);
        scan->table = part->handler.on_event ? TABLE_EVENTS : scan->table;
        scan->reads_fields |= tally_scan(part->tally)->reads_fields;
        if (self->silence_ns < tally_linger_ns(part->tally))
            self->silence_ns = tally_linger_ns(part->tally);
    }
    self->silence_ns = 2 * (self->silence_ns + self->interval_ns);
    self->events = events_open_input(&self->request, self->input, err);
    return self->events != NULL;
}

static bool pump(struct trace_log *self, struct error *err)
{
    const struct event_handler handler = {self->request.scan.table == TABLE_EVENTS ? on_event
                                                                                   : NULL,
                                          on_transfer,
                                          events_ignore_progress,
                                          on_lost,
                                          on_damage,
                                          self};
    enum pump_step step = events_pump(self->events, &handler, err);

    self->has_news = false;
    self->has_ended = step == PUMP_END;
    return step != PUMP_FAILED;
}

/* A long silence ends with one round before the next event, for its means to start from. */
static int64_t next_round_ns(const struct trace_log *self)
{
    int64_t next_ns = self->round_ns + self->interval_ns;

    if (self->round_ns == 0 || next_ns == self->busy.first_ns)
        return self->busy.first_ns;
    return self->round_ns - self->busy_ns > self->silence_ns
               ? self->busy.first_ns - self->interval_ns
               : next_ns;
}

static bool fill_round(struct trace_log *self, struct error *err)
{
    self->round_ns = next_round_ns(self);
    if (self->round_ns == self->busy.first_ns) {
        self->busy_ns = self->round_ns;
        agenda_drop_first(&self->busy);
    }
    reading_set_time(self->reading, self->round_ns);
    for (struct part *part = self->parts; part < self->parts + self->part_count; part++) {
        struct frame *frame = reading_frame(self->reading, tally_schema(part->tally));
        int64_t window_ns = tally_window_ns(part->tally);
        int64_t end_ns = calendar_round_down(self->newest_ns, window_ns) + window_ns;

        if (!frame || !part->run)
            continue;
        tally_fill(part->tally, self->busy.count > 0 ? self->round_ns : end_ns, frame);
        self->has_counters |= frame->row_count > 0;
        if (query_run_failure(part->run))
            return error_set(err, "%s: %s", frame->schema->name,
                             query_run_failure(part->run)->message);
    }
    return true;
}

static void sum_up(const struct trace_log *self)
{
    struct log *log = self->options->log;
    struct error warning;

    for (const struct part *part = self->parts; part < self->parts + self->part_count; part++) {
        const char *object = tally_schema(part->tally)->name;
        uint64_t late = part->run ? query_run_counts(part->run).rows.late : 0;

        while (tally_next_warning(part->tally, &warning))
            log_say(log, LOG_LEVEL_WARNING, "%s: %s", object, warning.message);
        if (late > 0)
            log_say(log, LOG_LEVEL_WARNING,
                    "%s: events that came after their window, and count in a later round: %" PRIu64
                    "; sort %s by time",
                    object, late, input_name(self->input));
    }
    if (self->lost > 0)
        log_say(log, LOG_LEVEL_WARNING, "%s: events lost: %" PRIu64, input_name(self->input),
                self->lost);
    if (!self->has_counters && self->part_count == 1)
        log_say(log, LOG_LEVEL_INFO,
                "%s holds events: `tacho query events --from` shows them, and a synthetic object "
                "makes counters of them",
                input_name(self->input));
}

static enum replay_step next_moment(void *reader, struct reading *reading, struct error *err)
{
    struct trace_log *self = reader;

    self->reading = reading;
    if (!self->events && !start(self, err))
        return REPLAY_FAILED;
    /* As when live, a round waits a little for events that are out of order. */
    while (!self->has_ended &&
           (self->busy.count == 0 ||
            self->reached_ns - EVENT_STREAM_DELAY_MS * NS_PER_MS < next_round_ns(self))) {
        if (!pump(self, err))
            return REPLAY_FAILED;
    }
    if (self->busy.count > 0)
        return fill_round(self, err) ? REPLAY_MOMENT : REPLAY_FAILED;
    sum_up(self);
    return REPLAY_END;
}

const struct log_kind trace_log_kind = {EVENTS_FILE_KINDS, is_at, open_log, next_moment, close_log};
