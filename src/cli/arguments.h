/* A command's arguments, parsed and checked. */
#pragma once
#include "cli/command.h"

/* A flag as it was given. */
struct argument {
    const struct flag *flag;
    const char *text; /* NULL if it takes no value */
    union {           /* of a command's own flag, as its option's kind says */
        uint64_t number;
        int choice;
        const char *name;
    } value;
};

struct arguments {
    const struct command *command;
    struct argument *given;
    size_t given_count;
    const char **operands;
    size_t operand_count;
    struct flag_value *settings; /* those of the given flags that are settings */
    size_t setting_count;
    bool wants_help;
};

/* Takes `--flag value`, `--flag=value`, `-f value` and `-fvalue`, in any order with plain
 * arguments; after `--` all are plain. The words are borrowed. Release it even after a failure. */
bool arguments_parse(struct arguments *arguments, const struct command *command, size_t count,
                     char *const *words, struct error *err);
void arguments_release(struct arguments *arguments);

/* The last that was given counts. NULL if the flag was not given. */
const struct argument *arguments_find(const struct arguments *arguments, const struct flag *flag);
const char *arguments_text(const struct arguments *arguments, const struct flag *flag);
/* 0 if the flag was not given. */
uint64_t arguments_number(const struct arguments *arguments, const struct flag *flag);

/* Logs the message and where help is. */
PRINTF_LIKE(3, 4)
enum outcome arguments_refuse(const struct arguments *arguments, struct log *log,
                              const char *format, ...);
