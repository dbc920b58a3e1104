/* TCP transfers as an eBPF program sees them: every call of every process on the machine. */
#pragma once
#include "base/log.h"
#include "model/event.h"
#include "query/scan.h"

/* Why there can be no probe here. */
struct obstacle {
    struct error cause;
    const char *repair; /* static; NULL when none is known */
};

struct probe;

/* NULL on failure. It counts from the moment that it returns. */
struct probe *probe_open(const struct scan *scan, struct log *log, struct obstacle *obstacle);
void probe_close(struct probe *probe);

/* As a stream's pump. */
bool probe_pump(struct probe *probe, const struct event_handler *handler, struct error *err);
/* False on a kernel that lets no program follow its functions. */
bool probe_sees_splice(const struct probe *probe);
