/* The API's side on the loop that owns the state. The server's thread hands it the requests that
 * have passed the gate. Until the first, it has no thread, and a round costs it nothing. */
#pragma once
#include "agent/agent.h"
#include "web/archive_file.h"
#include "web/errands.h"

/* What it points to outlives the API. */
struct api_setup {
    uv_loop_t *loop;
    enum about_mode mode;
    struct agent *agent;             /* NULL for a file */
    const struct archive_file *file; /* or NULL */
};

struct api;

/* Keeps the loop running. */
struct api *api_open(const struct api_setup *setup, struct error *err);
/* After the server has closed. Run the loop afterwards to finish closing. Accepts NULL. */
void api_close(struct api *api);

/* Any thread. Takes over the dialog, whose topic is an enum topic. */
void api_submit(struct api *api, struct dialog *dialog);

/* Passes a round on to the live streams. */
void api_send(struct api *api, const struct round *round);
