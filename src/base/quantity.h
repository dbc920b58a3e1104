/* Durations and sizes as people write them. Units are read in any letter case. */
#pragma once
#include "base/text.h"

#define QUANTITY_DURATION_FORMS "500ms, 5s, 2m, 1h, 7d, 00:00:05 or plain seconds"
#define QUANTITY_SIZE_FORMS "4096, 64KB, 256MB or 1GB"

struct quantity_text {
    char string[32];
};

/* One of QUANTITY_DURATION_FORMS. A number may have a fraction (1.5s), and the clock form days in
 * front (1.12:00:00). False also for what is no whole number of milliseconds. */
bool quantity_parse_duration(struct text text, uint64_t *ms);
/* One of QUANTITY_SIZE_FORMS, where KB and KiB both mean 1024. */
bool quantity_parse_size(struct text text, uint64_t *bytes);

/* In the largest unit that divides it, as the parsers read it: "90s", "256MB". */
struct quantity_text quantity_duration(uint64_t ms);
struct quantity_text quantity_size(uint64_t bytes);
