#include "sinks/delivery/spool_folder.h"

#include "base/array.h"
#include "base/calendar.h"
#include "os/clock.h"
#include "os/disk.h"
#include "os/file.h"
#include "sinks/delivery/spool_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* A file is what is read at once, and what gives way at once. */
    USUAL_FILE_BYTES = 256 << 10,
    FEWEST_FILES = 16,
    MOST_FULL_FILES = 4096,
    MAX_FILE_BYTES = 16 << 20,
    SECONDS_PER_DAY = 86400,
};

struct segment {
    uint64_t key;
    uint64_t first, end;
    uint64_t delivered;
    uint64_t bytes;
    int64_t changed_s;
    bool can_grow; /* only if this process wrote all of it, so that it has no torn end */
};

struct spool_folder {
    const struct spool_rules *rules;
    uv_file lock;
    struct segment *segments; /* by key, then by position */
    size_t count, capacity;
    uint64_t bytes;
    uint64_t floor;       /* above the names of the files that are left alone */
    struct error *remark; /* while it opens */
    bool has_too_many;
    size_t folder_size;
    char path[]; /* the folder, a slash, and the name of the file at hand */
};

static const char *path_to(struct spool_folder *self, const char *name)
{
    snprintf(self->path + self->folder_size, 1 + sizeof(struct spool_name), "%s%s",
             name[0] ? "/" : "", name);
    return self->path;
}

static const char *path_of(struct spool_folder *self, const struct segment *segment)
{
    return path_to(self, spool_format_name(segment->key, segment->first).string);
}

/* Where a file of that key and position is, or would be. */
static size_t find(const struct spool_folder *self, uint64_t key, uint64_t position)
{
    size_t low = 0, high = self->count;

    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct segment *segment = &self->segments[middle];

        if (segment->key < key || (segment->key == key && segment->first < position))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct segment *at(const struct spool_folder *self, size_t index, uint64_t key)
{
    return index < self->count && self->segments[index].key == key ? &self->segments[index] : NULL;
}

static struct segment *oldest_of(const struct spool_folder *self, uint64_t key)
{
    return at(self, find(self, key, 0), key);
}

static struct segment *newest_of(const struct spool_folder *self, uint64_t key)
{
    return at(self, find(self, key, UINT64_MAX) - 1, key);
}

static bool reserve(struct spool_folder *self, struct error *err)
{
    return ARRAY_RESERVE(self->segments, self->capacity, self->count + 1) || error_no_memory(err);
}

static void insert(struct spool_folder *self, struct segment segment)
{
    size_t index = find(self, segment.key, segment.first);

    memmove(&self->segments[index + 1], &self->segments[index],
            (self->count++ - index) * sizeof segment);
    self->segments[index] = segment;
    self->bytes += segment.bytes;
}

static bool erase(struct spool_folder *self, struct segment *segment, struct error *err)
{
    if (!disk_remove(path_of(self, segment), err))
        return false;
    self->bytes -= segment->bytes;
    self->count--;
    memmove(segment, segment + 1,
            (size_t)(self->segments + self->count - segment) * sizeof *segment);
    return true;
}

/* --- Opening --------------------------------------------------------------------------------- */

static bool read_header(const char *path, struct segment *segment, struct error *err)
{
    char start[SPOOL_HEADER_BYTES];
    size_t size = sizeof start;
    uv_stat_t status;

    if (!disk_read_start(path, start, &size, &status, err))
        return false;

    struct spool_header header = spool_parse_header(bytes_from_text((struct text){start, size}));
    segment->delivered = header.delivered;
    segment->bytes = status.st_size;
    segment->changed_s = status.st_mtim.tv_sec;
    return header.version <= SPOOL_VERSION ||
           error_set(err, "%s has format version %" PRIu32 ", and this tacho knows only %d", path,
                     header.version, SPOOL_VERSION);
}

static bool adopt(void *context, const char *name)
{
    struct spool_folder *self = context;
    struct segment segment = {0};
    struct error err;

    if (!spool_parse_name(name, &segment.key, &segment.first))
        return true;
    if ((self->has_too_many = self->count == SPOOL_MAX_FILES))
        return false;
    if (read_header(path_to(self, name), &segment, &err) && reserve(self, &err)) {
        insert(self, segment);
    } else {
        error_format(self->remark, "%s; it is left alone", err.message);
        if (self->floor <= segment.first)
            self->floor = segment.first + 1;
    }
    return true;
}

/* tacho never leaves that many, and could not tell where to go on without knowing them all. */
static bool adopt_all(struct spool_folder *self, const char *path, struct error *err)
{
    return disk_list(path, adopt, self, err) &&
           (!self->has_too_many ||
            error_set(err, "%s has more than the limit of %d files", path, SPOOL_MAX_FILES));
}

/* A file that cannot be read gives what could, and an error. */
static bool read_records(struct spool_folder *self, const struct segment *segment,
                         struct buffer *content, struct cursor *records, struct error *err)
{
    *content = (struct buffer){.limit = MAX_FILE_BYTES};

    bool is_read = file_read(path_of(self, segment), content, err);
    *records =
        (struct cursor){bytes_skip(bytes_from_text(buffer_text(content)), SPOOL_HEADER_BYTES)};
    return is_read;
}

/* A file ends where the next begins, so only the last of a key has to be read. */
static void find_end(struct spool_folder *self, struct segment *last)
{
    struct buffer content;
    struct cursor records;
    struct error ignored;
    size_t whole = 0;

    read_records(self, last, &content, &records, &ignored);
    last->end = last->first;
    for (struct spool_record record;
         spool_next_record(&records, last->end, last->first + UINT32_MAX, &record);
         whole = records.at)
        last->end = record.position + record.values;
    if (SPOOL_HEADER_BYTES + whole != last->bytes)
        error_format(self->remark, "the end of %s is damaged or cut off; all that is whole is kept",
                     path_of(self, last));
    buffer_release(&content);
}

static bool find_ends(struct spool_folder *self, struct error *err)
{
    for (size_t i = self->count; i-- > 0;) {
        struct segment *segment = &self->segments[i];
        const struct segment *next = at(self, i + 1, segment->key);

        if (next)
            segment->end = next->first;
        else
            find_end(self, segment);
        if (segment->end == segment->first && !erase(self, segment, err))
            return false;
    }
    return true;
}

static bool lock(struct spool_folder *self, struct error *err)
{
    self->lock = disk_lock(path_to(self, "lock"));
    if (self->lock == UV_EBUSY)
        return error_set(err, "%s is in use by another tacho", path_to(self, ""));
    return self->lock >= 0 ||
           error_set(err, "cannot lock %s: %s", self->path, uv_strerror(self->lock));
}

struct spool_folder *spool_folder_open(const char *path, const struct spool_rules *rules,
                                       struct error *remark, struct error *err)
{
    size_t size = strlen(path);
    struct spool_folder *self = malloc(sizeof *self + size + 1 + sizeof(struct spool_name));

    remark->message[0] = '\0';
    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct spool_folder){rules, .lock = -1, .remark = remark, .folder_size = size};
    memcpy(self->path, path, size + 1);
    if (disk_make_folder(path, err) && lock(self, err) && adopt_all(self, path, err) &&
        find_ends(self, err))
        return self;
    spool_folder_close(self);
    return NULL;
}

