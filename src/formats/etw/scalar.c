#include "formats/etw/scalar.h"

#include "base/calendar.h"
#include "base/encoding.h"
#include "base/guid.h"
#include "base/number.h"
#include "base/utf8.h"
#include "formats/payload_value.h"
#include "formats/time_zone.h"

#include <inttypes.h>
#include <uv.h>

enum { IPV4_SIZE = 4, IPV6_SIZE = 16 };

static struct value text_since(const struct buffer *texts, size_t start)
{
    return value_string(text_skip(buffer_text(texts), start));
}

/* A number past the range of a long becomes its digits. */
static struct value etw_scalar_unsigned(uint64_t number, struct buffer *texts)
{
    size_t start = texts->size;

    if (number <= INT64_MAX)
        return value_long((int64_t)number);
    number_add_u64(texts, number);
    return text_since(texts, start);
}

/* --- What becomes text ---------------------------------------------------------------------- */

static size_t size_of(uint64_t length, size_t unit)
{
    return length <= UINT32_MAX / unit ? (size_t)length * unit : SIZE_MAX;
}

/* The last string of a payload may lack its terminator. */
static void add_utf16(struct buffer *texts, struct cursor *cursor, size_t size, bool has_size)
{
    struct cursor rest = *cursor;

    if (has_size)
        rest = cursor_part(cursor, size);

    struct bytes string = cursor_utf16(&rest);
    if (!has_size)
        cursor_skip(cursor, string.size + (rest.failed && string.size > 0 ? 0 : 2));
    encoding_add(texts, bytes_as_text(string), ENCODING_UTF16_LE);
}

/* Nothing says whether it is UTF-8 or in the writer's code page. */
static void add_ansi(struct buffer *texts, struct cursor *cursor, size_t size, bool has_size)
{
    struct text string =
        bytes_as_text(has_size ? cursor_take(cursor, size) : bytes_skip(cursor->bytes, cursor->at));
    size_t end = text_find(string, '\0');

    if (!has_size)
        cursor_skip(cursor, end == string.size && end > 0 ? end : end + 1);
    string = text_head(string, end);
    encoding_add(texts, string, utf8_is_valid(string) ? ENCODING_UTF8 : ENCODING_WINDOWS_1252);
}

static void add_address(struct buffer *texts, struct bytes address)
{
    char text[INET6_ADDRSTRLEN];

    if (address.data && uv_inet_ntop(address.size == IPV4_SIZE ? AF_INET : AF_INET6, address.data,
                                     text, sizeof text) == 0)
        buffer_add_string(texts, text);
}

static bool add_socket_address(struct buffer *texts, struct bytes bytes)
{
    enum { FAMILY_IPV4 = 2, FAMILY_IPV6 = 23 }; /* on Windows */
    struct cursor cursor = {.bytes = bytes};
    uint16_t family = cursor_u16(&cursor);
    bool is_ipv6 = family == FAMILY_IPV6;

    cursor.is_big_endian = true;
    uint16_t port = cursor_u16(&cursor);
    cursor_skip(&cursor, is_ipv6 ? 4 : 0); /* sin6_flowinfo */
    struct bytes address = cursor_take(&cursor, is_ipv6 ? IPV6_SIZE : IPV4_SIZE);
    if (cursor.failed || (!is_ipv6 && family != FAMILY_IPV4))
        return false;
    buffer_add_string(texts, is_ipv6 ? "[" : "");
    add_address(texts, address);
    buffer_add_format(texts, "%s:%u", is_ipv6 ? "]" : "", port);
    return true;
}

static void add_binary(struct buffer *texts, struct bytes bytes, enum etw_meaning meaning)
{
    static const char digits[] = "0123456789abcdef";

    if (meaning == ETW_AS_IPV6 && bytes.size == IPV6_SIZE) {
        add_address(texts, bytes);
    } else if (meaning != ETW_AS_SOCKET_ADDRESS || !add_socket_address(texts, bytes)) {
        for (size_t i = 0; i < bytes.size; i++) {
            buffer_add_byte(texts, digits[bytes.data[i] >> 4]);
            buffer_add_byte(texts, digits[bytes.data[i] & 0xF]);
        }
    }
}

static void add_sid(struct buffer *texts, struct cursor *cursor)
{
    uint8_t revision = cursor_u8(cursor);
    uint8_t count = cursor_u8(cursor);
    uint64_t authority = 0;

    for (int i = 0; i < 6; i++)
        authority = authority << 8 | cursor_u8(cursor);
    buffer_add_format(texts, "S-%u-%" PRIu64, revision, authority);
    for (unsigned i = 0; i < count && !cursor->failed; i++)
        buffer_add_format(texts, "-%" PRIu32, cursor_u32(cursor));
}

