/* A kind of event in a nettrace stream, and its payloads as fields. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "model/event.h"

#define NETTRACE_RUNTIME_PROVIDER "Microsoft-Windows-DotNETRuntime"

/* As the stream numbers them, after System.TypeCode. */
enum nettrace_type {
    NETTRACE_STRUCT = 1,
    NETTRACE_BOOL = 3,
    NETTRACE_CHAR,
    NETTRACE_I8,
    NETTRACE_U8,
    NETTRACE_I16,
    NETTRACE_U16,
    NETTRACE_I32,
    NETTRACE_U32,
    NETTRACE_I64,
    NETTRACE_U64,
    NETTRACE_FLOAT,
    NETTRACE_DOUBLE,
    NETTRACE_TIME = 16,
    NETTRACE_GUID,
    NETTRACE_STRING,
    NETTRACE_ARRAY,
    NETTRACE_POINTER = 256, /* ours: the runtime's own events have them */
};

/* Structures are flattened. */
struct nettrace_member {
    struct text name;
    uint32_t type;
    uint32_t span; /* of an array: how many of the members that follow make up an element */
};

struct nettrace_kind {
    struct text provider;
    struct text name; /* empty when unknown */
    uint32_t id;
    bool is_of_runtime;
    uint32_t pointer_size;
    const struct nettrace_member *members;
    size_t member_count;
    size_t size;              /* of the memory that it takes */
    const char *passed_limit; /* as in struct event; it then has no members */
};

/* Reads a record of metadata, from its provider on. The result is one block, for free(). A list of
 * fields that makes no sense is left out. */
struct nettrace_kind *nettrace_kind_read(struct cursor *metadata, uint32_t pointer_size,
                                         struct error *err);

/* The runtime's own events come without names and fields. This adds them, for those we know. */
void nettrace_kind_look_up(struct nettrace_kind *kind);

/* A payload, decoded. Start one as `{0}`; it keeps its memory from event to event. */
struct nettrace_fields {
    struct field *all;
    size_t count;
    const char *passed_limit; /* as in struct event */

    /* Private. */
    size_t capacity;
    struct buffer texts;
    struct buffer element;
};

/* Fields past the payload's end are left out, as those of a later version are. An array becomes
 * JSON. The texts are valid until the next call, and the names as long as the kind. */
void nettrace_fields_decode(struct nettrace_fields *fields, const struct nettrace_kind *kind,
                            struct bytes payload);
/* The first field whose name, or the last part of it, is this. VALUE_NULL if there is none. */
struct value nettrace_fields_find(const struct nettrace_fields *fields, const char *name);
/* These two give nothing and NaN for a field that is missing, or of another type. */
struct text nettrace_fields_text(const struct nettrace_fields *fields, const char *name);
double nettrace_fields_number(const struct nettrace_fields *fields, const char *name);
void nettrace_fields_release(struct nettrace_fields *fields);

/* Takes UTF-16 up to and with its NUL, and adds it as UTF-8. */
void nettrace_take_string(struct cursor *cursor, struct buffer *utf8);
