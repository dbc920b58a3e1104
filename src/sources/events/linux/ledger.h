/* TCP transfers for a user without privileges: how each socket's totals have grown since they were
 * last seen. So a transfer is not one call, and names no process. */
#pragma once
#include "base/log.h"
#include "model/event.h"
#include "query/scan.h"

struct ledger;

/* NULL on failure. It counts from the moment that it returns. */
struct ledger *ledger_open(const struct scan *scan, struct log *log, struct error *err);
void ledger_close(struct ledger *ledger);

/* As a stream's pump. */
bool ledger_pump(struct ledger *ledger, const struct event_handler *handler, struct error *err);