static void add_text(struct buffer *texts, struct cursor *cursor, struct etw_scalar scalar)
{
    bool has_length = scalar.length != ETW_NO_LENGTH;

    switch (scalar.type) {
    case ETW_UTF16:
        add_utf16(texts, cursor, size_of(scalar.length, 2), has_length);
        break;
    case ETW_ANSI:
        add_ansi(texts, cursor, size_of(scalar.length, 1), has_length);
        break;
    case ETW_COUNTED_UTF16:
        add_utf16(texts, cursor, cursor_u16(cursor), true);
        break;
    case ETW_COUNTED_ANSI:
        add_ansi(texts, cursor, cursor_u16(cursor), true);
        break;
    case ETW_BINARY:
        if (!has_length)
            scalar.length = scalar.meaning == ETW_AS_IPV6 ? IPV6_SIZE : cursor_left(cursor);
        add_binary(texts, cursor_take(cursor, size_of(scalar.length, 1)), scalar.meaning);
        break;
    case ETW_COUNTED_BINARY:
        add_binary(texts, cursor_take(cursor, cursor_u16(cursor)), scalar.meaning);
        break;
    case ETW_GUID:
        buffer_add_string(texts, guid_text(guid_take(cursor)).string);
        break;
    case ETW_TOKEN_SID:
        if (cursor_u32(cursor) != 0 && cursor_skip(cursor, (size_t)2 * scalar.pointer_size - 4))
            add_sid(texts, cursor);
        break;
    case ETW_SID:
        add_sid(texts, cursor);
        break;
    default:
        cursor->failed = true;
    }
}

/* --- Numbers and times ---------------------------------------------------------------------- */

static struct value take_time(struct cursor *cursor, bool is_filetime)
{
    int64_t time_ns = 0;
    bool is_time = is_filetime ? calendar_from_filetime(cursor_u64(cursor), &time_ns)
                               : system_time_take(cursor, &time_ns);

    return (struct value){is_time ? VALUE_DATETIME : VALUE_NULL, .integer = time_ns};
}

static struct value take_plain(struct cursor *cursor, struct etw_scalar scalar,
                               struct buffer *texts)
{
    size_t start = texts->size;

    switch (scalar.type) {
    case ETW_I8:
        return value_long((int8_t)cursor_u8(cursor));
    case ETW_U8:
        return value_long(cursor_u8(cursor));
    case ETW_I16:
        return value_long((int16_t)cursor_u16(cursor));
    case ETW_U16:
        return value_long(cursor_u16(cursor));
    case ETW_I32:
        return value_long((int32_t)cursor_u32(cursor));
    case ETW_U32:
    case ETW_HEX32:
    case ETW_BOOL:
        return value_long(cursor_u32(cursor));
    case ETW_I64:
        return value_long((int64_t)cursor_u64(cursor));
    case ETW_U64:
    case ETW_HEX64:
        return etw_scalar_unsigned(cursor_u64(cursor), texts);
    case ETW_POINTER:
        return etw_scalar_unsigned(
            scalar.pointer_size == 4 ? cursor_u32(cursor) : cursor_u64(cursor), texts);
    case ETW_FLOAT:
    case ETW_DOUBLE:
        return payload_take_real(cursor, scalar.type == ETW_FLOAT);
    case ETW_FILETIME:
    case ETW_SYSTEMTIME:
        return take_time(cursor, scalar.type == ETW_FILETIME);
    default:
        add_text(texts, cursor, scalar);
        return text_since(texts, start);
    }
}

struct value etw_scalar_take(struct cursor *cursor, struct etw_scalar scalar, struct buffer *texts)
{
    size_t start = texts->size;

    if (scalar.meaning == ETW_AS_IPV4 && scalar.type == ETW_U32) {
        add_address(texts, cursor_take(cursor, IPV4_SIZE));
        return text_since(texts, start);
    }

    struct value value = take_plain(cursor, scalar, texts);
    if (scalar.meaning == ETW_AS_PORT && scalar.type == ETW_U16)
        return value_long(value.integer >> 8 | (value.integer & 0xFF) << 8);
    if (value.type == VALUE_LONG && (scalar.type == ETW_BOOL || scalar.meaning == ETW_AS_BOOL))
        return (struct value){VALUE_BOOL, .integer = value.integer != 0};
    return value;
}
