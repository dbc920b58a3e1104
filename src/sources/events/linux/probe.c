/* A scan that may merge is summed in the kernel, in one of two banks of tables. Each pump swaps
 * them, and empties the one that is then at rest. Any other scan, and whatever finds no room in a
 * table, comes through a ring. */
#include "sources/events/linux/probe.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "sources/events/event_stream.h"
#include "sources/events/linux/probe_loader.h"
#include "sources/linux/proc_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    STREAM_RING_BYTES = 8 << 20,
    OVERFLOW_RING_BYTES = 1 << 20,
    SHORTEST_MERGED_WINDOW_NS = NS_PER_MS,
    RING_DISORDER_NS = 250 * NS_PER_MS,  /* allowed between a record's time and its arrival */
    WAIT_MS = EVENT_STREAM_WAIT_MS - 20, /* a swap takes the rest */
};

#define FIRST_PID_NAMESPACE_INODE 0xEFFFFFFC

/* An array in the kernel, and mapped here. */
struct bank {
    int descriptor;
    struct probe_table *tables;
};

struct probe {
    struct bpf_library bpf;
    struct probe_plan plan;
    struct loaded_probe loaded;
    int64_t clock_shift_ns;
    uint64_t lost; /* as far as it has been told */
    struct log *log;
    bool has_told_of_ring;

    struct bank banks[2]; /* the first is in use */
    size_t table_count;   /* in each */

    struct ring_buffer *ring;
    int ring_poll;
    /* Of the last reading of the ring. */
    const struct event_handler *handler;
    size_t records_left; /* 0 if it stopped short of the end */
    int64_t last_record_ns;
};

/* How far a time namespace has put this process's monotonic clock ahead of the kernel's. */
static int64_t read_clock_shift_ns(void)
{
    char storage[128];
    struct text rest = proc_peek(storage, sizeof storage, "/proc", "self/timens_offsets");
    struct text word;
    int64_t seconds, nanoseconds;

    if (text_strip_prefix(&rest, "monotonic") && text_next_word(&rest, &word) &&
        text_to_i64(word, &seconds) && text_next_word(&rest, &word) &&
        text_to_i64(word, &nanoseconds))
        return seconds * NS_PER_SECOND + nanoseconds;
    return 0;
}

/* A pause between the two clocks can only make it smaller, so the greatest is the truest. */
static uint64_t read_boot_utc_ns(const struct probe *self)
{
    int64_t best = INT64_MIN;

    for (int attempt = 0; attempt < 3; attempt++) {
        int64_t boot_ns = clock_utc_ns();

        boot_ns -= (int64_t)clock_monotonic_ns();
        best = boot_ns > best ? boot_ns : best;
    }
    return (uint64_t)(best + self->clock_shift_ns);
}

static void make_plan(struct probe *self, const struct scan *scan)
{
    bool merges =
        scan->may_merge && (scan->window_ns == 0 || scan->window_ns >= SHORTEST_MERGED_WINDOW_NS);
    struct probe_settings *settings = &self->plan.settings;
    struct stat pids;

    self->clock_shift_ns = read_clock_shift_ns();
    self->plan.boot_utc_ns = read_boot_utc_ns(self);
    self->plan.ring_bytes = merges ? OVERFLOW_RING_BYTES : STREAM_RING_BYTES;
    *settings = (struct probe_settings){
        .window_ns = (uint64_t)scan->window_ns,
        .wake_at_bytes = self->plan.ring_bytes / 8,
        .merges = merges,
        .reads_direction = scan_reads(scan, TCP_DIRECTION),
        .reads_address = scan_reads(scan, TCP_REMOTE_ADDR),
        .reads_remote_port = scan_reads(scan, TCP_REMOTE_PORT),
        .reads_local_port = scan_reads(scan, TCP_LOCAL_PORT),
        .reads_pid = scan_reads(scan, TCP_PID),
        .reads_process = scan_reads(scan, TCP_PROCESS),
    };
    if (stat("/proc/self/ns/pid", &pids) == 0 && pids.st_ino != FIRST_PID_NAMESPACE_INODE) {
        settings->pid_namespace_inode = pids.st_ino;
        settings->pid_namespace_device = pids.st_dev;
    }
}

