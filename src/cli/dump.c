#include "base/calendar.h"
#include "base/damage.h"
#include "base/number.h"
#include "cli/arguments.h"
#include "cli/dump_tree.h"
#include "config/collect.h"
#include "os/clock.h"
#include "os/signals.h"
#include "sources/logs/block_file.h"
#include "sources/logs/capture_writer.h"
#include "sources/registry.h"

#include <stdio.h>

enum {
    MAX_QUERY_BYTES = 16 << 10,
    DEFAULT_INTERVAL_MS = 1000,
    DEFAULT_SAVED_ROUNDS = 3,
    NAP_MS = 50,
};

static const struct flag save_flag = {"--save", 0, "FILE",
                                      "write a capture, not the tree; - is standard output",
                                      .option = {.kind = OPTION_NAME}};
static const struct flag overwrite_flag = {"--force", 0, NULL, "let --save overwrite a file"};
static const struct flag pause_flag = {"--interval", 'i', "TIME", "between live rounds; default 1s",
                                       .option = {.kind = OPTION_DURATION,
                                                  .min = COLLECT_MIN_INTERVAL_MS,
                                                  .max = COLLECT_MAX_INTERVAL_MS}};

struct dump {
    const struct arguments *arguments;
    struct log *log;
    struct buffer query;
    struct map filter; /* the objects to print, by index; empty for all */
    struct dump_tree tree;
    struct capture_writer *writer; /* NULL to print the tree */
    uint64_t rounds;
    uint64_t object_count;
    struct damage damage;
};

/* --- The query ------------------------------------------------------------------------------ */

static bool add_to_query(struct dump *self, struct text word, struct error *err)
{
    static const char *const groups[] = {"Global", "Costly"};
    bool is_first = self->query.size == 0;
    uint64_t index;

    for (size_t i = 0; is_first && i < COUNT_OF(groups); i++) {
        if (text_alike(word, text_from(groups[i]))) {
            buffer_add_string(&self->query, groups[i]);
            return true;
        }
    }
    if (!text_to_u64(word, &index) || index > UINT32_MAX || (!is_first && self->filter.count == 0))
        return error_set(err, "unexpected '%.*s': a query is Global, Costly or objects' indexes",
                         TEXT_ARGS(word));
    buffer_add_string(&self->query, is_first ? "" : " ");
    number_add_u64(&self->query, index);
    return map_put(&self->filter, index, 0) || error_no_memory(err);
}

static bool check_arguments(struct dump *self, struct error *err)
{
    const struct arguments *arguments = self->arguments;

    for (size_t i = 0; i < arguments->operand_count; i++) {
        struct text rest = text_from(arguments->operands[i]);
        struct text word;

        while (text_next_word(&rest, &word)) {
            if (!add_to_query(self, word, err))
                return false;
        }
    }
    if (self->query.size == 0)
        buffer_add_string(&self->query, "Global");
    if (self->query.failed)
        return error_set(err, "the query is longer than the limit of %d bytes", MAX_QUERY_BYTES);
    if (!arguments_find(arguments, &from_flag))
        map_clear(&self->filter); /* what Windows gives unasked is worth seeing */
    else if (self->filter.count > 0 && arguments_find(arguments, &save_flag))
        return error_set(err, "a file's blocks are saved whole, so there can be no query");
    return true;
}

/* --- Blocks, from wherever ------------------------------------------------------------------ */

/* Also for a capture, so that whoever saves one learns whether it holds the fault. */
static void walk_block(struct dump *self, struct perf_block block)
{
    struct perf_object object;
    struct error cause;
    enum perf_step step;

    if (!self->writer)
        dump_tree_block(&self->tree, &block);
    while ((step = perf_block_next(&block, &object, &cause)) != PERF_STEP_END) {
        if (step == PERF_STEP_DAMAGED) {
            error_prefix(&cause, "damaged");
            damage_note(&self->damage,
                        perf_names_subject(self->tree.names, object.name_index).string,
                        cause.message);
        } else if (self->filter.count == 0 || map_get(&self->filter, object.name_index, NULL)) {
            self->object_count++;
            if (!self->writer)
                dump_tree_object(&self->tree, object);
        }
    }
}