void spool_folder_close(struct spool_folder *folder)
{
    if (!folder)
        return;
    disk_close(folder->lock);
    free(folder->segments);
    free(folder);
}

/* --- The bound ------------------------------------------------------------------------------- */

static bool is_orphan(const struct spool_folder *self, const struct segment *segment)
{
    for (size_t i = 0; i < self->rules->key_count; i++) {
        if (self->rules->keys[i] == segment->key)
            return false;
    }
    return true;
}

static struct segment *next_to_go(const struct spool_folder *self)
{
    struct segment *choice = self->segments;
    uint64_t most = 0;

    for (size_t i = 0; i < self->count;) {
        struct segment *oldest = &self->segments[i];
        uint64_t bytes = 0;

        if (is_orphan(self, oldest))
            return oldest;
        while (at(self, i, oldest->key))
            bytes += self->segments[i++].bytes;
        if (bytes > most) {
            most = bytes;
            choice = oldest;
        }
    }
    return choice;
}

static bool make_room(struct spool_folder *self, uint64_t bytes, struct error *err)
{
    while (self->count > 0 &&
           (self->bytes + bytes > self->rules->max_bytes || self->count >= SPOOL_MAX_FILES)) {
        if (!erase(self, next_to_go(self), err))
            return false;
    }
    return true;
}

bool spool_folder_tidy(struct spool_folder *folder, int64_t time_ns, struct error *err)
{
    int64_t oldest_s = time_ns / NS_PER_SECOND - (int64_t)SPOOL_ORPHAN_DAYS * SECONDS_PER_DAY;

    for (size_t i = folder->count; i-- > 0;) {
        struct segment *segment = &folder->segments[i];

        if (segment->changed_s < oldest_s && is_orphan(folder, segment) &&
            !erase(folder, segment, err))
            return false;
    }
    return make_room(folder, 0, err);
}

/* --- Writing and reading --------------------------------------------------------------------- */

static uint64_t full_file_bytes(const struct spool_folder *self)
{
    uint64_t max = self->rules->max_bytes;

    if (max / FEWEST_FILES < USUAL_FILE_BYTES)
        return max / FEWEST_FILES;
    return max / MOST_FULL_FILES > USUAL_FILE_BYTES ? max / MOST_FULL_FILES : USUAL_FILE_BYTES;
}

