/* A query's result as the API's JSON. One thread at a time. */
#pragma once
#include "agent/inquiry.h"

enum { ANSWER_MAX_ROWS = 100000, ANSWER_MAX_BYTES = 16 << 20 }; /* past either it is cut */

struct answer_report {
    struct error failure; /* if it has failed */
    bool is_cut;
};

/* Runs the inquiry, whose callbacks it sets, and adds the members of an object from "columns" to
 * "warnings", without braces. All that the inquiry logs goes to the log too, which may be NULL. */
enum outcome answer_add(struct buffer *json, struct inquiry inquiry, struct log *log,
                        struct answer_report *report);
