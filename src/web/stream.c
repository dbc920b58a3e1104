#include "web/stream.h"

#include "base/array.h"
#include "base/calendar.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/number.h"
#include "web/parameters.h"
#include "web/series_name.h"

#include <stdio.h>
#include <stdlib.h>

/* What one round may spend on new series. The others wait for the next. */
enum { MAX_NAMES_BYTES = DIALOG_MAX_LAG_BYTES / 4, MAX_COMPARISONS = 200000 };

enum seat_state { SEAT_UNWANTED, SEAT_WAITING, SEAT_FOLLOWED };

/* What is known of the series in a slot. */
struct seat {
    uint64_t serial;
    enum seat_state state;
    uint32_t position; /* among the followed */
};

struct followed {
    uint64_t id;
    uint64_t serial;
    uint64_t name_hash;
    uint32_t slot;
    uint32_t interval;
    double value;
    bool is_in_round;
    bool came_late; /* between two rounds, so the next will not miss it */
};

struct stream {
    struct dialog *dialog;
    struct api_parameters parameters;
    struct seat *seats;
    size_t seat_capacity;
    struct followed *followed;
    size_t followed_count;
    size_t followed_capacity;
    uint64_t last_id;
    size_t comparisons; /* in this round */
    bool was_full;
    struct buffer events;
};

struct stream *stream_open(struct dialog *dialog)
{
    struct stream *stream = malloc(sizeof *stream);
    struct error err;

    if (!stream) {
        dialog_refuse(dialog, STATUS_UNAVAILABLE, "out of memory");
        return NULL;
    }
    *stream = (struct stream){dialog, .events = {.limit = DIALOG_MAX_LAG_BYTES}};
    if (parameters_read(&stream->parameters, buffer_text(&dialog->query), true, &err)) {
        dialog_stream(dialog, TEXT_OF(":\n\n")); /* so that the head goes out now */
        return stream;
    }
    dialog_refuse(dialog, STATUS_BAD_REQUEST, err.message);
    parameters_release(&stream->parameters);
    free(stream);
    return NULL;
}

void stream_close(struct stream *stream)
{
    dialog_leave(stream->dialog);
    parameters_release(&stream->parameters);
    buffer_release(&stream->events);
    free(stream->seats);
    free(stream->followed);
    free(stream);
}

const struct path *stream_paths(const struct stream *stream, size_t *count)
{
    *count = stream->parameters.choice.path_count;
    return stream->parameters.choice.paths;
}

bool stream_is_abandoned(const struct stream *stream)
{
    return stream->dialog->is_abandoned;
}

static bool flush(struct stream *self)
{
    bool is_sent = !self->events.failed && dialog_stream(self->dialog, buffer_text(&self->events));

    buffer_truncate(&self->events, 0);
    return is_sent;
}

static void add_notice(struct buffer *events, const char *message)
{
    buffer_add_string(events, "event: notice\ndata: {\"message\":");
    json_add_string(events, text_from(message));
    buffer_add_string(events, "}\n\n");
}

void stream_notify(struct stream *stream, const char *message)
{
    add_notice(&stream->events, message);
    flush(stream);
}

static bool is_wanted(struct stream *self, const struct series *series)
{
    const struct archive_choice *choice = &self->parameters.choice;

    self->comparisons += choice->path_count;
    for (size_t i = 0; i < choice->path_count; i++) {
        if (series_name_matches(series, choice->paths[i]))
            return true;
    }
    return false;
}

static uint64_t hash_name(const struct series *series)
{
    const struct instance *instance = series->instance;
    uint64_t hash =
        hash_pair(hash_text(text_from(series->host)), hash_text(text_from(series->schema->name)));

    hash = hash_pair(hash, hash_text(text_from(series->counter->name)));
    return instance
               ? hash_pair(hash_pair(hash, hash_text(instance->name)), hash_text(instance->labels))
               : hash;
}

