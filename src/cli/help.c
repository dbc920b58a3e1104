#include "cli/help.h"

enum { FLAG_COLUMN = 26 };

void help_print_overview(FILE *stream)
{
    fputs("tacho: performance counters from end to end, for Windows and Linux\n"
          "\n"
          "Usage: tacho COMMAND [OPTION...]\n"
          "\n"
          "Commands:\n",
          stream);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(stream, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fputs("\n"
          "A counter path is \\Object(instance)\\Counter, in any letter case, with * anywhere.\n"
          "\n"
          "Examples:\n"
          "  tacho watch \"\\Processor(*)\\% Processor Time\"\n"
          "  tacho run --to statsd://127.0.0.1:8125\n"
          "\n"
          "'tacho COMMAND --help' tells more, and 'tacho --version' gives the version.\n"
          "Exit status: 0 fine, 1 failed or nothing matched, 2 wrong usage, 3 damaged input.\n",
          stream);
}

static void print_flag(const struct flag *flag, FILE *stream)
{
    int width = flag->letter ? fprintf(stream, "  -%c, ", flag->letter) : fprintf(stream, "      ");

    width += fprintf(stream, "%s %s", flag->name, flag->value_name ? flag->value_name : "");
    fprintf(stream, "%*s %s\n", width < FLAG_COLUMN ? FLAG_COLUMN - width : 0, "", flag->help);
}

void help_print_command(const struct command *command, FILE *stream)
{
    struct text examples = text_from(command->examples);
    struct text line;

    fprintf(stream, "Usage: tacho %s %s%s[OPTION...]\n\n%s\nOptions:\n", command->name,
            command->operands, command->operands[0] ? " " : "", command->description);
    for (const struct flag *const *flag = command->flags; *flag; flag++)
        print_flag(*flag, stream);
    print_flag(&(struct flag){"--help", 'h', NULL, "show this"}, stream);
    fputs("\nExamples:\n", stream);
    while (text_next_part(&examples, '\n', &line))
        fprintf(stream, "  %.*s\n", TEXT_ARGS(line));
}
