#include "sources/windows/process_labels.h"

#include "base/array.h"
#include "base/hash.h"
#include "sources/windows/native/nt.h"
#include "sources/windows/portable/command_line.h"
#include "sources/windows/services.h"

#include <stdlib.h>

enum {
    SWEEP_PAUSE_MS = 60 * 1000,
    MAX_PROCESSES = 1 << 18,
    MAX_LINE_BYTES = 128 << 10,
};

struct known_process {
    uint64_t key;
    char *pool; /* or NULL */
    bool lacks_pool;
    bool is_seen; /* since the last sweep */
};

struct process_labels {
    struct known_process *known;
    size_t count;
    size_t capacity;
    struct map by_key;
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
    for (size_t i = 0; i < labels->count; i++)
        free(labels->known[i].pool);
    free(labels->known);
    map_release(&labels->by_key);
    services_release(&labels->services);
    free(labels);
}

static void forget_unseen(struct process_labels *labels)
{
    size_t kept = 0;

    for (size_t i = 0; i < labels->count; i++) {
        struct known_process process = labels->known[i];

        if (!process.is_seen) {
            map_remove(&labels->by_key, process.key);
            free(process.pool);
            continue;
        }
        process.is_seen = false;
        map_put(&labels->by_key, process.key, (uint32_t)kept);
        labels->known[kept++] = process;
    }
    labels->count = kept;
}

void process_labels_begin(struct process_labels *labels, struct reading *reading, uint64_t now_ms)
{
    labels->reading = reading;
    labels->has_read_services = false;
    labels->has_missed_pool = false;
    if (now_ms < labels->sweep_ms)
        return;
    labels->sweep_ms = now_ms + SWEEP_PAUSE_MS;
    forget_unseen(labels);
    /* A service can also start inside a process that is running. */
    labels->are_services_stale = true;
}

void process_labels_end(struct process_labels *labels)
{
    if (labels->lacks_services && labels->count > 0)
        reading_problem(labels->reading, &labels->services_failure, "label service");
    if (labels->has_missed_pool)
        reading_problem(labels->reading, &labels->pool_failure, "label pool");
    labels->reading = NULL;
}

static bool fetch_pool(uint32_t pid, char **pool, struct error *err)
{
    struct buffer line = {.limit = MAX_LINE_BYTES};
    struct buffer name = {.limit = MAX_LINE_BYTES};
    bool is_read = nt_add_command_line(&line, pid, err);

    if (command_line_add_value(&name, buffer_text(&line), "-ap"))
        *pool = text_duplicate(buffer_text(&name));
    buffer_release(&name);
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
    if (labels->count == MAX_PROCESSES ||
        !ARRAY_RESERVE(labels->known, labels->capacity, labels->count + 1) ||
        !map_put(&labels->by_key, key, (uint32_t)labels->count))
        return NULL;

    struct known_process *known = &labels->known[labels->count++];
    *known = (struct known_process){.key = key};
    if (text_alike(process.program, TEXT_OF("w3wp")))
        known->lacks_pool = !fetch_pool(process.pid, &known->pool, &labels->pool_failure);
    labels->are_services_stale |= !labels->has_read_services;
    return known;
}

/* A known process is labelled even when its path is not due, or its series would start anew. */
static void label(void *context, struct frame *frame, size_t row, struct perf_process process)
{
    struct process_labels *labels = context;
    uint64_t key = hash_pair(process.pid, process.start);
    struct known_process *known = NULL;
    uint32_t position;

    if (row == FRAME_NO_ROW || process.pid == 0)
        return;
    if (map_get(&labels->by_key, key, &position))
        known = &labels->known[position];
    else if (is_selected(labels->reading, frame, row))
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
    frame_add_label(frame, row, "pool", text_from(known->pool));
}

struct perf_labeller process_labels_labeller(struct process_labels *labels)
{
    return (struct perf_labeller){label, labels};
}
