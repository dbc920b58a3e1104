#include "web/archive_file.h"

#include "agent/playback.h"
#include "base/damage.h"
#include "history/history.h"
#include "os/file.h"
#include "os/scratch.h"
#include "sinks/history/recorder.h"

static bool is_standard_input(const char *path)
{
    return text_is(text_from(path), "-");
}

static enum outcome convert(struct archive_file *file, const char *path, const struct plan *plan,
                            const struct replay_options *options)
{
    struct log *log = &file->transcript.log;
    struct error err;

    if (!(file->scratch = scratch_open("converted.tacho", &err))) {
        log_say(log, LOG_LEVEL_ERROR, "%s", err.message);
        return OUTCOME_FAILED;
    }

    const struct recorder_options recording = {scratch_file(file->scratch), RECORDER_CONVERT};
    const struct sink_plan recorder = recorder_plan(&recording);
    struct file_summary summary = {0};
    struct task task = {.printer = &recorder,
                        .reports_misses = true,
                        .file = *options,
                        .output_path = recording.path,
                        .is_output_hidden = true,
                        .summary = &summary};

    task.file.log = log;

    enum outcome outcome = playback_run(path, plan, &task, log);
    file->archive.recording = recording.path;
    /* Each query reads a trace again, which a pipe does not allow. */
    if (summary.holds_events && !is_standard_input(path) && file_is_plain(path)) {
        file->archive.trace = path;
        file->archive.trace_has_tcp = summary.holds_tcp;
    }
    return outcome;
}

static void note_damage(void *damage, const struct error *cause)
{
    damage_note(damage, "the recording", cause->message);
}

/* Only its head is looked at: damage further in shows when that part is asked for. */
static enum outcome use_as_it_is(struct archive_file *file, const char *path)
{
    struct damage damage = {&file->transcript.log};
    struct error err;
    struct history *history = history_open(path, &err);

    if (!history) {
        log_say(damage.log, LOG_LEVEL_ERROR, "%s", err.message);
        return OUTCOME_FAILED;
    }
    history_on_damage(history, note_damage, &damage);
    history_close(history);
    file->archive.recording = path;
    return damage.count > 0 ? OUTCOME_DAMAGED : OUTCOME_FINE;
}

const char *archive_file_title(const char *path)
{
    const char *title = is_standard_input(path) ? "standard input" : path;

    for (const char *next = path; *next; next++)
        title = file_is_separator(*next) ? next + 1 : title;
    return title;
}

enum outcome archive_file_open(struct archive_file *file, const char *path, const struct plan *plan,
                               const struct replay_options *options, bool is_part, struct log *log)
{
    file->archive = (struct archive){.file = options};
    file->title = archive_file_title(path);
    transcript_start(&file->transcript, &file->warnings, log);
    return !is_part && replay_is_recording(path) ? use_as_it_is(file, path)
                                                 : convert(file, path, plan, options);
}

void archive_file_close(struct archive_file *file)
{
    scratch_close(file->scratch);
    buffer_release(&file->warnings);
    *file = (struct archive_file){0};
}
