#include "sources/events/linux/live_tcp.h"

#include "sources/events/linux/ledger.h"
#include "sources/events/linux/probe.h"

#include <stdlib.h>

struct live_tcp {
    struct probe *probe; /* one of these two */
    struct ledger *ledger;
    struct obstacle obstacle; /* to the probe */
    struct error notice;
};

static bool start(struct live_tcp *self, const struct scan *scan, struct log *log,
                  struct error *err)
{
    const char *cause = self->obstacle.cause.message;

    self->probe = probe_open(scan, log, &self->obstacle);
    if (self->probe)
        return true;
    self->ledger = ledger_open(scan, log, err);
    if (!self->ledger)
        return error_wrap(err, "eBPF cannot be used (%s), and nor can the fallback", cause);
    error_format(&self->notice,
                 "TCP bytes come from sock_diag, as sums for each socket and with no process, "
                 "since eBPF cannot be used: %s",
                 cause);
    log_say(log, LOG_LEVEL_WARNING, "%s", self->notice.message);
    return true;
}

static void stop(struct live_tcp *self)
{
    probe_close(self->probe);
    ledger_close(self->ledger);
}

static void *open_stream(const struct event_request *request, struct input *input,
                         struct error *err)
{
    struct live_tcp *self = calloc(1, sizeof *self);

    (void)input;
    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    if (start(self, &request->scan, request->log, err))
        return self;
    free(self);
    return NULL;
}

static enum pump_step pump(void *stream, const struct event_handler *handler, struct error *err)
{
    struct live_tcp *self = stream;
    bool is_well = self->probe ? probe_pump(self->probe, handler, err)
                               : ledger_pump(self->ledger, handler, err);

    return is_well ? PUMP_MORE : PUMP_FAILED;
}

static void close_stream(void *stream)
{
    if (stream)
        stop(stream);
    free(stream);
}

const struct event_stream_class live_tcp_class = {
    .name = "live TCP",
    .open = open_stream,
    .pump = pump,
    .close = close_stream,
};

void live_tcp_check(const struct source_options *options, struct findings *findings)
{
    static const char subject[] = "live tcp";
    struct live_tcp trial = {0};
    struct error err;
    struct finding *finding;

    (void)options;
    if (!start(&trial, &(struct scan){.table = TABLE_TCP, .may_merge = true}, NULL, &err))
        finding = findings_add(findings, VERDICT_LIMITED, subject, "%s", err.message);
    else if (trial.ledger)
        finding = findings_add(findings, VERDICT_LIMITED, subject, "%s", trial.notice.message);
    else if (probe_sees_splice(trial.probe))
        finding = findings_add(findings, VERDICT_OK, subject, "through eBPF");
    else
        finding = findings_add(findings, VERDICT_OK, subject,
                               "through eBPF, but for what splice reads from a socket: this "
                               "kernel takes no fexit program");
    if (!trial.probe && trial.obstacle.repair)
        finding_set_repair(finding, "%s", trial.obstacle.repair);
    stop(&trial);
}
