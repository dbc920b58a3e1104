/* TCPv4, UDPv4 and UDPv6. There is no TCPv6: Linux keeps one set of TCP counts for both. */
#include "sources/linux/proc_source.h"
#include "sources/linux/sources.h"

enum {
    SEGMENTS,
    ESTABLISHED,
    ACTIVE,
    PASSIVE,
    FAILURES,
    RESET,
    SEGMENTS_RECEIVED,
    SEGMENTS_SENT,
    RETRANSMITTED,
    BAD_SEGMENTS,
    RESETS_SENT,
    TCP_COUNT
};

static const struct counter_def tcp_counters[TCP_COUNT] = {
    [SEGMENTS] = {"Segments/sec", COUNTER_RATE, "Segments received and sent (/proc/net/snmp)."},
    [ESTABLISHED] = {"Connections Established", COUNTER_VALUE,
                     "Connections now in ESTABLISHED or CLOSE-WAIT (CurrEstab in /proc/net/snmp)."},
    [ACTIVE] = {"Connections Active", COUNTER_VALUE,
                "Connections begun from this machine so far (ActiveOpens in /proc/net/snmp)."},
    [PASSIVE] = {"Connections Passive", COUNTER_VALUE,
                 "Connections accepted so far (PassiveOpens in /proc/net/snmp)."},
    [FAILURES] = {"Connection Failures", COUNTER_VALUE,
                  "Handshakes that failed so far (AttemptFails in /proc/net/snmp)."},
    [RESET] = {"Connections Reset", COUNTER_VALUE,
               "Established connections that were reset so far (EstabResets in /proc/net/snmp)."},
    [SEGMENTS_RECEIVED] = {"Segments Received/sec", COUNTER_RATE,
                           "Segments received, bad ones included (InSegs in /proc/net/snmp)."},
    [SEGMENTS_SENT] = {"Segments Sent/sec", COUNTER_RATE,
                       "Segments sent for the first time (OutSegs in /proc/net/snmp)."},
    [RETRANSMITTED] = {"Segments Retransmitted/sec", COUNTER_RATE,
                       "Segments sent again (RetransSegs in /proc/net/snmp)."},
    [BAD_SEGMENTS] = {"Segments Received Errors", COUNTER_VALUE,
                      "Bad segments received so far (InErrs in /proc/net/snmp). Linux only."},
    [RESETS_SENT] = {"Resets Sent/sec", COUNTER_RATE,
                     "Segments sent with RST (OutRsts in /proc/net/snmp). Linux only."},
};

/* A counter is the sum of its keys. */
static const char *const tcp_keys[TCP_COUNT][2] = {
    [SEGMENTS] = {"InSegs", "OutSegs"}, [ESTABLISHED] = {"CurrEstab"},
    [ACTIVE] = {"ActiveOpens"},         [PASSIVE] = {"PassiveOpens"},
    [FAILURES] = {"AttemptFails"},      [RESET] = {"EstabResets"},
    [SEGMENTS_RECEIVED] = {"InSegs"},   [SEGMENTS_SENT] = {"OutSegs"},
    [RETRANSMITTED] = {"RetransSegs"},  [BAD_SEGMENTS] = {"InErrs"},
    [RESETS_SENT] = {"OutRsts"},
};

enum {
    DATAGRAMS,
    RECEIVED,
    NO_PORT,
    RECEIVED_ERRORS,
    SENT,
    RECEIVE_BUFFER_ERRORS,
    SEND_BUFFER_ERRORS,
    UDP_COUNT
};

static const struct counter_def udp_counters[UDP_COUNT] = {
    [DATAGRAMS] = {"Datagrams/sec", COUNTER_RATE,
                   "Datagrams received and sent (/proc/net/snmp or snmp6)."},
    [RECEIVED] = {"Datagrams Received/sec", COUNTER_RATE,
                  "Datagrams that programs took (InDatagrams in /proc/net/snmp or snmp6)."},
    [NO_PORT] =
        {"Datagrams No Port/sec", COUNTER_RATE,
         "Datagrams for a port where nothing listens (NoPorts in /proc/net/snmp or snmp6)."},
    [RECEIVED_ERRORS] = {"Datagrams Received Errors", COUNTER_VALUE,
                         "Datagrams not delivered for any other reason, so far (InErrors in "
                         "/proc/net/snmp or snmp6)."},
    [SENT] = {"Datagrams Sent/sec", COUNTER_RATE,
              "Datagrams sent (OutDatagrams in /proc/net/snmp or snmp6)."},
    [RECEIVE_BUFFER_ERRORS] = {"Receive Buffer Errors", COUNTER_VALUE,
                               "Datagrams lost to a full socket so far (RcvbufErrors in "
                               "/proc/net/snmp or snmp6). Linux only."},
    [SEND_BUFFER_ERRORS] = {"Send Buffer Errors", COUNTER_VALUE,
                            "Datagrams not sent for lack of room so far (SndbufErrors in "
                            "/proc/net/snmp or snmp6). Linux only."},
};

