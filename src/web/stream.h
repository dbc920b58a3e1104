/* One client's live stream: the values of its paths, round by round, as server-sent events. Loop
 * thread only. */
#pragma once
#include "model/round.h"
#include "web/dialog.h"

enum { STREAM_MAX_SERIES = 5000 };

struct stream;

/* Takes over the dialog, whose query has the paths. NULL if it had to refuse that. */
struct stream *stream_open(struct dialog *dialog);
void stream_close(struct stream *stream);

const struct path *stream_paths(const struct stream *stream, size_t *count);

/* False when the client has gone or lags; then close it. A steady round allocates nothing. */
bool stream_send(struct stream *stream, const struct round *round);
bool stream_is_abandoned(const struct stream *stream);
void stream_notify(struct stream *stream, const char *message);
