/* Takes the place of the probe in a build without eBPF. */
#include "sources/events/linux/probe.h"

struct probe *probe_open(const struct scan *scan, struct log *log, struct obstacle *obstacle)
{
    (void)scan;
    (void)log;
    error_format(&obstacle->cause, "this tacho was built without it");
    obstacle->repair = "build it again where there are clang and libbpf's headers";
    return NULL;
}

void probe_close(struct probe *probe)
{
    (void)probe;
}

bool probe_pump(struct probe *probe, const struct event_handler *handler, struct error *err)
{
    (void)probe;
    (void)handler;
    return error_set(err, "there is no probe");
}

bool probe_sees_splice(const struct probe *probe)
{
    (void)probe;
    return false;
}
