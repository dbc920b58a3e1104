#include "agent/inquiry.h"
#include "cli/file_flags.h"
#include "cli/pipeline.h"
#include "config/text_file.h"
#include "os/clock.h"
#include "os/file.h"
#include "sinks/print/rows.h"
#include "web/report.h"

enum { MAX_REPEATS = 64 };

static const struct flag file_flag = {"--file", 'f', "FILE", "read the query from a file",
                                      .option = {.kind = OPTION_NAME}};
static const struct flag events_flag = {"--events", 0, "PROVIDER[:KEYWORDS[:LEVEL]]",
                                        "a live ETW or .NET provider for `events`; repeatable",
                                        .option = {.kind = OPTION_NAME}};
static const struct flag manifest_flag = {"--manifest", 0, "FILE",
                                          "an ETW manifest that describes events; repeatable",
                                          .option = {.kind = OPTION_NAME}};
static const struct flag follow_flag = {"--follow", 0, NULL,
                                        "keep reading JSON lines as the file grows"};
static const struct flag time_field_flag = {"--time-field", 0, "NAME",
                                            "of JSON lines; timestamp by default, else arrival",
                                            .option = {.kind = OPTION_NAME}};
static const struct flag output_flag = {
    "--output", 'o', "FILE.html", "write a page with the chart that `render` names, or a table",
    .option = {.kind = OPTION_NAME}};

struct asking {
    const struct arguments *arguments;
    struct log *log;
    struct inquiry inquiry;
    struct report_target page; /* without a path, the answer is printed */
    const char *providers[MAX_REPEATS];
    const char *manifests[MAX_REPEATS];
};

static bool gather(const struct arguments *arguments, const struct flag *flag,
                   const char *values[MAX_REPEATS], size_t *count, struct error *err)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag != flag)
            continue;
        if (*count == MAX_REPEATS)
            return error_set(err, "%s: more than the limit of %d", flag->name, MAX_REPEATS);
        values[(*count)++] = arguments->given[i].text;
    }
    return true;
}

static bool read_flags(struct asking *self, struct error *err)
{
    const struct arguments *arguments = self->arguments;
    struct inquiry *inquiry = &self->inquiry;
    struct event_request *events = &inquiry->events;

    inquiry->path = arguments_text(arguments, &from_flag);
    inquiry->duration_ms = arguments_number(arguments, &for_flag);
    inquiry->max_windows = arguments_number(arguments, &samples_flag);
    events->providers = self->providers;
    events->manifests = self->manifests;
    events->time_field = arguments_text(arguments, &time_field_flag);
    events->proc_root = arguments_text(arguments, &proc_root_flag);
    events->follows = arguments_find(arguments, &follow_flag) != NULL;
    if (!gather(arguments, &events_flag, self->providers, &events->provider_count, err) ||
        !gather(arguments, &manifest_flag, self->manifests, &events->manifest_count, err))
        return false;
    if (inquiry->path && events->provider_count > 0)
        return error_set(err, "--events is for this machine, and --from for a file; give one");
    return inquiry->path || (!events->follows && !events->time_field) ||
           error_set(err, "--follow and --time-field are for JSON lines; give --from FILE");
}

static bool read_target(struct asking *self, struct error *err)
{
    const struct arguments *arguments = self->arguments;

    self->page = (struct report_target){arguments_text(arguments, &output_flag),
                                        arguments_find(arguments, &force_flag) != NULL};
    if (!self->page.path)
        return !self->page.may_replace || error_set(err, "--force is for -o FILE.html");
    if (arguments_find(arguments, &format_flag))
        return error_set(err, "--format is for standard output, and -o for a page; give one");
    return report_check_name(self->page.path, err);
}

static bool read_text(const struct arguments *arguments, struct buffer *text, struct error *err)
{
    const char *path = arguments_text(arguments, &file_flag);

    if ((path != NULL) == (arguments->operand_count > 0))
        return error_set(err, "give one query, or --file with one in it");
    if (path)
        return text_file_read(path, text, err);
    if (text_matches(text_from(arguments->operands[0]), TEXT_OF("*.kql")) &&
        file_exists(arguments->operands[0]))
        return error_set(
            err, "a plain argument is the query itself; did you mean to put --file before it?");
    buffer_add_string(text, arguments->operands[0]);
    return !text->failed || error_no_memory(err);
}

static bool check_table(const struct inquiry *inquiry, struct error *err)
{
    enum table_kind table = query_scan(inquiry->query)->table;
    const struct event_request *events = &inquiry->events;

    if (table == TABLE_EVENTS)
        return inquiry->path || events->provider_count > 0 ||
               error_set(err, "the table events needs --events PROVIDER, or --from FILE");
    if (events->follows || events->provider_count > 0)
        return error_set(err, "--events and --follow are for the table events, not %s",
                         query_table_name(table));
    return table == TABLE_TCP || inquiry->path ||
           error_set(err, "the table %s needs a log or a history: give --from FILE",
                     query_table_name(table));
}

