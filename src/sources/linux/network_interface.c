/* Network Interface. As on Windows, it has no _Total. */
#include "base/hash.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/roster.h"
#include "sources/linux/sources.h"

#include <string.h>

enum {
    BYTES,
    BYTES_RECEIVED,
    BYTES_SENT,
    PACKETS,
    PACKETS_RECEIVED,
    PACKETS_SENT,
    MULTICASTS,
    RECEIVED_DISCARDED,
    RECEIVED_ERRORS,
    OUTBOUND_DISCARDED,
    OUTBOUND_ERRORS,
    BANDWIDTH,
};

static const struct counter_def counters[] = {
    [BYTES] = {"Bytes Total/sec", COUNTER_RATE,
               "Bytes received and sent, link headers included (/proc/net/dev).", UNIT_BYTES},
    [BYTES_RECEIVED] = {"Bytes Received/sec", COUNTER_RATE, "Bytes received (/proc/net/dev).",
                        UNIT_BYTES},
    [BYTES_SENT] = {"Bytes Sent/sec", COUNTER_RATE, "Bytes sent (/proc/net/dev).", UNIT_BYTES},
    [PACKETS] = {"Packets/sec", COUNTER_RATE, "Packets received and sent (/proc/net/dev)."},
    [PACKETS_RECEIVED] = {"Packets Received/sec", COUNTER_RATE,
                          "Packets received (/proc/net/dev)."},
    [PACKETS_SENT] = {"Packets Sent/sec", COUNTER_RATE, "Packets sent (/proc/net/dev)."},
    [MULTICASTS] =
        {"Packets Received Multicast/sec", COUNTER_RATE,
         "Multicast packets received, if the driver counts them (/proc/net/dev). Linux only."},
    [RECEIVED_DISCARDED] = {"Packets Received Discarded", COUNTER_VALUE,
                            "Good packets that were dropped or missed, so far (/proc/net/dev)."},
    [RECEIVED_ERRORS] = {"Packets Received Errors", COUNTER_VALUE,
                         "Bad packets received so far (/proc/net/dev)."},
    [OUTBOUND_DISCARDED] =
        {"Packets Outbound Discarded", COUNTER_VALUE,
         "Packets that the device dropped instead of sending, so far (/proc/net/dev)."},
    [OUTBOUND_ERRORS] = {"Packets Outbound Errors", COUNTER_VALUE,
                         "Packets that an error kept from being sent, so far (/proc/net/dev)."},
    [BANDWIDTH] = {"Current Bandwidth", COUNTER_VALUE,
                   "The link's speed, if it has one; up to 30 s old (speed in /sys/class/net).",
                   UNIT_BITS_PER_SECOND},
};

static const struct schema schema = {"Network Interface",
                                     "Each network interface, loopback included.", true, counters,
                                     COUNT_OF(counters)};

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {{"1/net/dev", PROC_SHORT_LINES}};

/* The columns of net/dev. */
enum {
    RX_BYTES,
    RX_PACKETS,
    RX_ERRORS,
    RX_DROPS,
    RX_MULTICASTS = 7,
    TX_BYTES,
    TX_PACKETS,
    TX_ERRORS,
    TX_DROPS,
    COLUMN_COUNT,
};

/* Asking for a speed takes the kernel's lock on all network settings, and may talk to the card. */
#define SPEED_LIFE_TICKS (30 * SCHEMA_TICKS_PER_SECOND)

struct interface {
    uint64_t identity;
    uint64_t columns[COLUMN_COUNT];
    uint64_t megabits; /* 0 if unknown */
    uint64_t speed_expiry;
};

struct network_interface_source {
    struct proc_source base;
    struct roster interfaces;
};

static bool has_started_anew(const struct interface *interface, const uint64_t *columns)
{
    static const size_t traffic[] = {RX_BYTES, RX_PACKETS, TX_BYTES, TX_PACKETS};

    for (size_t i = 0; i < COUNT_OF(traffic); i++) {
        if (columns[traffic[i]] < interface->columns[traffic[i]])
            return true;
    }
    return interface->identity == 0;
}

