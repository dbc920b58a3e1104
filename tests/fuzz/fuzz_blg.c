/* PerfMon's binary logs. */
#include "play.h"

void fuzz_one(struct bytes input)
{
    play_counters(&binary_log_kind, fuzz_write("log", input));
}