static bool end_round(struct dump *self, int64_t time_ns, struct error *err)
{
    self->rounds++;
    fflush(stdout);
    return !self->writer || capture_writer_end_round(self->writer, time_ns, err);
}

/* 0 rounds means no end. */
static bool goes_on(const struct dump *self, uint64_t max_rounds)
{
    return (max_rounds == 0 || self->rounds < max_rounds) && !signals_stop_is_requested() &&
           !ferror(stdout);
}

static bool open_writer(struct dump *self, const struct input *input, struct error *err)
{
    const char *path = arguments_text(self->arguments, &save_flag);

    if (!path)
        return true;
    if (input && input_is_file(input, path))
        return error_set(err, "cannot save to %s: it is the file that is being read", path);
    self->writer = capture_writer_open(path, arguments_find(self->arguments, &overwrite_flag), err);
    return self->writer != NULL;
}

/* --- A file --------------------------------------------------------------------------------- */

static bool read_parts(struct dump *self, struct block_file *file, const char *name,
                       struct error *err)
{
    uint64_t max_rounds = arguments_number(self->arguments, &samples_flag);
    int64_t time_ns = 0;
    bool is_fine = true;

    self->tree.names = block_file_names(file);
    while (is_fine && goes_on(self, max_rounds)) {
        struct block_part part;

        switch (block_file_next(file, &part, err)) {
        case BLOCK_STEP_TABLE:
            is_fine = !self->writer ||
                      capture_writer_add_table(self->writer, part.table, part.bytes, err);
            break;
        case BLOCK_STEP_BLOCK:
            time_ns = part.block.time_ns;
            walk_block(self, part.block);
            is_fine = !self->writer || capture_writer_add_block(self->writer, part.bytes, err);
            break;
        case BLOCK_STEP_ROUND_END:
            is_fine = end_round(self, time_ns, err);
            break;
        case BLOCK_STEP_DAMAGED:
            damage_note(&self->damage, name, err->message);
            break;
        case BLOCK_STEP_END:
            return true;
        }
    }
    return is_fine;
}

static bool dump_file(struct dump *self, const char *path, struct error *err)
{
    struct input *input = input_open(path, err);
    struct block_file *file = NULL;

    if (input && block_file_is_at(input))
        file = block_file_open(input, err);
    else if (input)
        input_refuse(input, BLOCK_FILE_KINDS, err);

    bool is_fine = file && open_writer(self, input, err) &&
                   read_parts(self, file, input_name(input), err) && input_check(input, err);
    block_file_close(file);
    input_close(input);
    return is_fine;
}

/* --- This machine --------------------------------------------------------------------------- */

/* A machine whose tables are broken is just the one to dump. */
static bool read_tables(struct dump *self, struct registry *registry, struct perf_names *names,
                        struct error *err)
{
    struct buffer pairs = {.limit = PERF_TABLE_MAX_SIZE};
    bool is_fine = true;

    for (enum perf_table table = 0; is_fine && table < PERF_TABLE_COUNT; table++) {
        buffer_truncate(&pairs, 0);
        if (!registry_read_table(registry, table, &pairs, err)) {
            log_say(self->log, LOG_LEVEL_WARNING, "%s", err->message);
            continue;
        }

        struct bytes bytes = bytes_from_text(buffer_text(&pairs));
        if (!perf_names_load(names, table, bytes, err))
            damage_note(&self->damage, "a name table", err->message);
        is_fine = !self->writer || capture_writer_add_table(self->writer, table, bytes, err);
    }
    buffer_release(&pairs);
    return is_fine;
}

