/* What --help prints. */
#pragma once
#include "cli/command.h"

void help_print_overview(FILE *stream);
void help_print_command(const struct command *command, FILE *stream);
