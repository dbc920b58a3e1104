#include "sources/apps/app_reader.h"

#include "base/hash.h"
#include "base/keyed_list.h"
#include "publication.h"
#include "sources/apps/app_object.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OWNER_BYTES = 256, MAX_SUBJECT_BYTES = FOLDER_SIZE + MAX_OWNER_BYTES };

struct account {
    char name[MAX_OWNER_BYTES];
    size_t segment_count;
    size_t series_count;
    struct allowance allowance;
    /* Of this read. */
    size_t checked_count;
    bool is_told; /* of its limit of instances */
};

/* A live file. One that was refused is kept too, so that its table is not read again and again. */
struct segment {
    struct account *account;
    struct segment_header header; /* as it was, true or not */
    uint64_t size;
    uint64_t seen_in;
    size_t series_count; /* those that it has, or is waiting to have room for */
    struct copy *copy;   /* these two are NULL if it was refused */
    struct member *member;
    struct error refusal;
};

struct app_reader {
    char folder[FOLDER_SIZE];
    struct keyed_list accounts, segments;
    struct keyed_list objects; /* of pointers to them */
    struct shards scratch;
    uint64_t read_count;
    const struct app_listener *listener; /* during a read */
};

/* --- Admitting a segment -------------------------------------------------------------------- */

static struct account *account_of(struct app_reader *self, const struct app_file *file,
                                  struct error *err)
{
    struct account *account = keyed_list_find(&self->accounts, file->owner);
    struct buffer name = {.limit = MAX_SUBJECT_BYTES};

    if (account)
        return account;
    if (self->accounts.count == APP_MAX_ACCOUNTS) {
        error_format(err, "more than the limit of %d accounts have segments", APP_MAX_ACCOUNTS);
        return NULL;
    }
    if (!(account = keyed_list_add(&self->accounts, file->owner, sizeof *account))) {
        error_no_memory(err);
        return NULL;
    }
    *account = (struct account){.allowance = {APP_MAX_COUNTERS, APP_MAX_SCHEMAS}};
    if (!self->listener->is_anonymous)
        app_file_add_owner(file, &name);
    snprintf(account->name, sizeof account->name, "%s", buffer_string(&name));
    buffer_release(&name);
    return account;
}

static size_t count_series(const struct declaration *declaration)
{
    size_t count = 0;

    for (size_t i = 0; i < declaration->count; i++) {
        for (const char *const *end = tacho_kind_suffixes(declaration->counters[i].kind); *end;
             end++)
            count++;
    }
    return count;
}

static bool has_room(const struct segment *segment)
{
    return segment->account->series_count + segment->series_count <= APP_MAX_SERIES;
}

static bool keep_object(struct app_reader *self, uint64_t key, struct app_object *object,
                        struct error *err)
{
    struct app_object **kept = keyed_list_add(&self->objects, key, sizeof(struct app_object *));

    if (!kept)
        return error_no_memory(err);
    *kept = object;
    return true;
}

static struct app_object *object_at(const struct app_reader *self, size_t position)
{
    return *(struct app_object **)keyed_list_at(&self->objects, position);
}

/* An object is kept only if someone has paid for it. */
static bool join(struct app_reader *self, struct segment *segment, struct error *err)
{
    const char *name = segment->copy->declaration.object;
    uint64_t key = hash_text_lower(text_from(name));
    struct app_object **known = keyed_list_find(&self->objects, key);
    struct app_object *object = known ? *known : app_object_new(name);
    struct account *account = segment->account;

    if (!object)
        return error_no_memory(err);
    segment->member =
        app_object_join(object, segment->copy, account->name, &account->allowance, err);
    if (segment->member && (known || keep_object(self, key, object, err)))
        return true;
    app_object_leave(segment->member);
    segment->member = NULL;
    if (!known)
        app_object_free(object);
    return false;
}

static void dismiss(struct segment *segment)
{
    if (segment->member)
        segment->account->series_count -= segment->series_count;
    app_object_leave(segment->member);
    copy_free(segment->copy);
    segment->member = NULL;
    segment->copy = NULL;
    segment->series_count = 0;
}

static void admit(struct app_reader *self, struct segment *segment, const struct app_file *file)
{
    dismiss(segment);
    if (segment->header.counter_count <= SEGMENT_MAX_COUNTERS)
        segment->account->checked_count += segment->header.counter_count;
    if (!(segment->copy = copy_new(file, &segment->header, &segment->refusal)))
        return;

    size_t series_count = segment->series_count = count_series(&segment->copy->declaration);
    if (!has_room(segment)) {
        error_format(&segment->refusal, "%s has the limit of %d series", segment->account->name,
                     APP_MAX_SERIES);
        dismiss(segment);
        segment->series_count = series_count;
    } else if (join(self, segment, &segment->refusal)) {
        segment->account->series_count += series_count;
        if (self->listener->newcomer)
            self->listener->newcomer(self->listener->context, &segment->copy->declaration,
                                     segment->account->name);
    } else {
        dismiss(segment);
    }
}

