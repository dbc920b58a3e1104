/* Pressure: the kernel's pressure stall information. Windows has nothing like it. */
#include "sources/linux/proc_source.h"
#include "sources/linux/sources.h"

#include <string.h>

enum { SOME, FULL };

static const struct counter_def counters[] = {
    [SOME] = {"% Some Stall Time", COUNTER_BUSY,
              "Time in which at least one thread waited for the resource (/proc/pressure)."},
    [FULL] = {"% Full Stall Time", COUNTER_BUSY,
              "Time in which every thread that had work waited for it (/proc/pressure)."},
};

static const struct schema schema = {
    "Pressure", "How long threads wait for cpu, memory, io and irq. Linux only, since 4.20.", true,
    counters, COUNT_OF(counters)};

enum { CPU_FILE, MEMORY_FILE, IO_FILE, IRQ_FILE };

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {
    [CPU_FILE] = {"pressure/cpu", PROC_WHOLE, .is_optional = true},
    [MEMORY_FILE] = {"pressure/memory", PROC_WHOLE, .is_optional = true},
    [IO_FILE] = {"pressure/io", PROC_WHOLE, .is_optional = true},
    [IRQ_FILE] = {"pressure/irq", PROC_WHOLE, .is_optional = true},
};

/* some avg10=5.99 avg60=2.29 avg300=0.69 total=11846174 */
static bool find_microseconds(struct text text, const char *kind, uint64_t *microseconds)
{
    struct text line;

    while (text_next_part(&text, '\n', &line)) {
        if (!text_strip_prefix(&line, kind))
            continue;
        for (struct text word; text_next_word(&line, &word);) {
            if (text_strip_prefix(&word, "total="))
                return text_to_u64(word, microseconds);
        }
    }
    return false;
}

static void add_resource(struct proc_source *self, size_t file, struct reading *reading,
                         struct frame *frame)
{
    const uint64_t ticks_per_microsecond = SCHEMA_TICKS_PER_SECOND / 1000000;
    struct text name = text_skip(text_from(files[file].name), strlen("pressure/"));
    const bool *wanted = reading_wants_of(reading, frame, name);
    uint64_t microseconds;

    if (!wanted[SOME] && !wanted[FULL])
        return;
    struct text text = proc_source_read_part(self, file, reading);
    if (text.size == 0)
        return;

    size_t row = frame_add_row(frame, (struct instance_key){name});
    frame->clock = self->files[file].clock;
    if (find_microseconds(text, "some ", &microseconds))
        frame_set(frame, row, SOME, microseconds * ticks_per_microsecond);
    /* For a whole machine's processors it has no meaning, and the kernel writes 0. */
    if (file != CPU_FILE && find_microseconds(text, "full ", &microseconds))
        frame_set(frame, row, FULL, microseconds * ticks_per_microsecond);
}

static bool pressure_read(void *source, struct reading *reading, struct error *err)
{
    struct frame *frame = reading_frame(reading, &schema);

    (void)err;
    for (size_t i = 0; frame && i < COUNT_OF(files); i++)
        add_resource(source, i, reading, frame);
    return true;
}

static void *pressure_open(const struct source_options *options, struct error *err)
{
    return proc_source_open(sizeof(struct proc_source), files, options, err);
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class pressure_source = {"pressure", schemas, pressure_open, pressure_read,
                                             proc_source_close};