/* With --for, a live stream has an end too. */
static struct query *compile(const struct asking *self, struct text text)
{
    const struct inquiry *inquiry = &self->inquiry;
    const struct query_options options = {clock_utc_ns(),
                                          .is_live = (!inquiry->path || inquiry->events.follows) &&
                                                     inquiry->duration_ms == 0};
    struct query_error err;
    struct query *query = query_compile(text, &options, &err);
    struct text rest = query ? (struct text){0} : text_from(err.message);

    for (struct text line; text_next_part(&rest, '\n', &line);)
        log_say(self->log, LOG_LEVEL_ERROR, "%.*s", TEXT_ARGS(line));
    return query;
}

static bool print_rows(void *printer, const struct row_batch *rows, struct error *err)
{
    return row_printer_add(printer, rows, err);
}

static bool show_rows(void *printer, struct error *err)
{
    return row_printer_flush(printer, false, err);
}

static enum outcome print_answer(struct asking *self)
{
    const struct argument *format = arguments_find(self->arguments, &format_flag);
    struct row_printer *printer =
        row_printer_new(query_result(self->inquiry.query),
                        format ? (enum print_format)format->value.choice : PRINT_TABLE);
    struct error err;

    self->inquiry.on_rows = print_rows;
    self->inquiry.on_pause = show_rows;
    self->inquiry.context = printer;

    enum outcome outcome = printer ? inquiry_run(&self->inquiry, self->log) : OUTCOME_FINE;
    if (outcome != OUTCOME_FAILED &&
        !(printer ? row_printer_flush(printer, true, &err) : error_no_memory(&err)))
        outcome = command_fail(self->log, err.message);
    row_printer_free(printer);
    return outcome;
}

static enum outcome draw_answer(const struct asking *self, struct text text)
{
    struct error err;

    if (report_check(self->page, self->inquiry.path, &err))
        return report_write_query(self->page, self->inquiry, text, self->log);
    return command_fail(self->log, err.message);
}

static enum outcome ask(struct asking *self, struct text text)
{
    struct plan_request request = pipeline_request(self->arguments);
    struct query *query = compile(self, text);
    struct plan *plan = NULL;
    enum outcome outcome = OUTCOME_WRONG_USAGE;
    struct error err;

    request.config_path = arguments_text(self->arguments, &config_flag);
    self->inquiry.query = query;
    if (query && !check_table(&self->inquiry, &err))
        arguments_refuse(self->arguments, self->log, "%s", err.message);
    else if (query && (outcome = pipeline_load(&request, self->log, &plan)) == OUTCOME_FINE) {
        self->inquiry.plan = plan;
        outcome = self->page.path ? draw_answer(self, text) : print_answer(self);
    }
    plan_free(plan);
    query_free(query);
    return outcome;
}

static enum outcome query(const struct arguments *arguments, struct logbook *logbook)
{
    struct asking self = {arguments, &logbook->log};
    struct buffer text = {.limit = TEXT_FILE_MAX_BYTES};
    struct error err;
    enum outcome outcome = file_flags_read(arguments, self.log, &self.inquiry.file);

    if (outcome == OUTCOME_FINE)
        outcome =
            read_flags(&self, &err) && read_target(&self, &err) && read_text(arguments, &text, &err)
                ? ask(&self, buffer_text(&text))
                : arguments_refuse(arguments, self.log, "%s", err.message);
    buffer_release(&text);
    return outcome;
}

static const struct flag *const flags[] = {
    &file_flag,     &output_flag, &force_flag,      &from_flag,      &format_flag,    &events_flag,
    &manifest_flag, &follow_flag, &time_field_flag, &samples_flag,   &for_flag,       FILE_FLAGS,
    &interval_flag, &config_flag, &host_flag,       &log_level_flag, &proc_root_flag, NULL,
};

const struct command query_command = {
    .name = "query",
    .operands = "'KQL'",
    .max_operands = 1,
    .summary = "ask a question of a file, a history or live events",
    .description =
        "Runs a query in a subset of KQL. The tables counters and customMetrics read a log or a\n"
        "history. The tables tcp and events read a trace, JSON lines or this machine; live, each\n"
        "window of bin(timestamp, ...) is printed as it closes, and -n counts windows.\n",
    .examples =
        "tacho query \"counters | summarize avg(value) by object, counter\" --from web01.blg\n"
        "tacho query \"tcp | summarize sum(size) by remote_addr, bin(timestamp, 1s)\"\n"
        "tacho query \"tcp | summarize sum(size) by process | top 5 by sum_size\" --for 10s\n"
        "tacho query \"events | where status >= 500 | count\" --from access.jsonl\n"
        "tacho query --file busy.kql --from web01.blg -o busy.html\n",
    .flags = flags,
    .run = query,
};
