/* The folder in which segments live. Each system has its own way to tell the live ones. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

/* A live segment's file, while it is being visited. */
struct app_file {
    const char *name;
    uint64_t id;    /* from the name */
    uint64_t owner; /* the same for the same account */
    uint64_t size;
    intptr_t handle;
    bool shows_holes; /* the system knows which of its pages were ever written */
};

struct folder_visitor {
    void (*live)(void *context, const struct app_file *file);
    /* For what has a segment's name and cannot be opened as one. */
    void (*unusable)(void *context, const char *name, const struct error *cause);
    void *context;
};

/* Removes leftovers where it may, and follows no link. A missing folder is an empty one. */
bool folder_walk(const char *folder, const struct folder_visitor *visitor, struct error *err);

/* The system makes the copy, so a file that shrinks is an error, and no fault. */
bool app_file_read(const struct app_file *file, size_t at, void *bytes, size_t size,
                   struct error *err);
/* Where the first written stretch from `at` on ends: `at` itself if the rest is still all zeros,
 * and the file's size if there is no telling. */
uint64_t app_file_written_end(const struct app_file *file, uint64_t at);
/* The account's name, or else its number. It can wait for the network. */
void app_file_add_owner(const struct app_file *file, struct buffer *name);
