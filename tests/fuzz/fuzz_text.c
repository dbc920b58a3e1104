/* CSV, TSV and JSON lines, of counters and of events. */
#include "play.h"
#include "sources/events/json_lines.h"

void fuzz_one(struct bytes input)
{
    const char *path = fuzz_write("log", input);

    if (bytes_start_with(input, TEXT_OF("{"))) {
        play_counters(&json_log_kind, path);
        play_events(&json_lines_class, input.size % 2 ? TABLE_TCP : TABLE_EVENTS, path);
    } else {
        play_counters(&text_log_kind, path);
    }
}
