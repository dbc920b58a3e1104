/* Bytes as text, in the standard alphabet and with padding. */
#pragma once
#include "base/buffer.h"

void base64_add(struct buffer *buffer, struct text bytes);
