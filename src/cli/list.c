#include "base/hash.h"
#include "cli/file_flags.h"
#include "cli/pipeline.h"

enum { MAX_LINE_BYTES = 256 << 10, COMMENT_COLUMNS = 96 };

struct listing {
    bool describes;
    struct map listed; /* a file has the same paths again and again */
    struct map described;
    uint64_t changes; /* the tracker's, at the last look */
    struct buffer line;
    bool is_incomplete;
};

static const struct flag describe_flag = {"--describe", 0, NULL,
                                          "add each counter's unit, type and help, as comments"};

/* False if the key is there already. */
static bool note(struct listing *listing, struct map *map, uint64_t key)
{
    if (map_get(map, key, NULL))
        return false;
    listing->is_incomplete |= !map_put(map, key, 0);
    return true;
}

static void add_comment(struct buffer *out, struct text text)
{
    size_t columns = 0;
    struct text word;

    while (text_next_word(&text, &word)) {
        if (columns > 0 && columns + word.size >= COMMENT_COLUMNS) {
            buffer_add_byte(out, '\n');
            columns = 0;
        }
        buffer_add_string(out, columns == 0 ? "# " : " ");
        buffer_add_printable(out, word, '?');
        columns += word.size + 1;
    }
    if (columns > 0)
        buffer_add_byte(out, '\n');
}

/* An object and a counter are each described where they first occur. */
static void describe(struct listing *listing, const struct series *series)
{
    const struct counter_def *counter = series->counter;
    const char *unit = schema_unit_name(counter);
    struct buffer *out = &listing->line;

    if (note(listing, &listing->described, hash_text(text_from(series->schema->name)))) {
        buffer_add_string(out, listing->described.count > 1 ? "\n## " : "## ");
        buffer_add_printable(out, text_from(series->schema->name), '?');
        buffer_add_byte(out, '\n');
        add_comment(out, text_from(series->schema->help));
    }
    if (note(listing, &listing->described, (uintptr_t)counter)) {
        buffer_add_byte(out, '\n');
        add_comment(out, text_from(counter->help));
        buffer_add_format(out, "# (%s%s%s)\n", unit, unit[0] ? ", " : "",
                          counter_type_find(counter->type)->name);
    }
}

static void list_series(struct listing *listing, const struct series *series)
{
    struct path path = series_path(series);
    uint64_t key = hash_pair(hash_pair(hash_text(path.object), hash_text(path.instance)),
                             hash_text(path.counter));

    if (!note(listing, &listing->listed, key))
        return;
    buffer_truncate(&listing->line, 0);
    if (listing->describes)
        describe(listing, series);
    path.host = (struct text){0};
    path_add(&listing->line, path, '*');
    listing->is_incomplete |= listing->line.failed;
    puts(buffer_string(&listing->line));
}

static void list_round(void *context, const struct survey *survey, const struct round *round)
{
    struct listing *listing = context;
    uint64_t changes = tracker_counts(survey->tracker).changes;

    for (size_t i = 0; changes != listing->changes && i < round->sample_count; i++)
        list_series(listing, round->samples[i].series);
    listing->changes = changes;
}

static enum outcome list(const struct arguments *arguments, struct logbook *logbook)
{
    struct listing listing = {.describes = arguments_find(arguments, &describe_flag) != NULL,
                              .line = {.limit = MAX_LINE_BYTES}};
    const struct task task = {
        .needs_match = true, .reports_misses = true, .inspect = list_round, .context = &listing};
    struct plan_request request = pipeline_request(arguments);

    request.default_set = NULL;
    enum outcome outcome = pipeline_load_and_run(arguments, &request, task, logbook);
    if (listing.is_incomplete)
        outcome = command_fail(&logbook->log, "out of memory");
    map_release(&listing.listed);
    map_release(&listing.described);
    buffer_release(&listing.line);
    return outcome;
}

static const struct flag *const flags[] = {
    &counter_flag, &set_flag,  &exclude_flag,   &config_flag,   &describe_flag,  &from_flag,
    FILE_FLAGS,    &host_flag, &proc_root_flag, &provider_flag, &log_level_flag, NULL,
};

const struct command list_command = {
    .name = "list",
    .operands = "[PATH...]",
    .operand_flag = &counter_flag,
    .summary = "what can be read, one path a line",
    .description =
        "Prints every series that the paths match, or all that there are. The output is a\n"
        "valid .counters file.\n",
    .examples = "tacho list\n"
                "tacho list \"\\Memory\\*\" --describe\n"
                "tacho list \"\\Process(*)\\Working Set\" > processes.counters\n",
    .flags = flags,
    .run = list,
};
