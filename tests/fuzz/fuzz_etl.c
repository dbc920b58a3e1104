/* ETW traces. What is no trace is taken as a compressed buffer. */
#include "formats/etl.h"
#include "formats/xpress.h"
#include "play.h"
#include "sources/events/etw/etl_stream.h"

void fuzz_one(struct bytes input)
{
    if (etl_is_at(input)) {
        const char *path = fuzz_write("trace", input);

        play_events(&etl_stream_class, TABLE_EVENTS, path);
        play_events(&etl_stream_class, TABLE_TCP, path);
    } else {
        uint8_t out[4096];

        FUZZ_CHECK(xpress_inflate(input, out, sizeof out) <= sizeof out);
    }
}
