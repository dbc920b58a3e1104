/* Paging File: the swap areas. */
#include "model/total.h"
#include "sources/linux/proc_source.h"
#include "sources/linux/roster.h"
#include "sources/linux/sources.h"

enum { USAGE, USAGE_PEAK, USED, SIZE };

static const struct counter_def counters[] = {
    [USAGE] = {"% Usage", COUNTER_FRACTION, "The share of the area that is in use (/proc/swaps)."},
    [USAGE_PEAK] = {"% Usage Peak", COUNTER_FRACTION,
                    "The highest % Usage that tacho has read since it started; Linux keeps no peak "
                    "(/proc/swaps)."},
    [USED] = {"Used Bytes", COUNTER_VALUE, "What is in use (/proc/swaps). Linux only.", UNIT_BYTES},
    [SIZE] = {"Total Bytes", COUNTER_VALUE, "The area's size (/proc/swaps). Linux only.",
              UNIT_BYTES},
};

static const struct schema schema = {"Paging File", "Each swap file or partition, by its path.",
                                     true, counters, COUNT_OF(counters)};

static const struct proc_file files[PROC_SOURCE_MAX_FILES] = {{"swaps", PROC_ANY}};

struct area {
    uint64_t size_bytes;
    uint64_t peak_bytes;
};

struct paging_file_source {
    struct proc_source base;
    struct roster areas;
    struct total *total;
    struct buffer name;
};

/* /swap\040file  file  1048572  2048  -2 */
static void add_area(struct paging_file_source *self, struct text line, struct frame *frame)
{
    struct text path;
    struct text kind;
    uint64_t kilobytes[2];
    struct area *area;

    if (!text_next_word(&line, &path) || !text_next_word(&line, &kind) ||
        proc_take_numbers(&line, kilobytes, 2) < 2 || !(area = roster_take(&self->areas, path)))
        return;

    uint64_t size = kilobytes[0] * 1024;
    uint64_t used = kilobytes[1] * 1024;
    if (area->size_bytes != size || area->peak_bytes < used)
        *area = (struct area){size, used};

    buffer_truncate(&self->name, 0);
    proc_add_unescaped(&self->name, path);
    size_t row = frame_add_row(frame, (struct instance_key){buffer_text(&self->name)});
    frame_set_pair(frame, row, USAGE, used, size);
    frame_set_pair(frame, row, USAGE_PEAK, area->peak_bytes, size);
    frame_set(frame, row, USED, used);
    frame_set(frame, row, SIZE, size);
    total_take(self->total, frame, row, false);
}

static bool paging_file_read(void *source, struct reading *reading, struct error *err)
{
    struct paging_file_source *self = source;
    struct frame *frame = reading_frame(reading, &schema);
    struct text swaps;
    struct text line;

    if (!frame)
        return true;
    if (!self->total && !(self->total = total_new(&schema)))
        return error_no_memory(err);
    if (!proc_source_read(&self->base, 0, &swaps, err))
        return self->base.files[0].is_missing; /* from a kernel built without swap */

    total_begin(self->total);
    while (text_next_part(&swaps, '\n', &line))
        add_area(self, line, frame);
    if (frame->row_count > 0)
        total_end(self->total, frame, TEXT_OF("_Total"));
    if (!roster_sweep(&self->areas, err))
        reading_problem(reading, err, "instances of %s", schema.name);
    return true;
}

static void *paging_file_open(const struct source_options *options, struct error *err)
{
    struct paging_file_source *self = proc_source_open(sizeof *self, files, options, err);

    if (self) {
        self->areas.item_size = sizeof(struct area);
        self->name.limit = FRAME_MAX_NAME;
    }
    return self;
}

static void paging_file_close(void *source)
{
    struct paging_file_source *self = source;

    buffer_release(&self->name);
    total_free(self->total);
    roster_release(&self->areas);
    proc_source_close(self);
}

static const struct schema *const schemas[] = {&schema, NULL};

const struct source_class paging_file_source = {"paging-file", schemas, paging_file_open,
                                                paging_file_read, paging_file_close};
