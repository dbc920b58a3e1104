/* tcp-hog: bursts of loopback TCP whose totals are known, to hold a measurement against. */
#include "traffic.h"

#include "base/quantity.h"
#include "os/signals.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const char usage[] =
    "Usage: tcp-hog [--first ADDRESS] [--NAME VALUE]...\n"
    "\n"
    "Sends bursts of messages to itself over TCP, from several loopback addresses. At the end it\n"
    "prints the bytes that this machine has received from each address, and sent to it.\n"
    "\n"
    "  --first ADDRESS  the first source, in 127.0.0.0/8, or ::1 for IPv6 (127.0.0.2)\n"
    "  --sources N      how many, at the addresses from there on (4)\n"
    "  --size SIZE      of a message (4KB)\n"
    "  --reply SIZE     of the answer to it (64)\n"
    "  --count N        messages from each source in a burst (100)\n"
    "  --pause TIME     after a burst (100ms)\n"
    "  --reconnect N    hang up after every N messages (0: never)\n"
    "  --bursts N       end after so many (0: at Ctrl-C)\n"
    "\n"
    "While it runs, type a line: `size 64KB` and the like to change any but the first,\n"
    "`totals` to see them so far, or `quit`.\n";

enum { SOURCES, SIZE_BYTES, REPLY_BYTES, COUNT, PAUSE_MS, RECONNECT, BURSTS, SETTINGS };
enum { LINE_BYTES = 128, NAP_MS = 50 };

static const struct setting {
    const char *name;
    bool (*parse)(struct text text, uint64_t *value);
    const char *forms;
    uint64_t initial, most;
} settings[SETTINGS] = {
    [SOURCES] = {"sources", text_to_u64, "a number up to 250", 4, TRAFFIC_MAX_SOURCES},
    [SIZE_BYTES] = {"size", quantity_parse_size, "a size up to 1GB", 4096, 1 << 30},
    [REPLY_BYTES] = {"reply", quantity_parse_size, "a size up to 1GB", 64, 1 << 30},
    [COUNT] = {"count", text_to_u64, "a number", 100, UINT64_MAX},
    [PAUSE_MS] = {"pause", quantity_parse_duration, QUANTITY_DURATION_FORMS, 100, UINT64_MAX},
    [RECONNECT] = {"reconnect", text_to_u64, "a number", 0, UINT64_MAX},
    [BURSTS] = {"bursts", text_to_u64, "a number", 0, UINT64_MAX},
};

struct hog {
    struct traffic *traffic;
    uint64_t values[SETTINGS];
    uint64_t messages; /* from each source */

    /* The thread that reads standard input hands over one line at a time. */
    uv_sem_t line_is_ready, line_is_taken;
    char line[LINE_BYTES];
    size_t line_size;
};

static bool set(struct hog *hog, struct text name, struct text text, struct error *err)
{
    for (size_t i = 0; i < SETTINGS; i++) {
        uint64_t value;

        if (!text_is(name, settings[i].name))
            continue;
        if (!settings[i].parse(text, &value) || value > settings[i].most)
            return error_set(err, "%s takes %s", settings[i].name, settings[i].forms);
        hog->values[i] = value;
        return true;
    }
    return error_set(err, "there is no setting '%.*s'; see --help", TEXT_ARGS(name));
}

static void hand_over_line(struct hog *hog)
{
    uv_sem_post(&hog->line_is_ready);
    uv_sem_wait(&hog->line_is_taken);
    hog->line_size = 0;
}

/* Not through stdio, whose lock this thread would hold while the process exits. */
static void read_lines(void *context)
{
    struct hog *hog = context;
    char byte;
    uv_buf_t buffer = uv_buf_init(&byte, 1);

    for (uv_fs_t request; uv_fs_read(NULL, &request, 0, &buffer, 1, -1, NULL) == 1;) {
        if (byte == '\n')
            hand_over_line(hog);
        else if (hog->line_size < LINE_BYTES)
            hog->line[hog->line_size++] = byte;
    }
    hand_over_line(hog);
}

