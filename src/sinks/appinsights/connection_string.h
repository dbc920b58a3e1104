/* Application Insights' connection string: Key=Value;… with keys in any letter case. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

enum { CONNECTION_STRING_MAX_SIZE = 4096, CONNECTION_STRING_MAX_KEY = 64 };

/* Finds the instrumentation key in the text, and adds the URL to post to. The error shows nothing
 * of the text. */
bool connection_string_parse(struct text text, struct text *key, struct buffer *url,
                             struct error *err);
