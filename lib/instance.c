#include "instance.h"

#include "declaration.h"

#include <stdlib.h>
#include <string.h>

#define SWITCH_VARIABLE "TACHO_COUNTERS"

struct reason *tacho_thread_reason(void)
{
    static _Thread_local struct reason reason;

    return &reason;
}

const char *tacho_last_error(void)
{
    return tacho_thread_reason()->text;
}

static bool check_switch(struct reason *reason)
{
    const char *value = getenv(SWITCH_VARIABLE);

    if (!value || !*value || strcmp(value, "on") == 0)
        return true;
    if (strcmp(value, "off") == 0)
        return reason_set(reason, "switched off by " SWITCH_VARIABLE "=off");
    return reason_set(reason, SWITCH_VARIABLE " is \"%.40s\", and must be on or off", value);
}

static size_t put(char *table, size_t at, const void *bytes, size_t size)
{
    if (table)
        memcpy(table + at, bytes, size);
    return at + size;
}

static size_t put_text(char *table, size_t at, const char *text)
{
    return put(table, at, text, strlen(text) + 1);
}

/* Returns its size. With NULL it only measures. */
static size_t write_table(char *table, const struct declaration *declaration)
{
    size_t at = put_text(table, 0, declaration->object);

    at = put_text(table, at, declaration->instance);
    for (size_t i = 0; i < declaration->count; i++) {
        const struct tacho_counter *counter = &declaration->counters[i];

        at = put(table, at, &(uint8_t){(uint8_t)counter->kind}, 1);
        at = put_text(table, at, counter->name);
        at = put_text(table, at, counter->help ? counter->help : "");
    }
    return at;
}

static void describe(void *segment, const struct segment_header *header,
                     const struct declaration *declaration)
{
    uint64_t magic;

    memcpy(segment, header, sizeof *header);
    write_table((char *)segment + sizeof *header, declaration);
    memcpy(&magic, SEGMENT_MAGIC, sizeof magic);
    atomic_store((_Atomic uint64_t *)segment, magic);
}

static bool publish(struct tacho *stats, const struct declaration *declaration,
                    struct reason *reason)
{
    struct segment_header header = {
        .version = SEGMENT_VERSION,
        .counter_count = (uint32_t)declaration->count,
        .table_size = (uint32_t)write_table(NULL, declaration),
        .shard_count = SEGMENT_MAX_SHARDS,
    };
    size_t size = segment_shard_at(&header, header.shard_count);
    void *segment;

    if (!(stats->publication = tacho_publish(&header, size, &segment, reason)))
        return false;
    stats->shared = (void *)((char *)segment + segment_shard_at(&header, 0));
    for (size_t lease = LEASE_NONE + 1; lease < LEASE_REFUSED; lease++)
        stats->shards[lease] = (void *)((char *)segment + segment_shard_at(&header, lease));
    stats->count = declaration->count;
    for (size_t i = 0; i < declaration->count; i++)
        stats->kind_bits[i] = (uint16_t)(1u << declaration->counters[i].kind);
    tacho_lease_prepare();
    header.opened_ns = tacho_now();
    describe(segment, &header, declaration);
    return true;
}

struct tacho *tacho_open(const char *object, const char *instance,
                         const struct tacho_counter *counters, size_t count)
{
    const struct declaration declaration = {object, instance, counters, count};
    struct reason *reason = tacho_thread_reason();

    if (!check_switch(reason) || !tacho_declaration_check(&declaration, reason))
        return NULL;

    struct tacho *stats = calloc(1, sizeof *stats + count * sizeof stats->kind_bits[0]);
    if (stats ? publish(stats, &declaration, reason) : reason_set(reason, "out of memory"))
        return stats;
    free(stats);
    return NULL;
}

void tacho_close(struct tacho *stats)
{
    if (!stats)
        return;
    tacho_withdraw(stats->publication);
    free(stats);
}