static struct segment *growing(const struct spool_folder *self, uint64_t key, uint64_t end)
{
    struct segment *newest = newest_of(self, key);

    return newest && newest->can_grow && newest->end == end ? newest : NULL;
}

/* `file` is a header and records. The header is left out if they can join the newest file. */
static bool write_records(struct spool_folder *self, uint64_t key, struct spool_span span,
                          struct text file, struct error *err)
{
    if (!make_room(self, file.size, err) || !reserve(self, err))
        return false;

    struct segment *segment = growing(self, key, span.first);
    if (segment) {
        struct text records = text_skip(file, SPOOL_HEADER_BYTES);

        segment->can_grow =
            disk_write(path_of(self, segment), DISK_CHANGE, segment->bytes, records, err);
        if (!segment->can_grow)
            return false;
        segment->bytes += records.size;
        self->bytes += records.size;
    } else {
        struct segment created = {key, span.first, .bytes = file.size, .can_grow = true};

        /* Somebody may have removed the folder to get its room back. */
        if (!disk_make_folder(path_to(self, ""), err) ||
            !disk_write(path_of(self, &created), DISK_CREATE, 0, file, err))
            return false;
        insert(self, created);
        segment = newest_of(self, key);
    }
    segment->end = span.end;
    segment->changed_s = clock_utc_ns() / NS_PER_SECOND;
    if (segment->bytes >= full_file_bytes(self)) {
        segment->can_grow = false;
        disk_sync(path_of(self, segment));
    }
    return true;
}

bool spool_folder_append(struct spool_folder *folder, uint64_t key, uint64_t *end,
                         const struct batch *oldest, struct error *err)
{
    struct buffer file = {.limit = MAX_FILE_BYTES};
    bool is_written = true;

    for (const struct batch *batch = oldest; batch && is_written;) {
        const struct segment *segment = growing(folder, key, *end);
        uint64_t used = segment ? segment->bytes - SPOOL_HEADER_BYTES : 0;
        struct spool_span span = {*end, *end};

        buffer_truncate(&file, 0);
        spool_add_header(&file, 0);
        do {
            spool_add_record(
                &file, (struct spool_record){span.end, batch->values, {batch->data, batch->size}});
            span.end += batch->values;
            batch = batch->next;
        } while (batch && used + file.size < full_file_bytes(folder));
        is_written = file.failed ? error_no_memory(err)
                                 : write_records(folder, key, span, buffer_text(&file), err);
        if (is_written)
            *end = span.end;
    }
    buffer_release(&file);
    return is_written;
}

struct spool_span spool_folder_span(const struct spool_folder *folder, uint64_t key)
{
    const struct segment *oldest = oldest_of(folder, key);

    if (!oldest)
        return (struct spool_span){folder->floor, folder->floor};

    bool is_begun = oldest->delivered > oldest->first && oldest->delivered <= oldest->end;
    return (struct spool_span){is_begun ? oldest->delivered : oldest->first,
                               newest_of(folder, key)->end};
}

bool spool_folder_load(struct spool_folder *folder, uint64_t key, uint64_t *position,
                       struct backlog *batches, struct error *err)
{
    const struct segment *segment = oldest_of(folder, key);

    while (segment && segment->end <= *position)
        segment = at(folder, (size_t)(segment - folder->segments) + 1, key);
    if (!segment)
        return true;

    struct buffer content;
    struct cursor records;
    bool is_read = read_records(folder, segment, &content, &records, err);
    uint64_t missing = segment->end - *position;

    for (struct spool_record record;
         spool_next_record(&records, *position, segment->end, &record);) {
        struct batch *batch = backlog_push(batches, record.batch, record.values, 0);

        *position = record.position + record.values;
        if (batch) {
            batch->spool_end = *position;
            missing -= record.values;
        }
    }
    *position = segment->end;
    buffer_release(&content);
    return missing == 0 || (is_read && error_set(err, "%s is damaged", path_of(folder, segment)));
}

bool spool_folder_release(struct spool_folder *folder, uint64_t key, uint64_t position,
                          struct error *err)
{
    struct segment *oldest;

    while ((oldest = oldest_of(folder, key)) && oldest->end <= position) {
        if (!erase(folder, oldest, err))
            return false;
    }
    if (!oldest || position <= spool_folder_span(folder, key).first)
        return true;

    struct buffer header = {.limit = 2 * (size_t)SPOOL_HEADER_BYTES};
    oldest->delivered = position;
    spool_add_header(&header, position);

    bool is_written =
        disk_write(path_of(folder, oldest), DISK_CHANGE, 0, buffer_text(&header), err);
    buffer_release(&header);
    return is_written;
}
