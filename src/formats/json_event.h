/* A JSON object as an event. Members of inner objects become fields named `outer.inner`, and an
 * array a field that holds its JSON. */
#pragma once
#include "base/buffer.h"
#include "model/event.h"
#include "os/zone.h"

enum { JSON_EVENT_MAX_VALUES = 2000000 }; /* of a line */
enum { JSON_EVENT_MAX_TEXTS = 32 << 20 }; /* bytes of an event's dotted names and arrays */

/* Start one with the first two, which may be NULL and zero. */
struct json_event {
    const char *time_field; /* NULL for `timestamp`, which an object may then lack */
    struct zone zone;       /* of times that name none */

    struct event event; /* valid until the next read, and while the object lives */
    bool has_time;      /* else the caller gives it one */
    bool lacks_zone;    /* its time named none */

    /* Private. */
    struct field fields[EVENT_MAX_FIELDS];
    struct buffer texts;
};

struct json_t;

/* `provider`, `name`, `id` and `pid` fill the event's own members where their type fits. */
bool json_event_read(struct json_event *reader, struct json_t *object, struct error *err);
void json_event_release(struct json_event *reader);

/* Parses a line with Jansson's flags, within the limits: it can take 80 times its size. An integer
 * that is too large makes them all reals. NULL on failure. */
struct json_t *json_event_parse(struct text line, size_t flags, struct error *err);
