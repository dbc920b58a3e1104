/* There is a thread only while there are lines to write, which is seldom. */
#include "agent/scribe.h"

#include "base/calendar.h"
#include "os/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

enum { PATIENCE_MS = 50, CLOSING_MS = 1000, MAX_WAITING_BYTES = 64 << 10, STACK_BYTES = 256 << 10 };

struct scribe {
    struct log_file *file; /* the thread's, while there is one */
    uv_thread_t thread;
    bool has_thread;

    uv_mutex_t lock; /* for all below */
    uv_cond_t has_written;
    uint64_t diverted; /* lines that the file lacks, and has not been told of */
    size_t size;
    char lines[MAX_WAITING_BYTES]; /* each ended by NUL; the first is being written */
};

struct note {
    char line[sizeof(struct error) + 128];
};

static struct note note_of(const struct error *cause)
{
    struct note note;

    snprintf(note.line, sizeof note.line, "%s warning: %s\n",
             calendar_rfc3339(clock_utc_ns()).string, cause->message);
    return note;
}

/* With the lock held, as are the two below. */
static void divert(struct scribe *self, const char *line, struct error *cause)
{
    if (self->diverted++ == 0) {
        error_prefix(cause, "the log goes on here");
        fputs(note_of(cause).line, stderr);
    }
    fputs(line, stderr);
    fflush(stderr);
}

static bool write_unlocked(struct scribe *self, const char *line, struct error *err)
{
    uv_mutex_unlock(&self->lock);
    bool is_written = log_file_write(self->file, text_from(line), err);
    uv_mutex_lock(&self->lock);
    return is_written;
}

static bool tell_of_gap(struct scribe *self, struct error *err)
{
    uint64_t count = self->diverted;

    if (count == 0)
        return true;
    error_format(err, "lines that this file could not take went to standard error: %" PRIu64,
                 count);

    const struct note note = note_of(err);
    if (!write_unlocked(self, note.line, err))
        return false;
    self->diverted -= count;
    return true;
}

static void write_waiting(void *context)
{
    struct scribe *self = context;
    struct error err;

    uv_mutex_lock(&self->lock);
    while (self->size > 0) {
        size_t size = strlen(self->lines) + 1;

        if (!tell_of_gap(self, &err) || !write_unlocked(self, self->lines, &err))
            divert(self, self->lines, &err);
        self->size -= size;
        memmove(self->lines, self->lines + size, self->size);
    }
    uv_cond_signal(&self->has_written);
    uv_mutex_unlock(&self->lock);
}

/* False if the thread is still there. */
static bool join(struct scribe *self, uint64_t wait_ms)
{
    uint64_t deadline_ns = clock_monotonic_ns() + wait_ms * NS_PER_MS;

    uv_mutex_lock(&self->lock);
    for (uint64_t now_ns; self->size > 0 && (now_ns = clock_monotonic_ns()) < deadline_ns;)
        (void)uv_cond_timedwait(&self->has_written, &self->lock, deadline_ns - now_ns);
    bool is_done = self->size == 0;
    uv_mutex_unlock(&self->lock);

    if (is_done && self->has_thread) {
        uv_thread_join(&self->thread);
        self->has_thread = false;
    }
    return is_done;
}

void scribe_write(struct scribe *scribe, const char *line)
{
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    size_t size = strlen(line) + 1;

    /* A burst of lines is no reason to divert any, if the file only needs a moment. */
    uv_mutex_lock(&scribe->lock);
    bool is_filling_up = scribe->size + size > sizeof scribe->lines && scribe->diverted == 0;
    uv_mutex_unlock(&scribe->lock);
    if (is_filling_up)
        join(scribe, CLOSING_MS);

    uv_mutex_lock(&scribe->lock);
    bool is_first = scribe->size == 0;
    if (scribe->size + size > sizeof scribe->lines) {
        struct error cause;

        error_format(&cause, "its file's disk does not answer, and the limit of %d KB waits for it",
                     MAX_WAITING_BYTES >> 10);
        divert(scribe, line, &cause);
    } else {
        memcpy(scribe->lines + scribe->size, line, size);
        scribe->size += size;
    }
    uv_mutex_unlock(&scribe->lock);
    if (!is_first)
        return;

    if (scribe->has_thread)
        uv_thread_join(&scribe->thread);
    scribe->has_thread = uv_thread_create_ex(&scribe->thread, &options, write_waiting, scribe) == 0;
    if (!scribe->has_thread)
        write_waiting(scribe);
    join(scribe, PATIENCE_MS);
}

struct scribe *scribe_open(struct log_file *file)
{
    struct scribe *self = malloc(sizeof *self);

    if (!self || uv_mutex_init(&self->lock) != 0 || uv_cond_init(&self->has_written) != 0) {
        log_file_close(file);
        free(self);
        return NULL;
    }
    /* Field by field, so that the room for lines takes no memory until it is used. */
    self->file = file;
    self->has_thread = false;
    self->diverted = self->size = 0;
    return self;
}

void scribe_close(struct scribe *scribe)
{
    if (!scribe || !join(scribe, CLOSING_MS))
        return;
    log_file_close(scribe->file);
    uv_cond_destroy(&scribe->has_written);
    uv_mutex_destroy(&scribe->lock);
    free(scribe);
}
