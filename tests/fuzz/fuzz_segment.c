/* Each part is what an application's segment holds at one read. */
#include "play.h"
#include "segment.h"
#include "sources/apps/app_reader.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_READS = 4, SEGMENTS = 2 };

static struct frame *frame_for(void *context, const struct schema *schema)
{
    return reading_frame(context, schema);
}

static void retire(void *context, const struct schema *schema)
{
    reading_retire(context, schema);
}

/* The lock, which says that it is live, lasts until the descriptor is closed. */
static int publish(const char *name, uint64_t id, struct bytes content)
{
    struct flock lock = {F_WRLCK, SEEK_SET, SEGMENT_LOCK_AT, 1};
    int file = open(fuzz_write(name, content), O_RDWR | O_CLOEXEC);

    FUZZ_CHECK(fcntl(file, F_OFD_SETLK, &lock) == 0);
    FUZZ_CHECK(pwrite(file, &id, sizeof id, offsetof(struct segment_header, id)) == sizeof id);
    return file;
}

void fuzz_one(struct bytes input)
{
    struct error err;
    struct app_reader *reader = app_reader_new(fuzz_path(""), &err);
    struct play play = play_open();
    const struct app_listener listener = {frame_for, retire, NULL, play.reading,
                                          .is_anonymous = true};
    char names[SEGMENTS][SEGMENT_NAME_SIZE];
    int files[SEGMENTS];
    size_t count = 0;

    for (struct bytes part; count < MAX_READS && fuzz_next_part(&input, &part); count++) {
        size_t i = count % SEGMENTS;

        if (count >= SEGMENTS)
            close(files[i]);
        tacho_segment_name(i + 1, names[i]);
        files[i] = publish(names[i], i + 1, part);
        play_begin(&play);
        FUZZ_CHECK(app_reader_read(reader, &listener, &err));
        play_end(&play);
    }
    for (size_t i = 0; i < SEGMENTS && i < count; i++) {
        remove(fuzz_path(names[i]));
        close(files[i]);
    }
    play_close(&play);
    app_reader_free(reader);
}
