/* Any file that tacho reads, as an archive. A recording is used as it is; another kind, or a part
 * of a recording, is first converted to a temporary one. */
#pragma once
#include "agent/task.h"
#include "web/archive.h"
#include "web/transcript.h"

/* Start one as `{0}`. */
struct archive_file {
    struct archive archive;
    const char *title;            /* the file's base name */
    struct buffer warnings;       /* what was logged of damage and guesses, each ended by \n */
    struct transcript transcript; /* its log adds to those */

    /* Private. */
    struct scratch *scratch;
};

const char *archive_file_title(const char *path);

/* Blocks, shows its progress, and logs whatever fails. The path and the options must outlive it.
 * `is_part` says that the plan's paths, or the options, leave out or change something of a
 * recording. It can be used if the outcome is fine or damaged, and no stop was requested meanwhile.
 * Close it either way. */
enum outcome archive_file_open(struct archive_file *file, const char *path, const struct plan *plan,
                               const struct replay_options *options, bool is_part, struct log *log);
/* Removes what is temporary. */
void archive_file_close(struct archive_file *file);