static void fill_traffic(const uint64_t *columns, struct frame *frame, size_t row)
{
    frame_set(frame, row, BYTES, columns[RX_BYTES] + columns[TX_BYTES]);
    frame_set(frame, row, BYTES_RECEIVED, columns[RX_BYTES]);
    frame_set(frame, row, BYTES_SENT, columns[TX_BYTES]);
    frame_set(frame, row, PACKETS, columns[RX_PACKETS] + columns[TX_PACKETS]);
    frame_set(frame, row, PACKETS_RECEIVED, columns[RX_PACKETS]);
    frame_set(frame, row, PACKETS_SENT, columns[TX_PACKETS]);
    frame_set(frame, row, MULTICASTS, columns[RX_MULTICASTS]);
    frame_set(frame, row, RECEIVED_DISCARDED, columns[RX_DROPS]);
    frame_set(frame, row, RECEIVED_ERRORS, columns[RX_ERRORS]);
    frame_set(frame, row, OUTBOUND_DISCARDED, columns[TX_DROPS]);
    frame_set(frame, row, OUTBOUND_ERRORS, columns[TX_ERRORS]);
}

static void refresh_speed(struct interface *interface, const char *sys, struct text name,
                          uint64_t clock)
{
    if (clock < interface->speed_expiry)
        return;
    interface->speed_expiry = clock + SPEED_LIFE_TICKS;
    /* Unknown is -1, which old kernels print without its sign, in 16 or 32 bits. */
    if (!proc_peek_u64(&interface->megabits, sys, "class/net/%.*s/speed", TEXT_ARGS(name)) ||
        interface->megabits == UINT16_MAX || interface->megabits >= UINT32_MAX)
        interface->megabits = 0;
}

static void add_interface(struct network_interface_source *self, struct text line,
                          struct reading *reading, struct frame *frame)
{
    size_t colon = text_find_last(line, ':');
    struct text name = text_trim(text_head(line, colon));
    struct text numbers = text_skip(line, colon + 1);
    uint64_t columns[COLUMN_COUNT];

    if (name.size == 0 || proc_take_numbers(&numbers, columns, COLUMN_COUNT) < COLUMN_COUNT)
        return;
    struct interface *interface = roster_take(&self->interfaces, name);
    if (!interface)
        return;
    if (has_started_anew(interface, columns))
        *interface = (struct interface){.identity = hash_pair(hash_text(name), frame->clock)};
    memcpy(interface->columns, columns, sizeof columns);

    size_t row = frame_add_row(frame, (struct instance_key){name, .identity = interface->identity});
    fill_traffic(columns, frame, row);
    if (reading_wants(reading, frame, BANDWIDTH))
        refresh_speed(interface, self->base.root.sys, name, frame->clock);
    if (interface->megabits > 0)
        frame_set(frame, row, BANDWIDTH, interface->megabits * 1000000);
}

static bool network_interface_read(void *source, struct reading *reading, struct error *err)
{
    struct network_interface_source *self = source;
    struct frame *frame = reading_frame(reading, &schema);
    struct text dev;

    if (!frame)
        return true;
    proc_source_choose_network(&self->base, 0);
    if (!proc_source_read(&self->base, 0, &dev, err))
        return false;
    frame->clock = self->base.files[0].clock;
    for (struct text line; text_next_part(&dev, '\n', &line);)
        add_interface(self, line, reading, frame);
    if (!roster_sweep(&self->interfaces, err))
        reading_problem(reading, err, "instances of %s", schema.name);
    return true;
}

static void *network_interface_open(const struct source_options *options, struct error *err)
{
    struct network_interface_source *self = proc_source_open(sizeof *self, files, options, err);

    if (self)
        self->interfaces.item_size = sizeof(struct interface);
    return self;
}

static void network_interface_close(void *source)
{
    struct network_interface_source *self = source;

    roster_release(&self->interfaces);
    proc_source_close(self);
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class network_interface_source = {
    "network-interface", schemas, network_interface_open, network_interface_read,
    network_interface_close};