static void follow(struct stream *self, struct seat *seat, const struct series *series)
{
    const struct archive_choice *choice = &self->parameters.choice;
    struct buffer *events = &self->events;

    if (events->size > MAX_NAMES_BYTES ||
        !ARRAY_RESERVE(self->followed, self->followed_capacity, self->followed_count + 1))
        return;
    seat->state = SEAT_FOLLOWED;
    seat->position = (uint32_t)self->followed_count++;
    self->followed[seat->position] =
        (struct followed){++self->last_id, series->serial, hash_name(series), series->slot};
    buffer_add_string(events, events->size == 0 ? "event: series\ndata: [{\"id\":" : ",{\"id\":");
    number_add_u64(events, self->last_id);
    buffer_add_byte(events, ',');
    series_name_add(events, series, choice->paths, choice->path_count);
    buffer_add_byte(events, '}');
}

/* False if the series is wanted and there is no room for it. */
static bool take_sample(struct stream *self, const struct sample *sample)
{
    const struct series *series = sample->series;

    if (series->slot >= self->seat_capacity &&
        !ARRAY_RESERVE(self->seats, self->seat_capacity, (size_t)series->slot + 1))
        return true;

    struct seat *seat = &self->seats[series->slot];
    /* A change of the selection gives every series a new serial, but its line must go on. */
    if (seat->serial != series->serial && seat->state == SEAT_FOLLOWED &&
        self->followed[seat->position].name_hash == hash_name(series))
        seat->serial = self->followed[seat->position].serial = series->serial;
    if (seat->serial != series->serial) {
        if (self->comparisons > MAX_COMPARISONS)
            return true;
        *seat =
            (struct seat){series->serial, is_wanted(self, series) ? SEAT_WAITING : SEAT_UNWANTED};
    }
    if (seat->state == SEAT_WAITING && self->followed_count == STREAM_MAX_SERIES)
        return false;
    if (seat->state == SEAT_WAITING)
        follow(self, seat, series);
    if (seat->state == SEAT_FOLLOWED) {
        struct followed *followed = &self->followed[seat->position];

        followed->interval = series->interval;
        followed->value = sample->value;
        followed->is_in_round = true;
    }
    return true;
}

static void add_value(struct buffer *events, uint64_t id, double value)
{
    if (!events->failed && events->data[events->size - 1] != '[')
        buffer_add_byte(events, ',');
    number_add_u64(events, id);
    buffer_add_byte(events, ',');
    if (isnan(value))
        buffer_add_string(events, "null");
    else
        number_add(events, value);
}

/* They come before the values, since a name may have passed to a new series. */
static void add_ends(struct stream *self, uint32_t due)
{
    size_t kept = 0;

    for (size_t i = 0; i < self->followed_count; i++) {
        const struct followed *followed = &self->followed[i];
        struct seat *seat = &self->seats[followed->slot];
        bool is_seated = seat->serial == followed->serial;

        if (is_seated &&
            (followed->is_in_round || followed->came_late || !(followed->interval & due))) {
            seat->position = (uint32_t)kept;
            self->followed[kept++] = *followed;
            continue;
        }
        add_value(&self->events, followed->id, NAN);
        if (is_seated)
            seat->state = SEAT_WAITING;
    }
    self->followed_count = kept;
}

static void add_round(struct stream *self, const struct round *round)
{
    buffer_add_string(&self->events, "event: round\ndata: {\"t\":");
    number_add_i64(&self->events, round->time_ns / NS_PER_MS);
    buffer_add_string(&self->events, ",\"v\":[");
    add_ends(self, round->due);
    for (size_t i = 0; i < self->followed_count; i++) {
        struct followed *followed = &self->followed[i];

        if (followed->is_in_round)
            add_value(&self->events, followed->id, followed->value);
        if (followed->is_in_round || followed->interval & round->due)
            followed->came_late = round->due == 0;
        followed->is_in_round = false;
    }
    buffer_add_string(&self->events, "]}\n\n");
}

bool stream_send(struct stream *stream, const struct round *round)
{
    bool has_room = true;
    char notice[100];

    stream->comparisons = 0;
    for (size_t i = 0; i < round->sample_count; i++)
        has_room &= take_sample(stream, &round->samples[i]);
    if (stream->events.size > 0)
        buffer_add_string(&stream->events, "]\n\n");
    if (!has_room && !stream->was_full) {
        snprintf(notice, sizeof notice,
                 "the paths select more than %d series; the rest are left out", STREAM_MAX_SERIES);
        add_notice(&stream->events, notice);
        stream->was_full = true;
    }
    add_round(stream, round);
    return flush(stream);
}
