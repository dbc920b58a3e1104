#include "model/reading.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/match.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* An object of one host. */
struct object {
    const struct schema *schema;
    const char *host;
    struct match *match; /* these three are made when first needed */
    struct frame *frame;
    bool *wanted;
    bool is_in_answer;
};

struct reading {
    char *own_host;
    char **file_hosts;
    size_t file_host_count;
    size_t file_host_capacity;
    struct map by_host;
    const char *host; /* one of those: that of the next frame */
    struct question question;
    bool has_jump;
    bool has_more_to_come;
    bool is_partial;
    struct recorded recorded;
    struct event_counts events;
    struct object *objects;
    size_t object_count;
    size_t object_capacity;
    struct map by_key;
    uint32_t last_found;
    uint32_t *answer; /* objects, in order; has room for all */
    size_t answer_count;
    size_t answer_capacity;
    struct problem *problems;
    size_t problem_count;
    size_t problems_left_out;
    size_t problem_capacity;
};

struct reading *reading_new(const char *host)
{
    struct reading *reading = calloc(1, sizeof *reading);

    if (!reading || !(reading->own_host = text_duplicate(text_from(host)))) {
        free(reading);
        return NULL;
    }
    reading->host = reading->own_host;
    return reading;
}

void reading_free(struct reading *reading)
{
    if (!reading)
        return;
    for (size_t i = 0; i < reading->object_count; i++) {
        match_free(reading->objects[i].match);
        frame_free(reading->objects[i].frame);
        free(reading->objects[i].wanted);
    }
    for (size_t i = 0; i < reading->file_host_count; i++)
        free(reading->file_hosts[i]);
    selection_release(reading->question.selection);
    map_release(&reading->by_key);
    map_release(&reading->by_host);
    free(reading->objects);
    free(reading->answer);
    free(reading->problems);
    free(reading->file_hosts);
    free(reading->own_host);
    free(reading);
}

void reading_begin(struct reading *reading, struct question question)
{
    struct selection *former = reading->question.selection;

    for (size_t i = 0; i < reading->object_count; i++) {
        struct object *object = &reading->objects[i];

        object->is_in_answer = false;
        if (question.selection != former) {
            match_free(object->match);
            object->match = NULL;
        }
    }
    selection_hold(question.selection);
    selection_release(former);
    reading->question = question;
    reading->has_jump = false;
    reading->has_more_to_come = false;
    reading->is_partial = false;
    reading->recorded = (struct recorded){ALL_INTERVALS};
    reading->answer_count = 0;
    reading->host = reading->own_host;
    reading->problem_count = reading->problems_left_out = 0;
}

struct question reading_question(const struct reading *reading)
{
    return reading->question;
}

void reading_note_jump(struct reading *reading)
{
    reading->has_jump = true;
}

bool reading_has_jump(const struct reading *reading)
{
    return reading->has_jump;
}

void reading_set_recorded(struct reading *reading, struct recorded recorded)
{
    reading->recorded = recorded;
}

struct recorded reading_recorded(const struct reading *reading)
{
    return reading->recorded;
}

void reading_note_partial(struct reading *reading)
{
    reading->is_partial = true;
}

bool reading_is_partial(const struct reading *reading)
{
    return reading->is_partial;
}

void reading_note_more_to_come(struct reading *reading)
{
    reading->has_more_to_come = true;
}

bool reading_has_more_to_come(const struct reading *reading)
{
    return reading->has_more_to_come;
}

void reading_count_events(struct reading *reading, struct event_counts counts)
{
    reading->events = counts;
}

struct event_counts reading_event_counts(const struct reading *reading)
{
    return reading->events;
}

void reading_set_time(struct reading *reading, int64_t time_ns)
{
    reading->question.time_ns = time_ns;
}

static const char *find_host(const struct reading *reading, struct text name)
{
    uint32_t index;

    if (name.size == 0 || text_is(name, reading->own_host))
        return reading->own_host;
    return map_get(&reading->by_host, hash_text(name), &index) ? reading->file_hosts[index] : NULL;
}

bool reading_set_host(struct reading *reading, struct text host, struct error *err)
{
    const char *known = find_host(reading, host);
    size_t count = reading->file_host_count;

    if (!known) {
        if (count == READING_MAX_HOSTS)
            return error_set(err, "more than the limit of %d hosts", READING_MAX_HOSTS);
        if (!array_reserve(&reading->file_hosts, &reading->file_host_capacity, count + 1,
                           sizeof(char *)) ||
            !(reading->file_hosts[count] = text_duplicate(host)))
            return error_no_memory(err);
        known = reading->file_hosts[reading->file_host_count++];
        if (!map_put(&reading->by_host, hash_text(host), (uint32_t)count))
            return error_no_memory(err);
    }
    reading->host = known;
    return true;
}

static uint64_t key_of(const char *host, const struct schema *schema)
{
    return hash_pair((uintptr_t)host, (uintptr_t)schema);
}

/* Mostly it is the last one again, or the one after that, which saves the search. */
static struct object *find_object(struct reading *reading, const char *host,
                                  const struct schema *schema)
{
    uint32_t *last = &reading->last_found;

    for (uint32_t at = *last; at <= *last + 1 && at < reading->object_count; at++) {
        if (reading->objects[at].schema == schema && reading->objects[at].host == host)
            return &reading->objects[*last = at];
    }
    return map_get(&reading->by_key, key_of(host, schema), last) ? &reading->objects[*last] : NULL;
}

