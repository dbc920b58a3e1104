/* A folder of segments of a test's own, and a reader of it. One at a time. */
#pragma once
#include "publication.h"
#include "sources/apps/app_reader.h"

enum { APP_RIG_MAX_OBJECTS = 300 };

struct app_rig {
    char folder[FOLDER_SIZE];
    struct app_reader *reader;
    struct frame *frames[APP_RIG_MAX_OBJECTS]; /* of the last read */
    size_t frame_count;
    size_t retired_count;
    struct buffer problems; /* of the last read, a line each */
};

/* Also points TACHO_APP_DIR at the folder. */
void app_rig_open(struct app_rig *rig);
/* The folder must be empty by now. */
void app_rig_close(struct app_rig *rig);
void app_rig_read(struct app_rig *rig);

/* Of the last read's first object. Absent if it has no such instance or counter. */
struct cell app_rig_cell(const struct app_rig *rig, const char *instance, const char *counter);
/* The path of a file in the folder, valid until the next call. */
const char *app_rig_path(const struct app_rig *rig, const char *name);
