/* A commit adds the newest rounds as a small chunk, which is quick but repeats every name. When
 * those have come to outweigh the draft, it is written whole in their place. */
#include "history/writer.h"

#include "base/calendar.h"

#include <stdlib.h>

enum {
    DRAFT_BYTES = 6 << 20,
    DRAFT_BYTES_PER_SERIES = 48, /* more, so that very many series still get many rounds */
    MIN_TAIL_BYTES = 64 << 10,
    MAX_SPAN_MS = 3600 * 1000, /* of a chunk that is recorded live */
    CHUNKS_PER_KEEP = 8,
    MAX_DOUBT_MS = 24 * 3600 * 1000,
};

/* A step of the clock that does not count as age yet, since it may be taken back. */
struct leap {
    int64_t to_ns;
    int64_t size_ns; /* 0 for none */
};

struct writer {
    char *path;
    struct store_options options;
    struct store_limits limits;
    struct store store;
    struct packer *packer;
    struct draft draft;
    int64_t first_round;  /* the number of the draft's */
    uint64_t whole_bytes; /* of the draft when it was last written whole; 0 if never */
    uint64_t tail_bytes;  /* of the chunks that have followed */
    uint64_t unsaved;     /* samples */
    int64_t last_ns;      /* the last round's time, or 0 */
    struct leap leap;
    struct writer_counts counts;
};

struct writer *writer_new(const struct store_options *options)
{
    struct writer *writer = calloc(1, sizeof *writer);

    if (!writer)
        return NULL;
    writer->options = *options;
    writer->options.path = writer->path = text_duplicate(text_from(options->path));
    writer->packer = packer_new();
    if (writer->path && writer->packer)
        return writer;
    writer_free(writer);
    return NULL;
}

void writer_free(struct writer *writer)
{
    if (!writer)
        return;
    store_close(&writer->store);
    draft_release(&writer->draft);
    packer_free(writer->packer);
    free(writer->path);
    free(writer);
}

static bool open_store(struct writer *self, struct error *err)
{
    if (self->store.is_open && store_has_moved(&self->store))
        store_close(&self->store);
    if (self->store.is_open)
        return true;
    if (!store_open(&self->store, &self->options, err))
        return false;
    self->options.may_go_on = true;
    self->first_round = self->store.next_round;
    self->whole_bytes = 0;
    return true;
}

bool writer_open(struct writer *writer, bool *is_refused, struct error *err)
{
    bool is_open = open_store(writer, err);

    *is_refused = !is_open && writer->store.is_refused;
    return is_open;
}

void writer_set_limits(struct writer *writer, struct store_limits limits)
{
    writer->limits = limits;
}

static bool save(struct writer *self, bool wants_whole, struct error *err)
{
    struct draft *draft = &self->draft;

    if (!open_store(self, err))
        return false;
    if (draft->marked_rounds == draft->round_count && (!wants_whole || self->tail_bytes == 0))
        return true;

    bool is_whole = wants_whole || self->whole_bytes == 0 ||
                    self->tail_bytes > self->whole_bytes / 2 + MIN_TAIL_BYTES;
    struct store_write write = {draft, self->first_round, is_whole, self->limits,
                                self->last_ns - self->leap.size_ns};
    if (!store_write(&self->store, self->packer, &write, err))
        return false;
    draft_mark(draft);
    self->whole_bytes = is_whole ? write.bytes : self->whole_bytes;
    self->tail_bytes = is_whole ? 0 : self->tail_bytes + write.bytes;
    self->counts.saved += self->unsaved;
    self->counts.bytes += write.bytes;
    self->unsaved = 0;
    return true;
}

static bool end_chunk(struct writer *self, struct error *err)
{
    bool is_saved = save(self, true, err);

    self->counts.dropped += self->unsaved;
    self->unsaved = 0;
    self->first_round += (int64_t)self->draft.marked_rounds;
    self->whole_bytes = self->tail_bytes = 0;
    draft_restart(&self->draft);
    return is_saved;
}

static uint64_t chunk_span_ms(const struct writer *self)
{
    uint64_t span_ms = self->limits.keep_ms / CHUNKS_PER_KEEP;

    return span_ms == 0 || span_ms > MAX_SPAN_MS ? MAX_SPAN_MS : span_ms;
}

/* More than any span if the time went back. */
static uint64_t ms_between(int64_t from_ns, int64_t to_ns)
{
    return ((uint64_t)to_ns - (uint64_t)from_ns) / NS_PER_MS;
}

/* A clock that is wrong for a while must not cost all that went before. */
static void follow_clock(struct writer *self, int64_t time_ns)
{
    uint64_t doubt_ms = self->limits.keep_ms < MAX_DOUBT_MS ? self->limits.keep_ms : MAX_DOUBT_MS;

    if (ms_between(self->leap.to_ns, time_ns) >= doubt_ms)
        self->leap.size_ns = 0;
    if (self->leap.size_ns == 0 && self->last_ns > 0 && time_ns > self->last_ns &&
        ms_between(self->last_ns, time_ns) > chunk_span_ms(self))
        self->leap = (struct leap){time_ns, time_ns - self->last_ns};
    self->last_ns = time_ns;
}

/* Whether the round at this time must begin another chunk. So must one after the clock was set. */
static bool is_full(const struct writer *self, int64_t time_ns)
{
    const struct draft *draft = &self->draft;

    return draft->round_count == DRAFT_MAX_ROUNDS ||
           draft->growth > DRAFT_BYTES + draft->series_count * DRAFT_BYTES_PER_SERIES ||
           draft->growth > store_chunk_bytes(self->limits.max_bytes) ||
           (draft->round_count > 0 && !self->options.is_bulk &&
            ms_between(draft->rounds[0].time_ns, time_ns) >= chunk_span_ms(self));
}

bool writer_add(struct writer *writer, const struct batch *batch, struct error *err)
{
    bool is_fine = true;

    for (size_t i = 0; i < batch->round_count; i++) {
        const struct batch_round *round = &batch->rounds[i];

        if (is_full(writer, round->time_ns))
            is_fine &= end_chunk(writer, err);
        follow_clock(writer, round->time_ns);

        size_t kept = draft_add(&writer->draft, batch, round);
        writer->unsaved += kept;
        writer->counts.dropped += round->sample_count - kept;
        if (kept < round->sample_count && writer->draft.has_met_large_object)
            is_fine =
                error_set(err, "an object's counters take more than the limit of %d MB to describe",
                          OBJECT_MAX_BYTES >> 20);
        else if (kept < round->sample_count)
            is_fine = error_no_memory(err);
    }
    return is_fine;
}

bool writer_commit(struct writer *writer, struct error *err)
{
    return save(writer, false, err);
}

bool writer_finish(struct writer *writer, struct error *err)
{
    /* A disk that has no room for the whole draft may have some for its end. */
    bool is_saved = save(writer, true, err) || save(writer, false, err);
    struct error ignored;

    if (!is_saved && writer->store.is_open && !writer->options.is_bulk)
        store_finish(&writer->store, &ignored);
    return is_saved && store_finish(&writer->store, err);
}

struct writer_counts writer_counts(const struct writer *writer)
{
    return writer->counts;
}
