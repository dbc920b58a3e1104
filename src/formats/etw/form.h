/* What an ETW event is called and how its payload is laid out, whoever tells: a table of ours, a
 * manifest, Windows, or the event itself. */
#pragma once
#include "base/text.h"

enum { ETW_MAX_FIELDS = 512, ETW_MAX_DEPTH = 8 }; /* of one form; the rest is not read */

/* Up to ETW_COUNTED_BINARY these are the numbers of Windows' input types. */
enum etw_type {
    ETW_UNKNOWN, /* nothing can be read from here on */
    ETW_UTF16,
    ETW_ANSI,
    ETW_I8,
    ETW_U8,
    ETW_I16,
    ETW_U16,
    ETW_I32,
    ETW_U32,
    ETW_I64,
    ETW_U64,
    ETW_FLOAT,
    ETW_DOUBLE,
    ETW_BOOL,
    ETW_BINARY,
    ETW_GUID,
    ETW_POINTER,
    ETW_FILETIME,
    ETW_SYSTEMTIME,
    ETW_SID,
    ETW_HEX32,
    ETW_HEX64,
    ETW_COUNTED_UTF16, /* after its size in bytes, in 16 bits */
    ETW_COUNTED_ANSI,
    ETW_STRUCT,
    ETW_COUNTED_BINARY,
    ETW_TOKEN_SID, /* a SID after a TOKEN_USER, as the kernel writes it */
};

/* What a field means, where its type does not say. */
enum etw_meaning {
    ETW_PLAIN,
    ETW_AS_TEXT, /* an array of characters */
    ETW_AS_BOOL,
    ETW_AS_PORT,
    ETW_AS_IPV4,
    ETW_AS_IPV6,
    ETW_AS_SOCKET_ADDRESS,
};

struct etw_amount {
    enum {
        ETW_UNSTATED,
        ETW_FIXED,    /* it is `number` */
        ETW_IN_FIELD, /* it is the value of the earlier field at that index */
        ETW_PREFIXED, /* it comes first, in 16 bits */
    } source;
    uint32_t number;
};

struct etw_field {
    const char *name; /* NULL for one that is read and not shown */
    enum etw_type type;
    enum etw_meaning meaning;
    /* The versions of the event that have it. `before` is 0 for no end. */
    uint8_t since, before;
    uint16_t inner_count;     /* of a structure: how many of the next fields lie within it */
    struct etw_amount count;  /* stated for an array */
    struct etw_amount length; /* of a string in characters, or of binary data */
};

struct etw_form {
    const char *provider; /* these two may be NULL */
    const char *name;
    const struct etw_field *fields;
    size_t field_count;
    const char *passed_limit; /* as in struct event */
};