static const char *const udp_keys[UDP_COUNT][2] = {
    [DATAGRAMS] = {"InDatagrams", "OutDatagrams"},
    [RECEIVED] = {"InDatagrams"},
    [NO_PORT] = {"NoPorts"},
    [RECEIVED_ERRORS] = {"InErrors"},
    [SENT] = {"OutDatagrams"},
    [RECEIVE_BUFFER_ERRORS] = {"RcvbufErrors"},
    [SEND_BUFFER_ERRORS] = {"SndbufErrors"},
};

static const struct schema tcp4_schema = {
    "TCPv4", "TCP over IPv4 and IPv6 together, which Linux does not count apart.", false,
    tcp_counters, TCP_COUNT};
static const struct schema udp4_schema = {"UDPv4", "UDP over IPv4.", false, udp_counters,
                                          UDP_COUNT};
static const struct schema udp6_schema = {"UDPv6", "UDP over IPv6.", false, udp_counters,
                                          UDP_COUNT};

enum { SNMP_FILE, SNMP6_FILE };

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {
    [SNMP_FILE] = {"1/net/snmp", PROC_WHOLE},
    [SNMP6_FILE] = {"1/net/snmp6", PROC_WHOLE, .is_optional = true},
};

struct protocol {
    const struct schema *schema;
    const char *const (*keys)[2];
    size_t file;
    const char *prefix; /* of its lines */
};

static const struct protocol protocols[] = {
    {&tcp4_schema, tcp_keys, SNMP_FILE, "Tcp:"},
    {&udp4_schema, udp_keys, SNMP_FILE, "Udp:"},
    {&udp6_schema, udp_keys, SNMP6_FILE, "Udp6"},
};

enum { MAX_FIELDS = 64 };

struct fields {
    struct text names[MAX_FIELDS];
    uint64_t values[MAX_FIELDS];
    size_t count;
};

/* Pairs the words of the two texts. A value that is no count, as MaxConn's -1, is passed over. */
static void add_fields(struct fields *fields, struct text names, struct text values)
{
    struct text value;

    while (fields->count < MAX_FIELDS && text_next_word(&names, &fields->names[fields->count]) &&
           text_next_word(&values, &value))
        fields->count += text_to_u64(value, &fields->values[fields->count]);
}

/* snmp has a line of names and then one of values; snmp6 has a line for each name and value. */
static void find_fields(const struct protocol *protocol, struct text text, struct fields *fields)
{
    struct text line;
    struct text part;

    fields->count = 0;
    while (text_next_part(&text, '\n', &line)) {
        if (!text_strip_prefix(&line, protocol->prefix))
            continue;
        if (protocol->file == SNMP6_FILE) {
            if (text_next_word(&line, &part))
                add_fields(fields, part, line);
        } else if (text_strip_prefix(&text, protocol->prefix) &&
                   text_next_part(&text, '\n', &part)) {
            add_fields(fields, line, part);
        }
    }
}

static bool add_field(const struct fields *fields, const char *name, uint64_t *sum)
{
    for (size_t i = 0; i < fields->count; i++) {
        if (text_is(fields->names[i], name)) {
            *sum += fields->values[i];
            return true;
        }
    }
    return false;
}

static void fill_protocol(const struct protocol *protocol, struct text text, struct frame *frame)
{
    struct fields fields;

    find_fields(protocol, text, &fields);
    for (size_t i = 0; i < frame->schema->counter_count; i++) {
        const char *const *keys = protocol->keys[i];
        uint64_t sum = 0;

        if (add_field(&fields, keys[0], &sum) && (!keys[1] || add_field(&fields, keys[1], &sum)))
            frame_set(frame, 0, i, sum);
    }
}

static bool transport_read(void *source, struct reading *reading, struct error *err)
{
    struct proc_source *self = source;
    size_t file_at_hand = PROC_SOURCE_MAX_FILES;
    struct text text = {0};

    (void)err;
    for (size_t i = 0; i < COUNT_OF(protocols); i++) {
        const struct protocol *protocol = &protocols[i];
        struct frame *frame = reading_frame(reading, protocol->schema);

        if (!frame)
            continue;
        if (file_at_hand != protocol->file) {
            file_at_hand = protocol->file;
            proc_source_choose_network(self, file_at_hand);
            text = proc_source_read_part(self, file_at_hand, reading);
        }
        frame->clock = self->files[file_at_hand].clock;
        fill_protocol(protocol, text, frame);
    }
    return true;
}

static void *transport_open(const struct source_options *options, struct error *err)
{
    return proc_source_open(sizeof(struct proc_source), files, options, err);
}

static const struct schema *const schemas[] = {&tcp4_schema, &udp4_schema, &udp6_schema, NULL};

const struct source_class transport_source = {"transport", schemas, transport_open, transport_read,
                                              proc_source_close};