/* --- A read --------------------------------------------------------------------------------- */

static void report(const struct app_reader *self, const char *kind, const char *name,
                   const struct error *cause)
{
    char subject[MAX_SUBJECT_BYTES];

    snprintf(subject, sizeof subject, "%s %s", kind, name);
    if (self->listener->problem)
        self->listener->problem(self->listener->context, subject, cause);
}

static void report_file(void *context, const char *name, const struct error *cause)
{
    report(context, "segment", name, cause);
}

/* NULL, with the problem reported, past the limit. */
static struct segment *add_segment(struct app_reader *self, const struct app_file *file,
                                   struct account *account)
{
    struct error cause;

    if (account->segment_count == APP_MAX_INSTANCES) {
        error_format(&cause, "more than the limit of %d instances", APP_MAX_INSTANCES);
        if (!account->is_told)
            report(self, "applications of", account->name, &cause);
        account->is_told = true;
        return NULL;
    }

    struct segment *segment = keyed_list_add(&self->segments, file->id, sizeof *segment);
    if (!segment) {
        error_no_memory(&cause);
        report_file(self, file->name, &cause);
        return NULL;
    }
    segment->account = account;
    account->segment_count++;
    return segment;
}

static bool take_file(struct app_reader *self, const struct app_file *file, struct error *err)
{
    struct segment *segment = keyed_list_find(&self->segments, file->id);
    struct account *account = account_of(self, file, err);
    struct segment_header header;

    if (!account)
        return false;
    /* Another account has taken over the name. The next read finds that as a new one. */
    if (segment && segment->account != account)
        return true;
    if (!app_file_read(file, 0, &header, sizeof header, err))
        return false;
    /* Its writer has not finished it. */
    if (memcmp(header.magic, (char[sizeof header.magic]){0}, sizeof header.magic) == 0)
        return true;
    if (!segment && !(segment = add_segment(self, file, account)))
        return true;

    bool is_waiting = !segment->member && segment->series_count > 0;
    if (memcmp(&header, &segment->header, sizeof header) != 0 || file->size != segment->size ||
        (is_waiting && has_room(segment))) {
        /* A table takes time to check, and its owner can bring new ones without end. */
        if (account->checked_count >= APP_MAX_CHECKED)
            return true;
        segment->header = header;
        segment->size = file->size;
        admit(self, segment, file);
    }
    if (segment->member && !copy_refresh(segment->copy, file, &self->scratch, err))
        return false;
    segment->seen_in = self->read_count;
    return segment->member || error_set(err, "%s", segment->refusal.message);
}

static void on_live(void *context, const struct app_file *file)
{
    struct error cause;

    if (!take_file(context, file, &cause))
        report_file(context, file->name, &cause);
}

static bool was_seen(void *context, void *item)
{
    const struct app_reader *self = context;
    struct segment *segment = item;

    if (segment->seen_in == self->read_count)
        return true;
    dismiss(segment);
    segment->account->segment_count--;
    return false;
}

bool app_reader_read(struct app_reader *reader, const struct app_listener *listener,
                     struct error *err)
{
    uint64_t began_ns = tacho_now();

    reader->read_count++;
    reader->listener = listener;
    for (size_t i = 0; i < reader->accounts.count; i++) {
        struct account *account = keyed_list_at(&reader->accounts, i);

        account->checked_count = 0;
        account->is_told = false;
    }
    if (!folder_walk(reader->folder, &(struct folder_visitor){on_live, report_file, reader}, err))
        return false;
    keyed_list_sweep(&reader->segments, was_seen, reader);
    for (size_t i = 0; i < reader->objects.count; i++)
        app_object_show(object_at(reader, i), listener, began_ns);
    return true;
}

static bool choose_folder(char chosen[FOLDER_SIZE], const char *folder, struct error *err)
{
    struct reason reason;

    if (!folder)
        return tacho_folder_find(chosen, &reason) || error_set(err, "%s", reason.text);
    return snprintf(chosen, FOLDER_SIZE, "%s", folder) < FOLDER_SIZE ||
           error_set(err, "the folder's name is longer than %d bytes", FOLDER_SIZE - 1);
}

struct app_reader *app_reader_new(const char *folder, struct error *err)
{
    struct app_reader *reader = calloc(1, sizeof *reader);

    if (reader ? choose_folder(reader->folder, folder, err) : error_no_memory(err))
        return reader;
    free(reader);
    return NULL;
}

void app_reader_free(struct app_reader *reader)
{
    if (!reader)
        return;
    reader->read_count++;
    keyed_list_sweep(&reader->segments, was_seen, reader);
    for (size_t i = 0; i < reader->objects.count; i++)
        app_object_free(object_at(reader, i));
    keyed_list_release(&reader->segments);
    keyed_list_release(&reader->objects);
    keyed_list_release(&reader->accounts);
    free(reader->scratch.words);
    free(reader);
}
