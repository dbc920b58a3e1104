/* The wire format of Protocol Buffers, without schemas: the caller knows the fields' numbers. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"

enum protobuf_type {
    PROTOBUF_VARINT = 0,
    PROTOBUF_FIXED64 = 1,
    PROTOBUF_BYTES = 2, /* a string, or a message */
    PROTOBUF_FIXED32 = 5,
};

/* Each adds one field. A negative int64 is the varint of its two's complement. */
void protobuf_add_varint(struct buffer *buffer, uint32_t number, uint64_t value);
void protobuf_add_fixed64(struct buffer *buffer, uint32_t number, uint64_t value);
void protobuf_add_double(struct buffer *buffer, uint32_t number, double value);
void protobuf_add_text(struct buffer *buffer, uint32_t number, struct text text);

/* A field that is a message: begin, add its fields, and give end what begin returned. They nest. */
size_t protobuf_begin(struct buffer *buffer, uint32_t number);
void protobuf_end(struct buffer *buffer, size_t start);

struct protobuf_field {
    uint32_t number;
    enum protobuf_type type;
    uint64_t value;     /* 0 for PROTOBUF_BYTES */
    struct bytes bytes; /* empty for the others */
};

/* Takes a message's next field from a little-endian cursor. False at the end, and at what is no
 * field, which fails the cursor. */
bool protobuf_next(struct cursor *message, struct protobuf_field *field);
