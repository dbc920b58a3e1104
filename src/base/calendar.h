/* Dates in UTC. A moment is nanoseconds since 1970 in an int64_t, named time_ns. */
#pragma once
#include "base/text.h"

#define NS_PER_TICK 100 /* Windows', .NET's and KQL's unit of time, and that of frames */
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)
#define NS_PER_MINUTE (60 * NS_PER_SECOND)
#define NS_PER_HOUR (60 * NS_PER_MINUTE)
#define NS_PER_DAY (24 * NS_PER_HOUR)

struct calendar_date {
    int year;
    int month; /* from 1 */
    int day;   /* from 1 */
    int hour, minute, second, millisecond;
};

struct calendar_text {
    char string[32];
};

struct calendar_date calendar_date(int64_t time_ns);
/* These two are false for what is no moment of the years 1970 to 2199. A FILETIME counts 100 ns
 * since 1601. */
bool calendar_time(struct calendar_date date, int64_t *time_ns);
bool calendar_from_filetime(uint64_t filetime, int64_t *time_ns);
/* 2026-01-05T10:00:01.000Z */
struct calendar_text calendar_rfc3339(int64_t time_ns);
/* The whole text as RFC 3339 has it: a date, a time with seconds and any fraction, and Z or an
 * offset. False also for what is no moment of the years 1970 to 2199. */
bool calendar_parse_rfc3339(struct text text, int64_t *time_ns);
/* The last multiple of the step, counted from 1970, that is not after the moment. */
int64_t calendar_round_down(int64_t time_ns, int64_t step_ns);
