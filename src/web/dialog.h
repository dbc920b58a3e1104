/* A request that is answered later, and from another thread: at once in whole, or as a stream of
 * events. The server holds one end and the answerer the other, and it lives until both let go. */
#pragma once
#include "web/request.h"
#include "web/response.h"

#include <stdatomic.h>
#include <uv.h>

enum { DIALOG_MAX_LAG_BYTES = 2 << 20 }; /* of a stream, that the server has yet to take */

enum dialog_state {
    DIALOG_OPEN,
    DIALOG_ANSWERED,
    DIALOG_STREAMING,
    DIALOG_BROKEN, /* the answerer has left it */
};

/* JSON. */
struct json_answer {
    enum status status;
    struct buffer bytes;
    bool is_gzipped;
};

struct dialog {
    /* For the answerer, and constant. */
    int topic;
    struct buffer query; /* not decoded */
    struct buffer body;
    bool accepts_gzip;

    atomic_bool is_abandoned; /* the client has gone */
    atomic_bool has_lagged;   /* a stream broke at DIALOG_MAX_LAG_BYTES */
    struct dialog *next;      /* for a list of the answerer's */

    /* Private. */
    uv_mutex_t mutex;
    uv_async_t *wake; /* NULL once it is abandoned */
    enum dialog_state state;
    struct json_answer answer;
    int holders;
};

/* --- For the server's thread ---------------------------------------------------------------- */

/* Copies what it needs of the request. Both ends are held. NULL when out of memory. */
struct dialog *dialog_new(const struct request *request, int topic);
/* From now on the handle is woken when there is something to take. Some may be there already. */
void dialog_await(struct dialog *dialog, uv_async_t *wake);
/* Swaps what there is to send for the answer's bytes, which must be empty. */
enum dialog_state dialog_take(struct dialog *dialog, struct json_answer *answer);
bool dialog_is_broken(struct dialog *dialog);
/* Lets go. Accepts NULL. */
void dialog_abandon(struct dialog *dialog);

/* --- For the answerer ----------------------------------------------------------------------- */

/* Both let go, and the first takes over the bytes. */
void dialog_answer(struct dialog *dialog, struct json_answer answer);
void dialog_refuse(struct dialog *dialog, enum status status, const char *message);

/* Adds to the stream, which the first call starts. False if the client has gone or lags. */
bool dialog_stream(struct dialog *dialog, struct text events);
/* Lets go, which cuts off a client that has no whole answer. */
void dialog_leave(struct dialog *dialog);
