/* What `tacho doctor` looks at on Linux. */
#include "sources/apps/apps.h"
#include "sources/diagnosis.h"
#include "sources/dotnet/live.h"
#include "sources/events/linux/live_tcp.h"
#include "sources/linux/mount_survey.h"
#include "sources/linux/sources.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <uv.h>

/* 0, or the errno of trying. Some of the kernel's files open, and then refuse to be read. */
static int try_file(const struct source_options *options, const char *name)
{
    char path[PATH_MAX];
    char byte;

    snprintf(path, sizeof path, "%s/%s", options->proc_root, name);

    int file = open(path, O_RDONLY | O_CLOEXEC);
    int code = file < 0 || read(file, &byte, 1) < 0 ? errno : 0;
    if (file >= 0)
        close(file);
    return code;
}

/* As one word of a shell's, whatever it holds. */
static const char *quote(struct buffer *word, struct text text)
{
    buffer_add_byte(word, '\'');
    for (size_t i = 0; i < text.size; i++)
        buffer_add(word,
                   text.data[i] == '\'' ? TEXT_OF("'\\''") : text_head(text_skip(text, i), 1));
    buffer_add_byte(word, '\'');
    return buffer_string(word);
}

/* Process 1 stands for those of other users: it is always there, and is root's. */
static void check_processes(const struct source_options *options, const char *quoted_root,
                            struct findings *findings)
{
    if (try_file(options, "1/stat") != 0)
        finding_set_repair(findings_add(findings, VERDICT_LIMITED, "processes",
                                        "other users' are hidden, as by the mount option hidepid"),
                           "sudo mount -o remount,hidepid=0 %s", quoted_root);
    else
        findings_add(findings, VERDICT_OK, "processes", "other users' can be seen");

    int code = try_file(options, "1/io");
    if (code != EACCES && code != EPERM)
        return;
    /* Not with setcap on the program: any user could then read any file through it. */
    finding_set_repair(findings_add(findings, VERDICT_LIMITED, "process I/O",
                                    "the IO counters of other users' processes cannot be read"),
                       "run as root, or as a service with "
                       "AmbientCapabilities=CAP_SYS_PTRACE CAP_DAC_READ_SEARCH");
}

static void check_proc(const struct source_options *options, struct findings *findings)
{
    struct buffer root = {.limit = PATH_MAX};
    int code = try_file(options, "stat");
    struct error err;

    quote(&root, text_from(options->proc_root));
    if (code != 0) {
        error_format_errno(&err, code, "cannot read %s/stat", options->proc_root);
        finding_set_repair(findings_add(findings, VERDICT_BROKEN, "procfs", "%s", err.message),
                           "sudo mount -t proc proc %s", buffer_string(&root));
    } else {
        findings_add(findings, VERDICT_OK, "procfs", "at %s", options->proc_root);
        check_processes(options, buffer_string(&root), findings);
    }
    if (code == 0 && try_file(options, "pressure/cpu") != 0)
        finding_set_repair(findings_add(findings, VERDICT_LIMITED, "object Pressure",
                                        "this kernel keeps no pressure stall information"),
                           "add psi=1 to the kernel's command line (Linux 4.20 or later)");
    buffer_release(&root);
}

static bool has_silent_mount(const struct reading *reading)
{
    size_t position = 0;
    const struct frame *frame = reading_next_frame(reading, &position);

    for (size_t counter = 0; frame && counter < frame->schema->counter_count; counter++) {
        if (!text_is(text_from(frame->schema->counters[counter].name), "Free Megabytes"))
            continue;
        for (size_t row = 0; row < frame->row_count; row++) {
            if (!frame_cells(frame, row)[counter].is_present)
                return true;
        }
    }
    return false;
}

static void add_dead_mounts(const struct reading *reading, struct findings *findings)
{
    const struct problem *problem;

    for (size_t position = 0; (problem = reading_next_problem(reading, &position));) {
        struct text point = text_from(problem->subject);
        struct buffer word = {.limit = PATH_MAX};

        if (text_strip_prefix(&point, "LogicalDisk(") && text_strip_suffix(&point, ")"))
            finding_set_repair(findings_add(findings, VERDICT_BROKEN, problem->subject, "%s",
                                            problem->cause.message),
                               "sudo umount --force --lazy %s", quote(&word, point));
        buffer_release(&word);
    }
    if (findings->count == 0)
        findings_add(findings, VERDICT_OK, "mounts", "all of them answer");
}

/* If the source as a whole fails, its own check says so. */
static void check_mounts(const struct source_options *options, struct findings *findings)
{
    static const char *const paths[] = {"\\LogicalDisk(*)\\Free Megabytes", NULL};
    struct trial trial;
    struct error err;
    bool is_read = trial_open(&trial, &logical_disk_source, options, paths, &err);

    if (is_read && has_silent_mount(trial.reading)) {
        uv_sleep(MOUNT_SURVEY_SILENCE_MS);
        is_read = trial_read_again(&trial, &err);
    }
    if (is_read)
        add_dead_mounts(trial.reading, findings);
    trial_close(&trial);
}

const struct check system_checks[] = {
    {"procfs", check_proc},       {"mounts", check_mounts}, {"live tcp", live_tcp_check},
    {"applications", apps_check}, {".NET", dotnet_check},   {NULL},
};
