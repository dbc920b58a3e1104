#include "sources/windows/process_labels.h"

#include "base/hash.h"
#include "base/keyed_list.h"
#include "sources/windows/native/nt.h"
#include "sources/windows/portable/command_line.h"
#include "sources/windows/services.h"

#include <stdlib.h>
#include <string.h>

enum {
    SWEEP_PAUSE_MS = 60 * 1000,
    MAX_PROCESSES = 1 << 18,
    MAX_LINE_BYTES = 128 << 10,
};

struct known_process {
    bool lacks_pool;
    bool is_seen; /* since the last sweep */
    size_t pool_size;
    char pool[];
};

struct process_labels {
    struct keyed_list known;
    uint64_t sweep_ms;

    struct services services;
    bool are_services_stale;
    bool lacks_services;
    struct error services_failure;
    struct error pool_failure;

    /* Of this read. */
    struct reading *reading;
    bool has_read_services;
    bool has_missed_pool;
};

struct process_labels *process_labels_new(void)
{
    return calloc(1, sizeof(struct process_labels));
}

void process_labels_free(struct process_labels *labels)
{
    if (!labels)
        return;
    keyed_list_release(&labels->known);
    services_release(&labels->services);
    free(labels);
}

static bool was_seen(void *context, void *item)
{
    struct known_process *process = item;
    bool is_seen = process->is_seen;

    (void)context;
    process->is_seen = false;
    return is_seen;
}

void process_labels_begin(struct process_labels *labels, struct reading *reading, uint64_t now_ms)
{
    labels->reading = reading;
    labels->has_read_services = false;
    labels->has_missed_pool = false;
    if (now_ms < labels->sweep_ms)
        return;
    labels->sweep_ms = now_ms + SWEEP_PAUSE_MS;
    keyed_list_sweep(&labels->known, was_seen, NULL);
    /* A service can also start inside a process that is running. */
    labels->are_services_stale = true;
}

void process_labels_end(struct process_labels *labels)
{
    if (labels->lacks_services && labels->known.count > 0)
        reading_problem(labels->reading, &labels->services_failure, "label service");
    if (labels->has_missed_pool)
        reading_problem(labels->reading, &labels->pool_failure, "label pool");
    labels->reading = NULL;
}

static bool add_pool(struct buffer *pool, uint32_t pid, struct error *err)
{
    struct buffer line = {.limit = MAX_LINE_BYTES};
    bool is_read = nt_add_command_line(&line, pid, err);

    if (!command_line_add_value(pool, buffer_text(&line), "-ap"))
        buffer_truncate(pool, 0);
    buffer_release(&line);
    return is_read;
}

static bool is_selected(struct reading *reading, const struct frame *frame, size_t row)
{
    const bool *wanted = reading_wants_of(reading, frame, frame_instance(frame, row).name);

    for (size_t i = 0; i < frame->schema->counter_count; i++) {
        if (wanted[i])
            return true;
    }
    return false;
}

static struct known_process *add_process(struct process_labels *labels, uint64_t key,
                                         struct perf_process process)
{
    if (labels->known.count == MAX_PROCESSES)
        return NULL;

    struct buffer pool = {.limit = MAX_LINE_BYTES};
    bool lacks_pool = text_alike(process.program, TEXT_OF("w3wp")) &&
                      !add_pool(&pool, process.pid, &labels->pool_failure);
    struct known_process *known = keyed_list_add(&labels->known, key, sizeof *known + pool.size);
    if (known) {
        known->lacks_pool = lacks_pool;
        known->pool_size = pool.size;
        memcpy(known->pool, buffer_string(&pool), pool.size);
        labels->are_services_stale |= !labels->has_read_services;
    }
    buffer_release(&pool);
    return known;
}

/* A known process is labelled even when its path is not due, or its series would start anew. */
static void label(void *context, struct frame *frame, size_t row, struct perf_process process)
{
    struct process_labels *labels = context;
    uint64_t key = hash_pair(process.pid, process.start);
    struct known_process *known = keyed_list_find(&labels->known, key);

    if (row == FRAME_NO_ROW || process.pid == 0)
        return;
    if (!known && is_selected(labels->reading, frame, row))
        known = add_process(labels, key, process);
    if (!known)
        return;

    if (labels->are_services_stale) {
        labels->lacks_services = !services_read(&labels->services, &labels->services_failure);
        labels->are_services_stale = false;
        labels->has_read_services = true;
    }
    known->is_seen = true;
    labels->has_missed_pool |= known->lacks_pool;
    frame_add_label(frame, row, "service", services_of(&labels->services, process.pid));
    frame_add_label(frame, row, "pool", (struct text){known->pool, known->pool_size});
}

struct perf_labeller process_labels_labeller(struct process_labels *labels)
{
    return (struct perf_labeller){label, labels};
}