static size_t bank_bytes(const struct probe *self)
{
    return self->table_count * sizeof(struct probe_table);
}

static bool open_bank(const struct probe *self, struct bank *bank, struct error *err)
{
    const struct bpf_map_create_opts options = {sizeof options, .map_flags = BPF_F_MMAPABLE};

    bank->descriptor =
        self->bpf.bpf_map_create(BPF_MAP_TYPE_ARRAY, "tacho_sums", sizeof(uint32_t),
                                 sizeof(struct probe_table), (uint32_t)self->table_count, &options);
    if (bank->descriptor < 0)
        return error_errno(err, errno, "cannot make tables in the kernel");

    void *memory =
        mmap(NULL, bank_bytes(self), PROT_READ | PROT_WRITE, MAP_SHARED, bank->descriptor, 0);
    if (memory == MAP_FAILED)
        return error_errno(err, errno, "cannot map the kernel's tables");
    bank->tables = memory;
    return true;
}

static void close_bank(const struct probe *self, const struct bank *bank)
{
    if (bank->tables)
        munmap(bank->tables, bank_bytes(self));
    if (bank->descriptor >= 0)
        close(bank->descriptor);
}

static bool open_banks(struct probe *self, struct error *err)
{
    int processors = self->bpf.libbpf_num_possible_cpus();

    if (processors < 0)
        return error_errno(err, -processors, "cannot count the processors");
    self->table_count = self->plan.settings.merges ? (size_t)processors : 1;
    if (!open_bank(self, &self->banks[0], err) || !open_bank(self, &self->banks[1], err))
        return false;
    self->plan.tables = self->banks[0].descriptor;
    return true;
}

static void tell(const struct probe *self, const struct probe_record *record)
{
    const union probe_key *key = &record->key;
    struct transfer transfer = {
        .time_ns = (int64_t)record->time_ns,
        .size = record->size,
        .count = record->count,
        .remote_port = key->remote_port,
        .local_port = key->local_port,
        .is_send = key->is_send,
        .pid = self->plan.settings.reads_pid ? key->pid : -1,
        .process = {key->process, strnlen(key->process, sizeof key->process)},
    };

    memcpy(transfer.remote_address, key->address, sizeof transfer.remote_address);
    if (self->handler->on_transfer)
        self->handler->on_transfer(self->handler->context, &transfer);
}

static int on_record(void *context, void *data, size_t size)
{
    struct probe *self = context;
    const struct probe_record *record = data;

    (void)size;
    tell(self, record);
    self->last_record_ns = (int64_t)record->time_ns;
    return --self->records_left > 0 ? 0 : -EAGAIN;
}

