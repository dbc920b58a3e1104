/* Keeps one synthetic object up to date with events as they happen, on a thread of its own. A
 * stream that fails is opened again, with a growing pause. One caller at a time. */
#pragma once
#include "model/reading.h"
#include "sources/events/synthetic.h"

struct watcher;

/* Copies the object, and starts nothing. */
struct watcher *watcher_new(const struct synthetic *synthetic, struct error *err);
/* Waits for the thread until that time, by clock_monotonic_ns. One that is stuck keeps its memory.
 * Accepts NULL. */
void watcher_free(struct watcher *watcher, uint64_t deadline_ns);

const struct schema *watcher_schema(const struct watcher *watcher);

/* Adds the object to the reading, or the reason why it cannot. The first call starts the thread,
 * and waits a while for the stream to open. */
void watcher_read(struct watcher *watcher, struct reading *reading);
/* Tells the thread to detach and end, and does not wait. A read starts it again. */
void watcher_stop(struct watcher *watcher);
struct event_counts watcher_counts(struct watcher *watcher);
