/* An event's payload as fields, by its form; docs/etw.md says what each type becomes. */
#pragma once
#include "base/buffer.h"
#include "formats/etl.h"
#include "formats/etw/form.h"
#include "model/event.h"

/* A zeroed struct is empty. It allocates once. */
struct etw_payload {
    struct field fields[EVENT_MAX_FIELDS];
    size_t count;
    const char *passed_limit; /* as in struct event */

    /* Private. */
    struct buffer texts;
    struct buffer element; /* of an array */
    uint64_t numbers[ETW_MAX_FIELDS];
};

void etw_payload_release(struct etw_payload *payload);

/* Replaces the fields with the record's, as far as they are there. They are valid until the next
 * call, and while the form is. */
void etw_payload_read(struct etw_payload *payload, const struct etw_form *form,
                      const struct etl_record *record);
/* Adds those of the record's header, but for names that the payload has taken. */
void etw_payload_add_header(struct etw_payload *payload, const struct etl_record *record);
/* A null if there is no such field. */
struct value etw_payload_find(const struct etw_payload *payload, const char *name);
