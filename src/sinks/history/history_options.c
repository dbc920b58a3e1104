/* The key `history` of a config. */
#include "config/options.h"
#include "sinks/history/recorder.h"

#define DAY_MS (UINT64_C(24) * 60 * 60 * 1000)

enum { MIN_KEEP_MS = 1000, MIN_BYTES = 1 << 20, DEFAULT_BYTES = 1 << 30 };

static const struct option_def option_defs[] = {
    {"file", OPTION_NAME, offsetof(struct recorder_options, path)},
    {"keep", OPTION_DURATION, offsetof(struct recorder_options, keep_ms), MIN_KEEP_MS,
     3650 * DAY_MS},
    {"max", OPTION_SIZE, offsetof(struct recorder_options, max_bytes), MIN_BYTES,
     UINT64_C(1) << 40},
    {NULL},
};

bool recorder_plan_read(struct settings *settings, const struct setting *map,
                        struct sink_plan *plan)
{
    struct recorder_options *options = map ? settings_allocate(settings, sizeof *options) : NULL;
    const struct setting *file = setting_find(map, "file");

    if (!options)
        return false;
    *options = (struct recorder_options){
        .mode = RECORDER_HISTORY, .keep_ms = 7 * DAY_MS, .max_bytes = DEFAULT_BYTES};
    if (!options_read(settings, map, &(struct option_group){option_defs, options}, 1))
        return false;
    if (!options->path) {
        if (map->first)
            settings_warning(settings, map->origin,
                             "history: there is none without `file`, or --history FILE");
        return false;
    }
    options->path = settings_path(settings, file);
    *plan = recorder_plan(options);
    /* So the file stays open through a reload that changes only its limits. */
    plan->entry = file;
    return options->path != NULL;
}
