#include "base/nearest.h"
#include "cli/arguments.h"
#include "cli/help.h"
#include "os/console.h"

#include <errno.h>

static const struct command *find_command(struct text name, struct log *log)
{
    struct nearest nearest = {.typed = name};

    for (const struct command *const *command = commands; *command; command++) {
        if (text_is(name, (*command)->name))
            return *command;
        nearest_offer(&nearest, text_from((*command)->name));
    }
    if (nearest.name.size > 0)
        log_say(log, LOG_LEVEL_ERROR, "unknown command '%.*s'; did you mean '%.*s'?",
                TEXT_ARGS(name), TEXT_ARGS(nearest.name));
    else
        log_say(log, LOG_LEVEL_ERROR, "unknown command '%.*s'; see 'tacho --help'",
                TEXT_ARGS(name));
    return NULL;
}

/* Of any option the last counts, but here a user may well expect both. */
static void warn_of_unread_files(const struct arguments *arguments, struct log *log)
{
    const struct argument *last = arguments_find(arguments, &from_flag);

    for (const struct argument *given = arguments->given; last && given < last; given++) {
        if (given->flag == &from_flag)
            log_say(
                log, LOG_LEVEL_WARNING,
                "%s is not read, since only the last --from counts; `tacho convert` merges logs",
                given->text);
    }
}

static enum outcome run_command_line(const struct command *command, size_t count,
                                     char *const *words, struct logbook *logbook)
{
    enum outcome outcome = OUTCOME_FINE;
    struct arguments arguments;
    struct error err;

    if (!arguments_parse(&arguments, command, count, words, &err)) {
        outcome = arguments_refuse(&arguments, &logbook->log, "%s", err.message);
    } else if (arguments.wants_help) {
        help_print_command(command, stdout);
    } else {
        warn_of_unread_files(&arguments, &logbook->log);
        outcome = command->run(&arguments, logbook);
    }
    arguments_release(&arguments);
    return outcome;
}

static enum outcome dispatch(size_t count, char *const *words, struct logbook *logbook)
{
    struct text first = text_from(count > 0 ? words[0] : NULL);
    bool is_help = text_is(first, "--help") || text_is(first, "-h") || text_is(first, "help");

    if (count == 0 || (is_help && count == 1)) {
        help_print_overview(is_help ? stdout : stderr);
        return is_help ? OUTCOME_FINE : OUTCOME_WRONG_USAGE;
    }
    if (text_is(first, "--version")) {
        puts("tacho " TACHO_VERSION);
        return OUTCOME_FINE;
    }

    const struct command *command = find_command(text_from(words[is_help]), &logbook->log);
    if (!command)
        return OUTCOME_WRONG_USAGE;
    if (!is_help)
        return run_command_line(command, count - 1, words + 1, logbook);
    help_print_command(command, stdout);
    return OUTCOME_FINE;
}

int main(int argc, char **argv)
{
    enum outcome outcome = OUTCOME_FAILED;
    struct logbook logbook;
    struct console console;
    struct error err;

    logbook_init(&logbook);
    if (console_open(&console, argc, argv, &err))
        outcome = dispatch(console.word_count, console.words, &logbook);
    else
        log_say(&logbook.log, LOG_LEVEL_ERROR, "%s", err.message);

    if ((fflush(stdout) != 0 || ferror(stdout)) && outcome != OUTCOME_FAILED) {
        error_errno(&err, errno ? errno : EIO, "cannot write to standard output");
        outcome = command_fail(&logbook.log, err.message);
    }
    logbook_release(&logbook);
    console_close(&console);
    return (int)outcome;
}
