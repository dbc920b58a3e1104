#include "sources/linux/rig.h"

#include "model/cook.h"
#include "support/paths.h"
#include "support/scratch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct rig {
    const struct source_class *class;
    void *source;
    struct selection *selection;
    struct reading *last;
    struct reading *former;
    char folder[PATH_MAX / 4];
    char proc_root[PATH_MAX / 2];
    struct buffer answer;
};

static void copy_tree(const char *tree, const char *folder)
{
    char from[PATH_MAX];
    int status;

    snprintf(from, sizeof from, "%s/fixtures/%s/.", TESTS_FOLDER, tree);
    pid_t child = fork();
    if (child == 0) {
        execlp("cp", "cp", "-R", from, folder, (char *)NULL);
        _exit(1);
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

struct rig *rig_open(const struct source_class *class, const char *tree)
{
    struct rig *rig = malloc(sizeof *rig);
    struct source_options options = source_defaults;
    struct error err;

    assert_non_null(rig);
    *rig = (struct rig){.class = class,
                        .last = reading_new("test"),
                        .former = reading_new("test"),
                        .answer = {.limit = 1 << 20}};
    scratch_make(rig->folder, sizeof rig->folder);
    snprintf(rig->proc_root, sizeof rig->proc_root, "%s/proc", rig->folder);
    assert_int_equal(mkdir(rig->proc_root, 0700), 0);
    if (tree)
        copy_tree(tree, rig->folder);
    rig_select(rig, "\\*\\*");
    options.proc_root = rig->proc_root;
    if (class && !(rig->source = class->open(&options, &err)))
        fail_msg("%s", err.message);
    return rig;
}

void rig_remove(struct rig *rig, const char *name)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", rig->folder, name);
    scratch_remove(path);
}

void rig_close(struct rig *rig)
{
    if (rig->class)
        rig->class->close(rig->source);
    scratch_remove(rig->folder);
    reading_free(rig->last);
    reading_free(rig->former);
    selection_release(rig->selection);
    buffer_release(&rig->answer);
    free(rig);
}

void rig_select(struct rig *rig, const char *path)
{
    selection_release(rig->selection);
    rig->selection = paths_select(path);
}

const char *rig_proc_root(const struct rig *rig)
{
    return rig->proc_root;
}

void rig_write(struct rig *rig, const char *name, const char *content)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", rig->folder, name);
    scratch_write(path, text_from(content));
}

const char *rig_try_read(struct rig *rig)
{
    struct reading *reading = rig->former;
    const struct problem *problem;
    size_t position = 0;
    struct error err;

    rig->former = rig->last;
    rig->last = reading;
    reading_begin(reading, (struct question){rig->selection, ALL_INTERVALS});
    buffer_truncate(&rig->answer, 0);
    if (!rig->class->read(rig->source, reading, &err))
        buffer_add_string(&rig->answer, err.message);
    else if ((problem = reading_next_problem(reading, &position)))
        buffer_add_format(&rig->answer, "%s: %s", problem->subject, problem->cause.message);
    return buffer_string(&rig->answer);
}

void rig_read(struct rig *rig)
{
    assert_string_equal(rig_try_read(rig), "");
}

static const struct frame *find_frame(const struct reading *reading, struct text object)
{
    const struct frame *frame;
    size_t position = 0;

    while ((frame = reading_next_frame(reading, &position)) &&
           !text_is(object, frame->schema->name))
        continue;
    return frame;
}

const char *rig_instances(struct rig *rig, const char *object)
{
    const struct frame *frame = find_frame(rig->last, text_from(object));

    buffer_truncate(&rig->answer, 0);
    for (size_t row = 0; frame && row < frame->row_count; row++)
        buffer_add_format(&rig->answer, "%s%.*s", row > 0 ? " " : "",
                          TEXT_ARGS(frame_instance(frame, row).name));
    return buffer_string(&rig->answer);
}

struct place {
    const struct frame *frame;
    size_t row;
    size_t counter;
};

static struct place find_place(const struct rig *rig, const char *text)
{
    struct path path = paths_parse(text);
    const struct frame *frame = find_frame(rig->last, path.object);

    for (size_t row = 0; frame && row < frame->row_count; row++) {
        for (size_t i = 0; i < frame->schema->counter_count; i++) {
            if (text_equal(frame_instance(frame, row).name, path.instance) &&
                text_is(path.counter, frame->schema->counters[i].name))
                return (struct place){frame, row, i};
        }
    }
    fail_msg("there is no %s", text);
    abort();
}

struct instance rig_instance(struct rig *rig, const char *path)
{
    struct place place = find_place(rig, path);

    return frame_instance(place.frame, place.row);
}

struct cell rig_cell(struct rig *rig, const char *path)
{
    struct place place = find_place(rig, path);

    return frame_cells(place.frame, place.row)[place.counter];
}

uint64_t rig_raw(struct rig *rig, const char *path)
{
    struct cell cell = rig_cell(rig, path);

    if (!cell.is_present)
        fail_msg("%s is absent", path);
    return cell.value;
}

double rig_value(struct rig *rig, const char *path)
{
    struct place place = find_place(rig, path);
    const struct counter_def *counter = &place.frame->schema->counters[place.counter];
    const struct counter_type *type = counter_type_find(counter->type);
    const struct frame *former = find_frame(rig->former, text_from(place.frame->schema->name));
    uint64_t identity = frame_instance(place.frame, place.row).identity;
    struct cook cook = {0};

    for (size_t row = 0; former && row < former->row_count; row++) {
        if (frame_instance(former, row).identity == identity)
            cook_next(&cook, type, schema_frequency(counter),
                      frame_cells(former, row)[place.counter]);
    }
    return cook_next(&cook, type, schema_frequency(counter), rig_cell(rig, path));
}
