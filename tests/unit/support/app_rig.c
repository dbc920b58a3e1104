#include "support/app_rig.h"

#include "support/scratch.h"

#include <stdio.h>
#include <uv.h>

void app_rig_open(struct app_rig *rig)
{
    struct error err;

    *rig = (struct app_rig){.problems = {.limit = 1 << 20}};
    scratch_make(rig->folder, sizeof rig->folder);
    assert_int_equal(uv_os_setenv(FOLDER_VARIABLE, rig->folder), 0);
    assert_non_null(rig->reader = app_reader_new(NULL, &err));
}

static void free_frames(struct app_rig *rig)
{
    while (rig->frame_count > 0)
        frame_free(rig->frames[--rig->frame_count]);
}

void app_rig_close(struct app_rig *rig)
{
    uv_fs_t request;

    free_frames(rig);
    app_reader_free(rig->reader);
    buffer_release(&rig->problems);
    assert_int_equal(uv_fs_rmdir(NULL, &request, rig->folder, NULL), 0);
    uv_fs_req_cleanup(&request);
}

static struct frame *frame_for(void *context, const struct schema *schema)
{
    struct app_rig *rig = context;
    struct frame *frame = frame_new(schema);

    assert_true(frame && rig->frame_count < APP_RIG_MAX_OBJECTS);
    frame_reset(frame, "host", 0);
    return rig->frames[rig->frame_count++] = frame;
}

static void retire(void *context, const struct schema *schema)
{
    (void)schema;
    ((struct app_rig *)context)->retired_count++;
}

static void note_problem(void *context, const char *subject, const struct error *cause)
{
    buffer_add_format(&((struct app_rig *)context)->problems, "%s: %s\n", subject, cause->message);
}

void app_rig_read(struct app_rig *rig)
{
    struct error err;

    free_frames(rig);
    buffer_truncate(&rig->problems, 0);
    assert_true(app_reader_read(
        rig->reader, &(struct app_listener){frame_for, retire, note_problem, rig}, &err));
}

struct cell app_rig_cell(const struct app_rig *rig, const char *instance, const char *counter)
{
    const struct frame *frame = rig->frame_count > 0 ? rig->frames[0] : NULL;

    for (size_t row = 0; frame && row < frame->row_count; row++) {
        for (size_t i = 0; i < frame->schema->counter_count; i++) {
            if (text_is(frame_instance(frame, row).name, instance) &&
                text_is(text_from(frame->schema->counters[i].name), counter) &&
                frame_cells(frame, row)[i].is_present)
                return frame_cells(frame, row)[i];
        }
    }
    return (struct cell){0};
}

const char *app_rig_path(const struct app_rig *rig, const char *name)
{
    static char path[2 * FOLDER_SIZE];

    snprintf(path, sizeof path, "%s/%s", rig->folder, name);
    return path;
}