static void obey(struct hog *hog, struct text line)
{
    struct text word;
    struct error err;

    if (line.size == LINE_BYTES)
        fputs("tcp-hog: that line is too long\n", stderr);
    else if (!text_next_word(&line, &word))
        return;
    else if (text_is(word, "quit"))
        signals_request_stop();
    else if (text_is(word, "totals"))
        traffic_print_totals(hog->traffic);
    else if (!set(hog, word, text_trim(line), &err))
        fprintf(stderr, "tcp-hog: %s\n", err.message);
}

static bool goes_on(struct hog *hog)
{
    while (uv_sem_trywait(&hog->line_is_ready) == 0) {
        obey(hog, (struct text){hog->line, hog->line_size});
        uv_sem_post(&hog->line_is_taken);
    }
    return !signals_stop_is_requested();
}

static bool send_burst(struct hog *hog, struct error *err)
{
    const uint64_t *values = hog->values;

    for (uint64_t sent = 0; goes_on(hog) && sent < values[COUNT]; sent++) {
        hog->messages++;
        for (unsigned source = 0; source < values[SOURCES]; source++) {
            if (!traffic_exchange(hog->traffic, source, values[SIZE_BYTES], values[REPLY_BYTES],
                                  err))
                return false;
            if (values[RECONNECT] != 0 && hog->messages % values[RECONNECT] == 0)
                traffic_hang_up(hog->traffic, source);
        }
    }
    return true;
}

static void rest(struct hog *hog)
{
    for (uint64_t slept_ms = 0; goes_on(hog) && slept_ms < hog->values[PAUSE_MS];) {
        uint64_t left_ms = hog->values[PAUSE_MS] - slept_ms;
        unsigned nap_ms = left_ms < NAP_MS ? (unsigned)left_ms : NAP_MS;

        uv_sleep(nap_ms);
        slept_ms += nap_ms;
    }
}

static bool run(struct hog *hog, struct error *err)
{
    uv_thread_t reader;

    signals_install(false);
#ifdef SIGTTIN
    signal(SIGTTIN, SIG_IGN); /* in the background, go on without a keyboard */
#endif
    if (uv_sem_init(&hog->line_is_ready, 0) != 0 || uv_sem_init(&hog->line_is_taken, 0) != 0 ||
        uv_thread_create(&reader, read_lines, hog) != 0)
        return error_set(err, "cannot start a thread");
    for (uint64_t bursts = 1; goes_on(hog); bursts++) {
        if (!send_burst(hog, err))
            return false;
        if (hog->values[BURSTS] != 0 && bursts >= hog->values[BURSTS])
            break;
        rest(hog);
    }
    return true;
}

static bool configure(struct hog *hog, char **arguments, struct error *err)
{
    const char *first = "127.0.0.2";

    for (size_t i = 0; i < SETTINGS; i++)
        hog->values[i] = settings[i].initial;
    for (; arguments[0]; arguments += 2) {
        struct text name = text_from(arguments[0]);

        if (!text_strip_prefix(&name, "--") || !arguments[1])
            return error_set(err, "expected --NAME VALUE at '%s'; see --help", arguments[0]);
        if (text_is(name, "first"))
            first = arguments[1];
        else if (!set(hog, name, text_from(arguments[1]), err))
            return false;
    }
    hog->traffic = traffic_open(first, err);
    return hog->traffic;
}

int main(int argc, char **argv)
{
    static struct hog hog; /* the reader of lines outlives main */
    struct error err;
    int status = 2;

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(usage, stdout);
        return 0;
    }
    if (configure(&hog, argv + 1, &err)) {
        status = run(&hog, &err) ? 0 : 1;
        traffic_print_totals(hog.traffic);
    }
    if (status != 0)
        fprintf(stderr, "tcp-hog: %s\n", err.message);
    traffic_close(hog.traffic);
    return status;
}
