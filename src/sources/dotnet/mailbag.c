#include "sources/dotnet/mailbag.h"

#include <stdalign.h>

/* Its texts follow its fields. The room is taken whole and never moves, so they can point there. */
struct letter {
    size_t size;
    struct event event;
    struct field fields[];
};

void mailbag_release(struct mailbag *bag)
{
    buffer_release(&bag->room);
}

static void copy_text(struct buffer *room, struct text *text)
{
    const char *copy = room->data + room->size;

    buffer_add(room, *text);
    text->data = copy;
}

void mailbag_add(struct mailbag *bag, const struct event *event)
{
    struct buffer *room = &bag->room;
    size_t start = room->size;
    size_t head_size = sizeof(struct letter) + event->field_count * sizeof(struct field);

    room->limit = MAILBAG_SIZE;

    struct letter *letter =
        (struct letter *)buffer_reserve(room, room->data ? head_size : MAILBAG_SIZE);
    if (letter) {
        room->size += head_size;
        letter->event = *event;
        letter->event.fields = letter->fields;
        copy_text(room, &letter->event.provider);
        copy_text(room, &letter->event.name);
        for (size_t i = 0; i < event->field_count; i++) {
            letter->fields[i] = event->fields[i];
            copy_text(room, &letter->fields[i].name);
            if (event->fields[i].value.type == VALUE_STRING)
                copy_text(room, &letter->fields[i].value.text);
        }
        room->size += -room->size % alignof(struct letter);
        letter->size = room->size - start;
    }
    if (room->failed) {
        buffer_truncate(room, start);
        bag->lost++;
        bag->has_overflowed = true;
    }
}

void mailbag_deliver(struct mailbag *bag, const struct event_handler *handler,
                     struct mailbag_warnings *warnings)
{
    for (size_t at = 0; at < bag->room.size;) {
        const struct letter *letter = (const struct letter *)(bag->room.data + at);

        event_warn_if_cut(&letter->event, warnings->log, &warnings->has_told_of_cut);
        handler->on_event(handler->context, &letter->event);
        at += letter->size;
    }
    if (bag->has_overflowed)
        log_warn_once(warnings->log, &warnings->has_told_of_overflow,
                      "events are lost, since more than the limit of %d MB wait for the query",
                      MAILBAG_SIZE >> 20);
    if (bag->lost > 0)
        handler->on_lost(handler->context, bag->lost);
    buffer_truncate(&bag->room, 0);
    bag->lost = 0;
}
