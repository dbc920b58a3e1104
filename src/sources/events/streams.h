/* Opens the stream of events that a request stands for. As event_stream.h says of any stream. */
#pragma once
#include "sources/events/event_stream.h"

#define EVENTS_FILE_KINDS "an ETW trace, a .NET trace or JSON lines"

struct events;

/* NULL unless the input is a file of events. */
const struct event_stream_class *events_kind_of(struct input *input);

/* Reads the file, or with no path this machine. The request must outlive the result. */
struct events *events_open(const struct event_request *request, const char *path,
                           struct error *err);
/* Likewise for an input that the caller keeps. */
struct events *events_open_input(const struct event_request *request, struct input *input,
                                 struct error *err);
void events_close(struct events *events);

/* NULL for a live stream. */
const struct input *events_input(const struct events *events);

enum pump_step events_pump(struct events *events, const struct event_handler *handler,
                           struct error *err);

/* For a handler that has no use for these. */
void events_ignore_progress(void *context, int64_t time_ns);
void events_ignore_damage(void *context, const struct error *cause);

/* Each system's own, for TABLE_TCP and TABLE_EVENTS. */
extern const struct event_stream_class *const live_streams[TABLE_EVENTS + 1];
