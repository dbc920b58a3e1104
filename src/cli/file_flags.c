#include "cli/file_flags.h"

#include "base/calendar.h"
#include "base/charset.h"
#include "sources/logs/lines.h"

#define YEAR_MS (UINT64_C(365) * 24 * 60 * 60 * 1000)

/* In the order of their enums, after the unknown. */
static const char *const date_orders[] = {"mdy", "dmy", "ymd", NULL};
static const char *const decimal_marks[] = {"point", "comma", NULL};

const struct flag since_flag = {"--since", 0, "TIME",
                                "a file from this time on: 2026-01-05T10:00:00Z",
                                .option = {.kind = OPTION_NAME}};
const struct flag until_flag = {"--until", 0, "TIME", "a file up to just before this time",
                                .option = {.kind = OPTION_NAME}};
const struct flag timezone_flag = {"--timezone", 0, "ZONE",
                                   "of times in CSV and TSV: UTC, -08:00, local, Europe/Berlin",
                                   .option = {.kind = OPTION_NAME}};
const struct flag encoding_flag = {"--encoding", 0, "NAME",
                                   "of a text file, if the guess is wrong: utf-8, 1251, shift_jis",
                                   .option = {.kind = OPTION_NAME}};
const struct flag date_order_flag = {"--date-order", 0, "ORDER",
                                     "of a text log's dates: mdy, dmy or ymd",
                                     .option = {.kind = OPTION_CHOICE, .choices = date_orders}};
const struct flag decimal_flag = {"--decimal", 0, "MARK", "in a text log's numbers: point or comma",
                                  .option = {.kind = OPTION_CHOICE, .choices = decimal_marks}};
const struct flag every_flag = {"--every", 0, "TIME",
                                "resample a log: one round for each such window of UTC",
                                .option = {.kind = OPTION_DURATION, .min = 1, .max = YEAR_MS}};

static bool lacks_file(const struct arguments *arguments)
{
    for (const struct flag *const *flag = arguments->command->flags; *flag; flag++) {
        if (*flag == &from_flag)
            return !arguments_find(arguments, &from_flag);
    }
    return false;
}

static bool check_need_of_file(const struct arguments *arguments, bool has_file, struct error *err)
{
    static const struct flag *const flags[] = {&since_flag,      &until_flag,   &encoding_flag,
                                               &date_order_flag, &decimal_flag, &every_flag};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (arguments_find(arguments, flags[i]) && !has_file)
            return error_set(err, "%s is for a file; give --from FILE", flags[i]->name);
    }
    return true;
}

static bool read_time(const struct arguments *arguments, const struct flag *flag, int64_t *time_ns,
                      struct error *err)
{
    const char *text = arguments_text(arguments, flag);

    return !text || calendar_parse_rfc3339(text_from(text), time_ns) ||
           error_set(err,
                     "%s: expected a time such as 2026-01-05T10:00:00Z or "
                     "2026-01-05T11:00:00+01:00, found '%.80s'",
                     flag->name, text);
}

static bool read_encoding(const char *name, uint32_t *code_page, struct error *err)
{
    if (name && !charset_parse(text_from(name), code_page))
        return error_set(err, "--encoding: expected " CHARSET_FORMS ", found '%.80s'", name);
    return !name || lines_can_decode(*code_page) ||
           error_set(err, "--encoding: this system has no code page %u", (unsigned)*code_page);
}

/* 0 if the flag was not given. */
static int choice_from_one(const struct arguments *arguments, const struct flag *flag)
{
    const struct argument *argument = arguments_find(arguments, flag);

    return argument ? argument->value.choice + 1 : 0;
}

static bool read_options(const struct arguments *arguments, struct replay_options *options,
                         struct error *err)
{
    static const enum decimal_mark marks[] = {DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA};
    const char *zone = arguments_text(arguments, &timezone_flag);

    options->every_ms = arguments_number(arguments, &every_flag);
    options->date_order = (enum date_order)choice_from_one(arguments, &date_order_flag);
    options->decimal_mark = marks[choice_from_one(arguments, &decimal_flag)];
    if (!read_time(arguments, &since_flag, &options->since_ns, err) ||
        !read_time(arguments, &until_flag, &options->until_ns, err) ||
        !read_encoding(arguments_text(arguments, &encoding_flag), &options->code_page, err))
        return false;
    if (options->since_ns >= options->until_ns)
        return error_set(err, "--until must be later than --since");
    return !zone || zone_find(zone, &options->zone, err) || error_wrap(err, "--timezone");
}

enum outcome file_flags_read_for(const struct arguments *arguments, bool has_file, struct log *log,
                                 struct replay_options *options)
{
    struct error err;

    *options = REPLAY_OPTIONS(log);
    return check_need_of_file(arguments, has_file, &err) && read_options(arguments, options, &err)
               ? OUTCOME_FINE
               : arguments_refuse(arguments, log, "%s", err.message);
}

enum outcome file_flags_read(const struct arguments *arguments, struct log *log,
                             struct replay_options *options)
{
    return file_flags_read_for(arguments, !lacks_file(arguments), log, options);
}
