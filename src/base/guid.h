/* The 16-byte identifiers by which Windows names providers of events, among much else. */
#pragma once
#include "base/bytes.h"

/* Its numbers are as they are written: {0x7dd42a49, 0x5329, 0x4832, 0x8dfd43d979153a88}. */
struct guid {
    uint32_t first;
    uint16_t second, third;
    uint64_t rest;
};

struct guid_text {
    char string[37];
};

/* As Windows stores one. */
static inline struct guid guid_take(struct cursor *cursor)
{
    struct guid guid;

    guid.first = cursor_u32(cursor);
    guid.second = cursor_u16(cursor);
    guid.third = cursor_u16(cursor);

    struct bytes rest = cursor_take(cursor, 8);
    guid.rest = rest.data ? bytes_load_u64(rest.data, true) : 0;
    return guid;
}

static inline bool guid_equal(struct guid a, struct guid b)
{
    return a.first == b.first && a.second == b.second && a.third == b.third && a.rest == b.rest;
}

uint64_t guid_hash(struct guid guid);
/* 7dd42a49-5329-4832-8dfd-43d979153a88 */
struct guid_text guid_text(struct guid guid);
/* The whole text, in either letter case, with or without braces. */
bool guid_parse(struct text text, struct guid *guid);
