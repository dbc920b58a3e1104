/* Windows' performance data: bare blocks, captures, and name tables. */
#include "formats/capture.h"
#include "play.h"

void fuzz_one(struct bytes input)
{
    struct perf_names names = {0};
    struct perf_block block;
    struct error err;

    if (capture_is_at(input) || perf_block_open(&block, input, &err)) {
        play_counters(&block_log_kind, fuzz_write("blocks", input));
    } else {
        perf_names_load(&names, PERF_TABLE_NAMES, input, &err);
        perf_names_release(&names);
    }
}