static struct object *add_object(struct reading *reading, const struct schema *schema)
{
    if (!ARRAY_RESERVE(reading->objects, reading->object_capacity, reading->object_count + 1) ||
        !ARRAY_RESERVE(reading->answer, reading->answer_capacity, reading->object_count + 1) ||
        !map_put(&reading->by_key, key_of(reading->host, schema), (uint32_t)reading->object_count))
        return NULL;
    reading->objects[reading->object_count] = (struct object){schema, reading->host};
    return &reading->objects[reading->object_count++];
}

static void report_no_memory(struct reading *reading, const struct schema *schema)
{
    struct error err;

    error_no_memory(&err);
    reading_problem(reading, &err, "%s", schema->name);
}

static uint32_t intervals_of(struct reading *reading, const struct schema *schema)
{
    struct object *object = find_object(reading, reading->host, schema);

    if (!object && reading->object_count == READING_MAX_OBJECTS) {
        struct error err;

        error_format(&err, "more than the limit of %d objects", READING_MAX_OBJECTS);
        reading_problem(reading, &err, "%s", schema->name);
        return 0;
    }
    if (!object)
        object = add_object(reading, schema);
    if (object && !object->match)
        object->match = match_new(reading->question.selection, reading->host, schema);
    if (!object || !object->match) {
        report_no_memory(reading, schema);
        return 0;
    }
    return match_object(object->match);
}

bool reading_selects_object(struct reading *reading, const struct schema *schema)
{
    return intervals_of(reading, schema) != 0;
}

bool reading_wants_object(struct reading *reading, const struct schema *schema)
{
    return (intervals_of(reading, schema) & reading->question.due) != 0;
}

/* NULL unless it is wanted, and has its memory. */
static struct object *prepare_object(struct reading *reading, const struct schema *schema)
{
    if (!reading_wants_object(reading, schema))
        return NULL;

    struct object *object = find_object(reading, reading->host, schema);
    assert(object);
    if (!object->frame)
        object->frame = frame_new(schema);
    if (!object->wanted)
        object->wanted = calloc(schema->counter_count, sizeof *object->wanted);
    if (!object->frame || !object->wanted) {
        report_no_memory(reading, schema);
        return NULL;
    }
    return object;
}

struct frame *reading_frame(struct reading *reading, const struct schema *schema)
{
    struct object *object = prepare_object(reading, schema);

    if (!object)
        return NULL;
    frame_reset(object->frame, reading->host, reading->question.time_ns);
    if (!object->is_in_answer)
        reading->answer[reading->answer_count++] = (uint32_t)(object - reading->objects);
    object->is_in_answer = true;
    return object->frame;
}

void reading_retire(struct reading *reading, const struct schema *schema)
{
    struct object *object = find_object(reading, reading->host, schema);

    if (!object)
        return;
    assert(!object->is_in_answer);
    match_free(object->match);
    frame_free(object->frame);
    free(object->wanted);
    *object = (struct object){schema, object->host};
}

bool reading_wants(struct reading *reading, const struct frame *frame, size_t counter)
{
    const struct object *object = find_object(reading, frame->host, frame->schema);

    assert(object && object->is_in_answer);
    return (match_counter(object->match, counter) & reading->question.due) != 0;
}

bool reading_wants_any(struct reading *reading, const struct frame *frame, size_t first,
                       size_t last)
{
    while (first <= last && !reading_wants(reading, frame, first))
        first++;
    return first <= last;
}

static const bool *wanted_of(const struct reading *reading, const struct object *object,
                             struct text name)
{
    const uint32_t *intervals = match_instance(object->match, name);

    for (size_t i = 0; i < object->schema->counter_count; i++)
        object->wanted[i] = (intervals[i] & reading->question.due) != 0;
    return object->wanted;
}

const bool *reading_wants_of(struct reading *reading, const struct frame *frame, struct text name)
{
    const struct object *object = find_object(reading, frame->host, frame->schema);

    assert(object && object->is_in_answer);
    return wanted_of(reading, object, name);
}

bool reading_selects_others(struct reading *reading, const struct frame *frame, struct text name)
{
    const struct object *object = find_object(reading, frame->host, frame->schema);

    assert(object && object->is_in_answer);
    return match_others(object->match, name) != 0;
}

const bool *reading_wants_ahead(struct reading *reading, const struct schema *schema,
                                struct text name)
{
    const struct object *object = prepare_object(reading, schema);

    return object ? wanted_of(reading, object, name) : NULL;
}

void reading_problem(struct reading *reading, const struct error *cause, const char *subject, ...)
{
    va_list args;

    if (reading->problem_count == READING_MAX_PROBLEMS ||
        !ARRAY_RESERVE(reading->problems, reading->problem_capacity, reading->problem_count + 1)) {
        reading->problems_left_out++;
        return;
    }

    struct problem *problem = &reading->problems[reading->problem_count++];
    *problem = (struct problem){.cause = *cause};
    va_start(args, subject);
    vsnprintf(problem->subject, sizeof problem->subject, subject, args);
    va_end(args);
}

void reading_notice(struct reading *reading, const char *message, const char *subject)
{
    size_t count = reading->problem_count;
    struct error text;

    error_format(&text, "%s", message);
    reading_problem(reading, &text, "%s", subject);
    if (reading->problem_count > count)
        reading->problems[count].is_notice = true;
}

const struct frame *reading_next_frame(const struct reading *reading, size_t *position)
{
    return *position < reading->answer_count
               ? reading->objects[reading->answer[(*position)++]].frame
               : NULL;
}

const struct problem *reading_next_problem(const struct reading *reading, size_t *position)
{
    return *position < reading->problem_count ? &reading->problems[(*position)++] : NULL;
}

size_t reading_problems_left_out(const struct reading *reading)
{
    return reading->problems_left_out;
}

const struct schema *reading_next_schema(const struct reading *reading, size_t *position)
{
    return *position < reading->object_count ? reading->objects[(*position)++].schema : NULL;
}