/* By the edge: the ring is seldom empty, and only the program's wake-up is to end a wait. */
static bool open_ring(struct probe *self, struct error *err)
{
    struct epoll_event event = {.events = EPOLLIN | EPOLLET};

    self->records_left = 1;
    if (!(self->ring = self->bpf.ring_buffer__new(self->loaded.ring, on_record, self, NULL)) ||
        (self->ring_poll = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
        epoll_ctl(self->ring_poll, EPOLL_CTL_ADD, self->loaded.ring, &event) != 0)
        return error_errno(err, errno, "cannot open the program's ring");
    return true;
}

static bool start(struct probe *self, const struct scan *scan, struct obstacle *obstacle)
{
    if (!bpf_is_permitted()) {
        obstacle->repair = "run as root, or as a service with "
                           "AmbientCapabilities=CAP_BPF CAP_PERFMON and SystemCallFilter=bpf";
        return error_set(&obstacle->cause, "it takes root, or CAP_BPF and CAP_PERFMON");
    }
    if (!bpf_library_open(&self->bpf, &obstacle->cause)) {
        obstacle->repair = "install libbpf 1.0 or later: sudo apt-get install libbpf1";
        return false;
    }
    obstacle->repair = "use Linux 5.8 or later, outside any container or sandbox that forbids bpf";
    make_plan(self, scan);
    return open_banks(self, &obstacle->cause) &&
           probe_load(&self->loaded, &self->bpf, &self->plan, obstacle) &&
           open_ring(self, &obstacle->cause);
}

struct probe *probe_open(const struct scan *scan, struct log *log, struct obstacle *obstacle)
{
    struct probe *self = calloc(1, sizeof *self);

    obstacle->repair = NULL;
    if (!self) {
        error_no_memory(&obstacle->cause);
        return NULL;
    }
    self->log = log;
    self->banks[0].descriptor = self->banks[1].descriptor = self->ring_poll = -1;
    if (start(self, scan, obstacle))
        return self;
    probe_close(self);
    return NULL;
}

void probe_close(struct probe *probe)
{
    if (!probe)
        return;
    if (probe->ring)
        probe->bpf.ring_buffer__free(probe->ring);
    probe_unload(&probe->loaded, &probe->bpf);
    close_bank(probe, &probe->banks[0]);
    close_bank(probe, &probe->banks[1]);
    if (probe->ring_poll >= 0)
        close(probe->ring_poll);
    bpf_library_close(&probe->bpf);
    free(probe);
}

/* The two clocks part only when UTC is set, or the machine sleeps. */
static void follow_clock(struct probe *self)
{
    uint64_t boot_utc_ns = read_boot_utc_ns(self);

    if (llabs((int64_t)(boot_utc_ns - self->plan.boot_utc_ns)) > NS_PER_MS &&
        self->bpf.bpf_map_update_elem(self->loaded.boot_utc_ns, &(uint32_t){0}, &boot_utc_ns,
                                      BPF_ANY) == 0)
        self->plan.boot_utc_ns = boot_utc_ns;
}

/* Takes no more than the ring holds, so it ends however fast records come. */
static void read_ring(struct probe *self)
{
    self->records_left = self->plan.ring_bytes / sizeof(struct probe_record);
    self->bpf.ring_buffer__consume(self->ring);
}

/* The kernel returns from this only when every run that may hold the old bank has ended. */
static bool swap_banks(struct probe *self, struct error *err)
{
    struct bank next = self->banks[1];

    if (self->bpf.bpf_map_update_elem(self->loaded.current_tables, &(uint32_t){0}, &next.descriptor,
                                      BPF_ANY) != 0)
        return error_errno(err, errno, "cannot swap the kernel's tables");
    self->banks[1] = self->banks[0];
    self->banks[0] = next;
    return true;
}

static void empty_table(const struct probe *self, struct probe_table *table)
{
    if (table->time_ns == 0)
        return;
    table->time_ns = table->tick = 0;
    for (struct probe_slot *slot = table->slots; slot < table->slots + PROBE_SLOTS; slot++) {
        if (slot->sum.count != 0)
            tell(self, &slot->sum);
        if (slot->claims != 0)
            *slot = (struct probe_slot){0};
    }
}

static void tell_lost(struct probe *self)
{
    uint64_t lost = 0;

    self->bpf.bpf_map_lookup_elem(self->loaded.lost, &(uint32_t){0}, &lost);
    if (lost > 0)
        log_warn_once(self->log, &self->has_told_of_ring,
                      "TCP events are lost, since more than the limit of %d MB wait in the ring",
                      (int)(self->plan.ring_bytes >> 20));
    lost += probe_skipped_runs(&self->loaded, &self->bpf);
    if (lost > self->lost) {
        self->handler->on_lost(self->handler->context, lost - self->lost);
        self->lost = lost;
    }
}

bool probe_pump(struct probe *probe, const struct event_handler *handler, struct error *err)
{
    bool is_behind = probe->records_left == 0;

    epoll_wait(probe->ring_poll, &(struct epoll_event){0}, 1, is_behind ? 0 : WAIT_MS);
    follow_clock(probe);
    probe->handler = handler;

    int64_t progress_ns = clock_utc_ns();
    read_ring(probe);
    if (probe->plan.settings.merges) {
        if (!swap_banks(probe, err))
            return false;
        for (size_t i = 0; i < probe->table_count; i++)
            empty_table(probe, &probe->banks[1].tables[i]);
        read_ring(probe);
    } else {
        progress_ns -= RING_DISORDER_NS;
    }
    if (probe->records_left == 0 && probe->last_record_ns - RING_DISORDER_NS < progress_ns)
        progress_ns = probe->last_record_ns - RING_DISORDER_NS;
    tell_lost(probe);
    handler->on_progress(handler->context, progress_ns);
    return true;
}

bool probe_sees_splice(const struct probe *probe)
{
    return probe->loaded.sees_splice;
}
