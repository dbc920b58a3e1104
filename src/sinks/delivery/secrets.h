/* Texts that must stay out of a log, even when somebody else quotes them. The list is a buffer in
 * which a NUL ends each. */
#pragma once
#include "base/buffer.h"

void secrets_add(struct buffer *secrets, struct text secret);

/* Adds the start of foreign bytes, about max_size of them, as one printable line. A secret, or six
 * bytes in a row of one, becomes ***: in any letter case, and escaped as in a URL or JSON too. */
void secrets_quote(struct buffer *line, struct text secrets, struct text foreign, size_t max_size);
