/* A word for a command line, quoted so that whoever splits that line gets it back as it was. */
#pragma once
#include "base/buffer.h"

/* For CreateProcess, by the rules of CommandLineToArgvW. */
void quote_add_windows(struct buffer *line, struct text word);
/* For the program in a systemd unit's ExecStart. False for a name that systemd refuses there: one
 * with a quote, a backslash or a control character. */
bool quote_add_systemd(struct buffer *line, struct text program);
