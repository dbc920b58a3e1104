/* Reads a recording round by round, as frames that are cooked already. Every call can block. */
#pragma once
#include "history/history.h"
#include "model/reading.h"

struct rerun;

/* Gives the rounds in the range. The history must outlive it. NULL when out of memory. */
struct rerun *rerun_new(struct history *history, int64_t since_ns, int64_t until_ns);
/* Accepts NULL. */
void rerun_free(struct rerun *rerun);

enum rerun_step { RERUN_ROUND, RERUN_END, RERUN_FAILED };

/* Answers a reading that has been begun, always with the same selection. Only what that may want
 * is read from the file. */
enum rerun_step rerun_next(struct rerun *rerun, struct reading *reading, struct error *err);
