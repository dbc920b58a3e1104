#include "formats/dotnet_ipc.h"

#include "base/encoding.h"
#include "base/utf8.h"

#define MAGIC "DOTNET_IPC_V1\0"
#define UNSPECIFIED_FAILURE UINT32_C(0x80004005)

/* A command's set is its low byte. */
enum {
    STOP_TRACING = 0x0102,
    COLLECT_TRACING_2 = 0x0302,
    COLLECT_TRACING_3 = 0x0402,
    COLLECT_TRACING_5 = 0x0602,
    PROCESS_INFO_2 = 0x0404,
    REPLY_FINE = 0x00FF,
    REPLY_ERROR = 0xFFFF,
};

enum { SIZE_AT = sizeof MAGIC - 1, STREAMING = 0, NETTRACE = 1, COOKIE_SIZE = 16 };

static void store(struct buffer *out, size_t at, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size && !out->failed; i++)
        out->data[at + i] = (char)(value >> 8 * i);
}

/* Keeps the size in the header true. */
static void add(struct buffer *request, uint64_t value, size_t size)
{
    if (!buffer_reserve(request, size))
        return;
    store(request, request->size, value, size);
    request->size += size;
    request->failed = request->size > DOTNET_IPC_MAX_SIZE;
    store(request, SIZE_AT, request->size, 2);
}

static void add_string(struct buffer *request, struct text text)
{
    enum { PLANE = 0x10000, HIGH = 0xD800, LOW = 0xDC00, HALF_BITS = 10 };
    size_t at = request->size;

    add(request, 0, 4);
    if (text.size == 0)
        return;
    while (text.size > 0) {
        uint32_t character = utf8_next(&text);

        if (character >= PLANE) {
            add(request, HIGH + ((character - PLANE) >> HALF_BITS), 2);
            character = LOW + character % (1 << HALF_BITS);
        }
        add(request, character, 2);
    }
    add(request, 0, 2);
    store(request, at, (request->size - at - 4) / 2, 4);
}

static void begin(struct buffer *request, uint16_t command)
{
    buffer_add(request, TEXT_OF(MAGIC));
    add(request, 0, 2);
    add(request, command, 2);
    add(request, 0, 2);
}

void dotnet_ipc_ask_who(struct buffer *request)
{
    begin(request, PROCESS_INFO_2);
}

void dotnet_ipc_ask_stop(struct buffer *request, uint64_t session)
{
    begin(request, STOP_TRACING);
    add(request, session, 8);
}

void dotnet_ipc_ask_start(struct buffer *request, enum dotnet_ipc_start form, uint32_t buffer_mb,
                          uint32_t provider_count)
{
    static const uint16_t commands[] = {[DOTNET_IPC_FILTERED] = COLLECT_TRACING_5,
                                        [DOTNET_IPC_STACKLESS] = COLLECT_TRACING_3,
                                        [DOTNET_IPC_PLAIN] = COLLECT_TRACING_2};

    begin(request, commands[form]);
    if (form == DOTNET_IPC_FILTERED)
        add(request, STREAMING, 4);
    add(request, buffer_mb, 4);
    add(request, NETTRACE, 4);
    add(request, 0, form == DOTNET_IPC_FILTERED ? 8 : 1); /* no rundown, or no keywords of it */
    if (form != DOTNET_IPC_PLAIN)
        add(request, false, 1); /* no stacks */
    add(request, provider_count, 4);
}

void dotnet_ipc_add_provider(struct buffer *request, enum dotnet_ipc_start form,
                             const struct dotnet_ipc_provider *provider)
{
    add(request, provider->keywords, 8);
    add(request, provider->level, 4);
    add_string(request, provider->name);
    add_string(request, provider->arguments);
    if (form != DOTNET_IPC_FILTERED)
        return;
    add(request, provider->event_id_count > 0, 1); /* whether the list allows, or else forbids */
    add(request, provider->event_id_count, 4);
    for (size_t i = 0; i < provider->event_id_count; i++)
        add(request, provider->event_ids[i], 4);
}

size_t dotnet_ipc_reply_size(struct bytes header)
{
    struct cursor cursor = {bytes_skip(header, SIZE_AT)};
    uint16_t size = cursor_u16(&cursor);
    uint16_t kind = cursor_u16(&cursor);

    return bytes_start_with(header, TEXT_OF(MAGIC)) && size >= DOTNET_IPC_HEADER_SIZE &&
                   (kind == REPLY_FINE || kind == REPLY_ERROR)
               ? size
               : 0;
}

uint32_t dotnet_ipc_read_reply(struct bytes reply, struct cursor *body)
{
    struct cursor kind = {bytes_skip(reply, SIZE_AT + 2)};

    *body = (struct cursor){bytes_skip(reply, DOTNET_IPC_HEADER_SIZE)};
    if (cursor_u16(&kind) == REPLY_FINE)
        return 0;

    uint32_t code = cursor_u32(body);
    return code != 0 ? code : UNSPECIFIED_FAILURE;
}

/* Without its final NUL. */
static struct text take_string(struct cursor *body)
{
    struct bytes units = cursor_take(body, 2 * (size_t)cursor_u32(body));

    return bytes_as_text(bytes_head(units, units.size > 0 ? units.size - 2 : 0));
}

void dotnet_ipc_read_who(struct cursor *body, struct buffer *assembly, struct buffer *version)
{
    cursor_u64(body); /* its pid */
    cursor_skip(body, COOKIE_SIZE);
    take_string(body); /* its command line */
    take_string(body); /* its system */
    take_string(body); /* its architecture */
    encoding_add(assembly, take_string(body), ENCODING_UTF16_LE);
    encoding_add(version, take_string(body), ENCODING_UTF16_LE);
}
