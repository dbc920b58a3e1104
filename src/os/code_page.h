/* Text in Windows' numbered code pages, by the system's own tables. Any thread. */
#pragma once
#include "base/buffer.h"

/* Adds the bytes as valid UTF-8. False, with nothing added, if the system lacks the code page. */
bool code_page_add(struct buffer *utf8, struct text bytes, uint32_t code_page);
