/* .NET traces. What is no trace is taken as a reply of the diagnostic port. */
#include "formats/dotnet_ipc.h"
#include "play.h"
#include "sources/dotnet/trace_file.h"

static void read_reply(struct bytes input)
{
    struct buffer assembly = {.limit = 1024}, version = assembly;
    size_t size = dotnet_ipc_reply_size(bytes_head(input, DOTNET_IPC_HEADER_SIZE));
    struct cursor body;

    if (size > 0 && dotnet_ipc_read_reply(bytes_head(input, size), &body) == 0)
        dotnet_ipc_read_who(&body, &assembly, &version);
    fuzz_check_text(buffer_text(&assembly));
    buffer_release(&assembly);
    buffer_release(&version);
}

void fuzz_one(struct bytes input)
{
    if (bytes_start_with(input, TEXT_OF("Nettrace"))) {
        const char *path = fuzz_write("trace", input);

        play_events(&nettrace_stream_class, TABLE_EVENTS, path);
        play_counters(&nettrace_log_kind, path);
    } else {
        read_reply(input);
    }
}
