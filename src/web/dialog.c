#include "web/dialog.h"

#include "base/json.h"

#include <stdlib.h>

enum { MAX_REFUSAL_BYTES = 16 << 10 };

static void free_dialog(struct dialog *dialog)
{
    buffer_release(&dialog->query);
    buffer_release(&dialog->body);
    buffer_release(&dialog->answer.bytes);
    free(dialog);
}

struct dialog *dialog_new(const struct request *request, int topic)
{
    struct dialog *dialog = malloc(sizeof *dialog);

    if (!dialog)
        return NULL;
    *dialog = (struct dialog){
        .topic = topic,
        .query = {.limit = REQUEST_MAX_BYTES},
        .body = {.limit = REQUEST_MAX_BODY_BYTES},
        .accepts_gzip = request_accepts_gzip(request),
        .holders = 2,
    };
    buffer_add(&dialog->query, request->query);
    buffer_add(&dialog->body, buffer_text(&request->body));
    if (!dialog->query.failed && !dialog->body.failed && uv_mutex_init(&dialog->mutex) == 0)
        return dialog;
    free_dialog(dialog);
    return NULL;
}

static void let_go_and_unlock(struct dialog *dialog)
{
    bool is_last = --dialog->holders == 0;

    uv_mutex_unlock(&dialog->mutex);
    if (is_last) {
        uv_mutex_destroy(&dialog->mutex);
        free_dialog(dialog);
    }
}

/* With the mutex held, so that the server cannot close the handle meanwhile. */
static void announce(struct dialog *dialog, enum dialog_state state)
{
    dialog->state = state;
    if (dialog->wake)
        uv_async_send(dialog->wake);
}

void dialog_await(struct dialog *dialog, uv_async_t *wake)
{
    uv_mutex_lock(&dialog->mutex);
    dialog->wake = wake;
    uv_mutex_unlock(&dialog->mutex);
}

enum dialog_state dialog_take(struct dialog *dialog, struct json_answer *answer)
{
    const struct json_answer empty = {.bytes = answer->bytes};

    uv_mutex_lock(&dialog->mutex);
    enum dialog_state state = dialog->state;
    *answer = dialog->answer;
    dialog->answer = empty;
    uv_mutex_unlock(&dialog->mutex);
    return state;
}

bool dialog_is_broken(struct dialog *dialog)
{
    uv_mutex_lock(&dialog->mutex);
    bool is_broken = dialog->state == DIALOG_BROKEN;
    uv_mutex_unlock(&dialog->mutex);
    return is_broken;
}

void dialog_abandon(struct dialog *dialog)
{
    if (!dialog)
        return;
    uv_mutex_lock(&dialog->mutex);
    dialog->wake = NULL;
    dialog->is_abandoned = true;
    let_go_and_unlock(dialog);
}

void dialog_answer(struct dialog *dialog, struct json_answer answer)
{
    uv_mutex_lock(&dialog->mutex);
    buffer_release(&dialog->answer.bytes);
    dialog->answer = answer;
    announce(dialog, answer.bytes.failed ? DIALOG_BROKEN : DIALOG_ANSWERED);
    let_go_and_unlock(dialog);
}

void dialog_refuse(struct dialog *dialog, enum status status, const char *message)
{
    struct json_answer answer = {status, {.limit = MAX_REFUSAL_BYTES}};

    buffer_add_string(&answer.bytes, "{\"error\":{\"message\":");
    json_add_string(&answer.bytes, text_from(message));
    buffer_add_string(&answer.bytes, "}}\n");
    dialog_answer(dialog, answer);
}

bool dialog_stream(struct dialog *dialog, struct text events)
{
    struct buffer *bytes = &dialog->answer.bytes;

    uv_mutex_lock(&dialog->mutex);
    bytes->limit = DIALOG_MAX_LAG_BYTES;
    buffer_add(bytes, events);

    bool is_added = !bytes->failed;
    dialog->has_lagged |= !is_added;
    announce(dialog, is_added ? DIALOG_STREAMING : DIALOG_BROKEN);
    uv_mutex_unlock(&dialog->mutex);
    return is_added && !dialog->is_abandoned;
}

void dialog_leave(struct dialog *dialog)
{
    uv_mutex_lock(&dialog->mutex);
    announce(dialog, DIALOG_BROKEN);
    let_go_and_unlock(dialog);
}
