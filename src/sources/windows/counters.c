#include "sources/windows/counters.h"

#include "base/calendar.h"
#include "os/clock.h"
#include "os/windows/win32.h"
#include "setup/registration.h"
#include "sources/windows/native/provider.h"
#include "sources/windows/pdh/provider.h"
#include "sources/windows/perflib.h"
#include "sources/windows/portable/names.h"
#include "sources/windows/portable/registry_provider.h"
#include "sources/windows/process_labels.h"

#include <stdlib.h>

enum { NAMES_PAUSE_MS = 60 * 1000, CLOSE_WAIT_MS = 200 };

struct counters {
    struct perf_names names;
    uint32_t last_counter; /* as it was when the names were read */
    uint64_t names_ms;     /* when they are read again, if they are broken */

    /* What the routes were planned for, or NULL. The reading holds it until the next read has
     * begun, so no other can take its address in between. */
    const struct selection *selection;
    struct routes routes;
    struct perf_schemas hints;

    struct clock_pair last_read; /* zero before the first */
    struct fallback fallback;
    struct registry_provider registry;
    struct pdh_provider *pdh;
    struct native_provider *native;
    struct process_labels *labels;
};

static DWORD WINAPI free_counters(void *source)
{
    struct counters *self = source;

    native_provider_free(self->native);
    pdh_provider_free(self->pdh);
    registry_provider_release(&self->registry);
    perf_decoder_free(self->registry.decoder);
    registry_close(self->registry.registry);
    process_labels_free(self->labels);
    perf_schemas_release(&self->hints);
    routes_release(&self->routes);
    perf_names_release(&self->names);
    free(self);
    return 0;
}

static bool make_providers(struct counters *self, enum provider only)
{
    struct perf_labeller labeller = process_labels_labeller(self->labels);

    self->registry.names = &self->names;
    self->registry.decoder = perf_decoder_new(&self->names, labeller);
    self->pdh = pdh_provider_new(&self->names, labeller, only == PROVIDER_PDH);
    self->native = native_provider_new(&self->names, labeller);
    self->fallback = (struct fallback){
        .slots = {[PROVIDER_REGISTRY] = {registry_provider_read, &self->registry},
                  [PROVIDER_PDH] = {pdh_provider_read, self->pdh},
                  [PROVIDER_NATIVE] = {native_provider_read, self->native}},
        .only = only,
    };
    return self->registry.decoder && self->pdh && self->native;
}

static void *open_counters(const struct source_options *options, struct error *err)
{
    struct counters *self = calloc(1, sizeof *self);

    /* Or else what that DLL has of an application would displace its segments, which have more. */
    SetEnvironmentVariableW(REGISTRATION_DLL_VARIABLE,
                            options->provider == PROVIDER_AUTO ? L"off" : NULL);
    if (self && (self->labels = process_labels_new()) &&
        make_providers(self, (enum provider)options->provider))
        return self;
    if (self)
        free_counters(self);
    error_no_memory(err);
    return NULL;
}

/* Closing runs the vendors' DLLs once more, and the loop must not wait for one that hangs. */
static void close_counters(void *source)
{
    HANDLE thread = CreateThread(NULL, 0, free_counters, source, 0, NULL);

    if (!thread) {
        free_counters(source);
        return;
    }
    WaitForSingleObject(thread, CLOSE_WAIT_MS);
    CloseHandle(thread);
}

/* Windows makes its list of providers when a process first opens the key. So the key is closed
 * when that list has changed, and at no other time: closing it unloads them all. */
static bool follow_installations(struct counters *self, uint64_t now_ms, struct error *err)
{
    uint32_t last_counter = perflib_last_counter();
    struct error unread; /* the fallbacks do without names, and `tacho doctor` tells of it */

    if (!self->registry.registry || last_counter != self->last_counter) {
        pdh_provider_forget(self->pdh);
        registry_close(self->registry.registry);
        if (!(self->registry.registry = registry_open(err)))
            return false;
        self->last_counter = last_counter;
        self->selection = NULL;
    } else if (now_ms < self->names_ms || names_are_sound(&self->names)) {
        return true;
    }
    names_load(&self->names, self->registry.registry, &unread);
    self->names_ms = now_ms + NAMES_PAUSE_MS;
    if (names_are_sound(&self->names))
        self->selection = NULL;
    return true;
}

static void plan(struct counters *self, struct reading *reading)
{
    self->selection = reading_question(reading).selection;
    routes_plan(&self->routes, self->selection, &self->names, native_schemas);
    self->fallback.listing_ms = 0;
    /* These two are for hints about paths that match nothing. */
    for (size_t i = 0; native_schemas[i]; i++)
        reading_wants_object(reading, native_schemas[i]);
    names_offer_hints(&self->names, &self->hints, reading);
}

/* The clock of every 100 ns timer is the time of day. Were that set forward, an idle processor
 * would seem fully busy. */
static void watch_clock(struct counters *self, struct reading *reading)
{
    const struct clock_pair now = {clock_utc_ns(), clock_monotonic_ns()};

    if (self->last_read.monotonic_ns != 0 && clock_was_set(self->last_read, now))
        reading_note_jump(reading);
    self->last_read = now;
}

/* PerfMon lacks the size of memory, which Linux has and dashboards divide by. A source of its own
 * would answer at once, and so cut short the wait for this one's slow first read. */
static void add_total_memory(struct reading *reading)
{
    static const struct counter_def total = {
        "Total Bytes", COUNTER_VALUE,
        "Physical memory that Windows can use (GlobalMemoryStatusEx). PerfMon lacks it.",
        UNIT_BYTES};
    static const struct schema memory = {
        "Memory", "Physical and virtual memory.", false, &total, 1, {.index = 4}};
    struct frame *frame = reading_frame(reading, &memory);
    MEMORYSTATUSEX status = {.dwLength = sizeof status};

    if (frame && GlobalMemoryStatusEx(&status))
        frame_set(frame, 0, 0, status.ullTotalPhys);
}

static bool read_counters(void *source, struct reading *reading, struct error *err)
{
    struct counters *self = source;
    uint64_t now_ms = clock_monotonic_ns() / NS_PER_MS;

    if (!follow_installations(self, now_ms, err))
        return false;
    if (self->selection != reading_question(reading).selection)
        plan(self, reading);
    watch_clock(self, reading);
    process_labels_begin(self->labels, reading, now_ms);

    bool is_read = fallback_read(&self->fallback, &self->routes, reading, now_ms, err);
    process_labels_end(self->labels);
    if (self->fallback.only == PROVIDER_AUTO)
        add_total_memory(reading);
    return is_read;
}

const struct source_class windows_counters = {
    .name = "windows",
    .open = open_counters,
    .read = read_counters,
    .close = close_counters,
};
