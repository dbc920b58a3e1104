/* The time in a cell, as PerfMon and spreadsheets write it in any country: 11/26/2016 13:46:30.874,
 * 26.11.2016 13:46, 26-Nov-16 1:46 PM, 2016-11-26T13:46:30Z, or a spreadsheet's count of days. */
#pragma once
#include "base/text.h"

enum date_order { DATE_ORDER_UNKNOWN, DATE_ORDER_MDY, DATE_ORDER_DMY, DATE_ORDER_YMD };

/* Taken apart, but with the date's three numbers as they came. */
struct sheet_time {
    int date[3];
    enum date_order order; /* if its form tells */
    int64_t clock_ns;      /* since midnight; with an offset, in UTC and perhaps on another day */
    bool has_offset;
    bool has_seconds;
};

bool sheet_time_parse(struct text text, struct sheet_time *time);
/* The order is used unless the time has its own. False if that gives no date; or, for the unknown
 * order, if it matters whether the day or the month is first. */
bool sheet_time_count(const struct sheet_time *time, enum date_order order, int64_t *local_ns);
/* Of day first and month first, the one with which alone it is a date, if its form does not tell.
 */
enum date_order sheet_time_order_of(const struct sheet_time *time);
