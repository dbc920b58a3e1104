#include "cli/arguments.h"

#include "base/nearest.h"

#include <stdarg.h>
#include <stdlib.h>

/* The settings' reader checks the value, so that a flag is refused in the same words as a key. */
static bool check_value(struct argument *argument, struct error *err)
{
    struct option_def options[] = {argument->flag->option, {NULL}};
    struct settings *settings = settings_new();

    if (!settings)
        return error_no_memory(err);
    options[0].key = argument->flag->name + 2;
    settings_add_text(settings, settings_root(settings), text_from(options[0].key),
                      text_from(argument->text), (struct origin){argument->flag->name});
    options_read(settings, settings_root(settings),
                 &(struct option_group){options, &argument->value}, 1);

    const struct remark *mistake = settings_remarks(settings);
    bool is_right = !mistake || error_set(err, "%s", mistake->text);
    settings_free(settings);
    return is_right;
}

static bool add_flag(struct arguments *arguments, const struct flag *flag, const char *text,
                     struct error *err)
{
    struct argument *argument = &arguments->given[arguments->given_count++];

    *argument = (struct argument){flag, text};
    if (!text)
        return true;
    if (!flag->target.group && !flag->target.key)
        return check_value(argument, err);
    arguments->settings[arguments->setting_count++] =
        (struct flag_value){flag->name, flag->target, text};
    return true;
}

static bool add_operand(struct arguments *arguments, const char *word, struct error *err)
{
    const struct command *command = arguments->command;

    if (command->operand_flag)
        return add_flag(arguments, command->operand_flag, word, err);
    if (arguments->operand_count == command->max_operands)
        return error_set(err, "unexpected argument '%s'", word);
    arguments->operands[arguments->operand_count++] = word;
    return true;
}

static const struct flag *find_flag(const struct command *command, struct text name,
                                    struct error *err)
{
    struct nearest nearest = {.typed = name};

    for (const struct flag *const *flag = command->flags; *flag; flag++) {
        if (text_is(name, (*flag)->name) || (name.size == 2 && name.data[1] == (*flag)->letter))
            return *flag;
        nearest_offer(&nearest, text_from((*flag)->name));
    }
    if (nearest.name.size > 0)
        error_set(err, "unknown option '%.*s'; did you mean '%.*s'?", TEXT_ARGS(name),
                  TEXT_ARGS(nearest.name));
    else
        error_set(err, "unknown option '%.*s'", TEXT_ARGS(name));
    return NULL;
}

/* Takes the flag at *next, and its value. */
static bool take_flag(struct arguments *arguments, char *const **next, char *const *end,
                      struct error *err)
{
    struct text word = text_from(*(*next)++);
    bool is_long = word.data[1] == '-';
    struct text name = text_head(word, is_long ? text_find(word, '=') : 2);
    const struct flag *flag = find_flag(arguments->command, name, err);
    const char *value = NULL;

    if (!flag)
        return false;
    if (name.size < word.size)
        value = word.data + name.size + (word.data[name.size] == '=');
    else if (flag->value_name && *next < end)
        value = *(*next)++;

    if (value && !flag->value_name)
        return error_set(err, "%s takes no value", flag->name);
    if (!value && flag->value_name)
        return error_set(err, "%s needs a value: %s %s", flag->name, flag->name, flag->value_name);
    return add_flag(arguments, flag, value, err);
}

bool arguments_parse(struct arguments *arguments, const struct command *command, size_t count,
                     char *const *words, struct error *err)
{
    char *const *end = words + count;
    bool has_flags = true;

    *arguments = (struct arguments){
        .command = command,
        .given = calloc(count + 1, sizeof *arguments->given),
        .operands = calloc(count + 1, sizeof *arguments->operands),
        .settings = calloc(count + 1, sizeof *arguments->settings),
    };
    if (!arguments->given || !arguments->operands || !arguments->settings)
        return error_no_memory(err);

    while (words < end && !arguments->wants_help) {
        struct text word = text_from(*words);

        if (!has_flags || word.size < 2 || word.data[0] != '-') {
            if (!add_operand(arguments, *words++, err))
                return false;
        } else if (text_is(word, "--")) {
            has_flags = false;
            words++;
        } else if (text_is(word, "--help") || text_is(word, "-h")) {
            arguments->wants_help = true;
        } else if (!take_flag(arguments, &words, end, err)) {
            return false;
        }
    }
    return true;
}

void arguments_release(struct arguments *arguments)
{
    free(arguments->given);
    free(arguments->operands);
    free(arguments->settings);
}

const struct argument *arguments_find(const struct arguments *arguments, const struct flag *flag)
{
    for (size_t i = arguments->given_count; i-- > 0;) {
        if (arguments->given[i].flag == flag)
            return &arguments->given[i];
    }
    return NULL;
}

const char *arguments_text(const struct arguments *arguments, const struct flag *flag)
{
    const struct argument *argument = arguments_find(arguments, flag);

    return argument ? argument->text : NULL;
}

uint64_t arguments_number(const struct arguments *arguments, const struct flag *flag)
{
    const struct argument *argument = arguments_find(arguments, flag);

    return argument ? argument->value.number : 0;
}

enum outcome arguments_refuse(const struct arguments *arguments, struct log *log,
                              const char *format, ...)
{
    struct error reason;
    va_list args;

    va_start(args, format);
    vsnprintf(reason.message, sizeof reason.message, format, args);
    va_end(args);
    log_say(log, LOG_LEVEL_ERROR, "%s", reason.message);
    log_say(log, LOG_LEVEL_ERROR, "see 'tacho %s --help'", arguments->command->name);
    return OUTCOME_WRONG_USAGE;
}