static bool read_round(struct dump *self, struct registry *registry, struct error *err)
{
    int64_t time_ns = clock_utc_ns();
    struct perf_block block;
    struct bytes bytes;

    if (!registry_query(registry, buffer_string(&self->query), &bytes, err))
        return false;
    if (perf_block_open(&block, bytes, err)) {
        block.time_ns = time_ns;
        walk_block(self, block);
    } else {
        damage_note(&self->damage, "the registry's block", err->message);
    }
    return (!self->writer || capture_writer_add_block(self->writer, bytes, err)) &&
           end_round(self, time_ns, err);
}

static bool read_rounds(struct dump *self, struct registry *registry, struct error *err)
{
    uint64_t max_rounds = arguments_number(self->arguments, &samples_flag);
    uint64_t interval_ms = arguments_number(self->arguments, &pause_flag);
    uint64_t due_ms = 0;

    if (max_rounds == 0)
        max_rounds = self->writer ? DEFAULT_SAVED_ROUNDS : 1;
    while (goes_on(self, max_rounds)) {
        uint64_t now_ms = clock_monotonic_ns() / NS_PER_MS;

        if (now_ms < due_ms) {
            uv_sleep(due_ms - now_ms < NAP_MS ? (unsigned)(due_ms - now_ms) : NAP_MS);
            continue;
        }
        due_ms = now_ms + (interval_ms > 0 ? interval_ms : DEFAULT_INTERVAL_MS);
        if (!read_round(self, registry, err))
            return false;
    }
    return true;
}

static bool dump_live(struct dump *self, struct error *err)
{
    struct registry *registry = registry_open(err);
    struct perf_names names = {0};

    if (!registry)
        return error_wrap(err, "dump needs Windows' registry, or --from FILE");
    self->tree.names = &names;

    bool is_fine = open_writer(self, NULL, err) && read_tables(self, registry, &names, err) &&
                   read_rounds(self, registry, err);
    self->tree.names = NULL;
    perf_names_release(&names);
    registry_close(registry);
    return is_fine;
}

/* --- The command ---------------------------------------------------------------------------- */

static enum outcome carry_out(struct dump *self)
{
    const char *path = arguments_text(self->arguments, &from_flag);
    struct error err;

    if (!check_arguments(self, &err))
        return arguments_refuse(self->arguments, self->log, "%s", err.message);
    signals_install(false);
    if (!(path ? dump_file(self, path, &err) : dump_live(self, &err)) ||
        (self->writer && !capture_writer_finish(self->writer, &err)))
        return command_fail(self->log, err.message);
    damage_sum_up(&self->damage);
    if (self->object_count == 0 && self->rounds > 0 && self->damage.count == 0)
        log_say(self->log, LOG_LEVEL_WARNING, "no object answers the query '%s'",
                buffer_string(&self->query));
    return self->damage.count > 0 ? OUTCOME_DAMAGED : OUTCOME_FINE;
}

static enum outcome dump(const struct arguments *arguments, struct logbook *logbook)
{
    struct dump self = {arguments, &logbook->log, .query = {.limit = MAX_QUERY_BYTES},
                        .damage = {&logbook->log}};
    enum outcome outcome = carry_out(&self);

    capture_writer_close(self.writer);
    dump_tree_release(&self.tree);
    map_release(&self.filter);
    buffer_release(&self.query);
    return outcome;
}

static const struct flag *const flags[] = {
    &save_flag, &overwrite_flag, &from_flag, &samples_flag, &pause_flag, NULL,
};

const struct command dump_command = {
    .name = "dump",
    .operands = "[Global|Costly|INDEX...]",
    .max_operands = SIZE_MAX,
    .summary = "raw Windows performance data as a tree",
    .description =
        "Prints objects, instances and counters with their indexes, types and raw values: one\n"
        "round of this machine's, or all of a file's. --save writes three rounds and the name\n"
        "tables to a capture, which --from reads on any system.\n",
    .examples = "tacho dump \"238 2 5\"\n"
                "tacho dump --save fault.capture\n"
                "tacho dump 230 --from fault.capture -n 1\n",
    .flags = flags,
    .run = dump,
};
