#include "base/calendar.h"
#include "formats/nettrace.h"
#include "support/unit.h"

#include <inttypes.h>

enum { LIMIT = 64 << 20, START_TICKS = 5000, KIND = 7 };

static void add(struct buffer *out, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_add_byte(out, (char)(i < sizeof value ? value >> 8 * i : 0));
}

static void add_wide(struct buffer *out, const char *ascii)
{
    do
        add(out, (uint64_t)*ascii, 2);
    while (*ascii++);
}

/* Empties the body. */
static void add_object(struct buffer *out, const char *type, uint32_t version, struct buffer *body)
{
    buffer_add_string(out, "\5\5\1");
    add(out, version, 4);
    add(out, version, 4);
    add(out, strlen(type), 4);
    buffer_add_format(out, "%s\6", type);
    if (strcmp(type, "Trace") != 0) {
        add(out, body->size, 4);
        add(out, 0, -out->size % 4);
    }
    buffer_add(out, buffer_text(body));
    buffer_add_byte(out, '\6');
    buffer_release(body);
}

/* Of a 32-bit process whose ticks are milliseconds. */
static struct buffer begin_trace(uint32_t version)
{
    static const uint16_t date[] = {2026, 1, 1, 5, 10, 0, 0, 0};
    struct buffer out = {.limit = LIMIT}, body = out;

    buffer_add(&out, TEXT_OF("Nettrace\24\0\0\0!FastSerialization.1"));
    for (size_t i = 0; i < COUNT_OF(date); i++)
        add(&body, date[i], 2);
    add(&body, START_TICKS, 8);
    add(&body, 1000, 8);
    add(&body, 4, 4);
    add(&body, 1234, 12);
    add_object(&out, "Trace", version, &body);
    return out;
}

struct record {
    uint32_t kind, thread, sequence, ms;
    bool is_sorted;
    struct text payload;
};

/* In the form without compression, which no file of ours has. */
static void add_block(struct buffer *out, const char *type, const struct record *records,
                      size_t count)
{
    struct buffer body = {.limit = LIMIT};

    add(&body, 20, 20);
    for (const struct record *each = records; each < records + count; each++) {
        add(&body, 76 + each->payload.size, 4);
        add(&body, each->kind | (uint32_t)each->is_sorted << 31, 4);
        add(&body, each->sequence, 4);
        add(&body, each->thread, 8);
        add(&body, each->thread, 16);
        add(&body, START_TICKS + each->ms, 40);
        add(&body, each->payload.size, 4);
        buffer_add(&body, each->payload);
        add(&body, 0, -body.size % 4);
    }
    add_object(out, type, 2, &body);
}

#define ADD_EVENTS(out, ...)                                     \
    add_block(out, "EventBlock", (struct record[]){__VA_ARGS__}, \
              COUNT_OF(((struct record[]){__VA_ARGS__})))

static struct buffer begin_with_kind(const char *provider, uint32_t id)
{
    struct buffer out = begin_trace(5), kind = {.limit = LIMIT};

    add(&kind, KIND, 4);
    add_wide(&kind, provider);
    add(&kind, id, 4);
    add_wide(&kind, "");
    add(&kind, 0, 20);
    add_block(&out, "MetadataBlock", &(struct record){.payload = buffer_text(&kind)}, 1);
    buffer_release(&kind);
    return out;
}

/* What has not been pushed yet. */
static void push_from(struct nettrace *reader, const struct buffer *stream, size_t *at)
{
    struct error err;

    unit_keep_input(buffer_text(stream));
    assert_true(nettrace_push(reader, bytes_skip(bytes_from_text(buffer_text(stream)), *at), &err));
    *at = stream->size;
}

static void expect_ready(struct nettrace *reader, const char *expected)
{
    struct buffer seen = {.limit = LIMIT};

    for (struct nettrace_event event; nettrace_next(reader, &event);)
        buffer_add_format(&seen, "%" PRId64 "%.*s ",
                          (event.time_ns - nettrace_header(reader)->start_ns) / NS_PER_MS,
                          TEXT_ARGS(bytes_as_text(event.payload)));
    assert_text(text_trim(buffer_text(&seen)), expected);
    buffer_release(&seen);
}

TEST(events_wait_until_no_earlier_one_can_follow)
{
    struct buffer stream = begin_with_kind("P", 1);
    struct nettrace *reader = nettrace_new();
    size_t at = 0;

    ADD_EVENTS(&stream, {KIND, 1, 1, 10, true, TEXT_OF("a")}, {KIND, 1, 2, 40, false, TEXT_OF("b")},
               {KIND, 1, 3, 60, false, TEXT_OF("cc")});
    push_from(reader, &stream, &at);
    expect_ready(reader, "10a");
    ADD_EVENTS(&stream, {KIND, 2, 1, 20, true, TEXT_OF("d")}, {KIND, 2, 2, 60, false, TEXT_OF("e")},
               {KIND, 3, 1, 50, true, TEXT_OF("f")});
    push_from(reader, &stream, &at);
    expect_ready(reader, "20d 40b 50f");
    nettrace_flush(reader);
    expect_ready(reader, "60cc 60e");
    assert_int_equal(nettrace_take_lost(reader), 0);
    nettrace_free(reader);
    buffer_release(&stream);
}

TEST(gaps_in_a_threads_numbers_are_lost_events)
{
    struct buffer stream = begin_with_kind("P", 1), point = {.limit = LIMIT};
    struct nettrace *reader = nettrace_new();
    size_t at = 0;

    /* The last is a new thread with an old id. */
    ADD_EVENTS(&stream, {KIND, 1, 3}, {KIND, 2, 1}, {KIND, 1, 14}, {KIND, 1, 1});
    push_from(reader, &stream, &at);
    assert_int_equal(nettrace_take_lost(reader), 2 + 10);

    add(&point, 0, 8);
    add(&point, 1, 4);
    add(&point, 2, 8);
    add(&point, 101, 4);
    add_object(&stream, "SPBlock", 2, &point);
    ADD_EVENTS(&stream, {KIND, 2, 102});
    push_from(reader, &stream, &at);
    assert_int_equal(nettrace_take_lost(reader), 100);
    nettrace_free(reader);
    buffer_release(&stream);
}

TEST(a_stream_that_never_says_it_is_sorted_is_not_held_whole)
{
    static const char payload[1 << 20];
    struct buffer stream = begin_with_kind("P", 1);
    struct nettrace *reader = nettrace_new();
    size_t at = 0, told = 0;

    for (uint32_t i = 1; i <= 20; i++) {
        ADD_EVENTS(&stream, {KIND, 1, i, i, false, {payload, sizeof payload}});
        push_from(reader, &stream, &at);
        for (struct nettrace_event event; nettrace_next(reader, &event);)
            told++;
        assert_true((i - told) * sizeof payload <= NETTRACE_MAX_HELD);
    }
    assert_int_equal(nettrace_take_lost(reader), 0);
    nettrace_free(reader);
    buffer_release(&stream);
}

TEST(the_runtimes_events_get_names_and_follow_the_size_of_pointers)
{
    struct buffer stream = begin_with_kind(NETTRACE_RUNTIME_PROVIDER, 10), tick = {.limit = LIMIT};
    struct nettrace *reader = nettrace_new();
    struct nettrace_fields fields = {0};
    struct nettrace_event event;

    add(&tick, 0, 10);
    add(&tick, 106000, 8);
    add(&tick, 0xDEADBEEF, 4);
    add_wide(&tick, "Shop.Order");
    ADD_EVENTS(&stream, {KIND, 1, 1, 0, true, buffer_text(&tick)});
    push_from(reader, &stream, &(size_t){0});
    assert_true(nettrace_next(reader, &event));
    nettrace_fields_decode(&fields, event.kind, event.payload);

    assert_text(event.kind->name, "GCAllocationTick");
    assert_near(nettrace_fields_number(&fields, "AllocationAmount64"), 106000);
    assert_text(nettrace_fields_text(&fields, "TypeName"), "Shop.Order");
    assert_int_equal(nettrace_fields_find(&fields, "HeapIndex").type, VALUE_NULL);
    nettrace_fields_release(&fields);
    nettrace_free(reader);
    buffer_release(&tick);
    buffer_release(&stream);
}

static void expect_refusal(struct buffer stream, const char *cause, const char *ready)
{
    struct nettrace *reader = nettrace_new();
    struct error err;

    assert_false(nettrace_push(reader, bytes_from_text(buffer_text(&stream)), &err));
    assert_contains(err.message, cause);
    expect_ready(reader, ready);
    nettrace_free(reader);
    buffer_release(&stream);
}

TEST(damage_is_named_and_what_came_before_it_is_kept)
{
    struct buffer stream = begin_with_kind("P", 1);

    ADD_EVENTS(&stream, {KIND, 1, 1, 5}, {KIND + 1, 1, 2, 6});
    expect_refusal(stream, "kind 8, which was never described", "5");
    stream = begin_trace(4);
    buffer_add(&stream, TEXT_OF("\5\5\1\2\0\0\0\2\0\0\0\1\0\0\0X\6\0\0\0\177"));
    expect_refusal(stream, "damaged at byte 102: a block is larger than the limit", "");
    expect_refusal(begin_trace(3), "version 3 of nettrace", "");
    expect_refusal(begin_trace(7), "version 7 of nettrace", "");
}

/* Decodes every event, and writes out those of one provider. */
static size_t read_in_parts(struct bytes rest, size_t part, const char *provider,
                            struct buffer *shown)
{
    struct nettrace *reader = nettrace_new();
    struct nettrace_fields fields = {0};
    struct error err;
    size_t count = 0;

    for (bool has_more = true; has_more; rest = bytes_skip(rest, part)) {
        has_more = rest.size > 0 && nettrace_push(reader, bytes_head(rest, part), &err);
        if (rest.size == 0)
            nettrace_finish(reader, &err);
        for (struct nettrace_event event; nettrace_next(reader, &event); count++) {
            nettrace_fields_decode(&fields, event.kind, event.payload);
            for (size_t i = 0; text_is(event.kind->provider, provider) && i < fields.count; i++) {
                if (fields.all[i].value.type == VALUE_STRING)
                    buffer_add_format(shown, "%.*s=%.*s ", TEXT_ARGS(fields.all[i].name),
                                      TEXT_ARGS(fields.all[i].value.text));
            }
        }
    }
    nettrace_fields_release(&fields);
    nettrace_free(reader);
    return count;
}

TEST(a_real_trace_with_arrays_reads_alike_however_it_is_cut)
{
    static const size_t parts[] = {1, 777, LIMIT};
    struct buffer file =
        unit_read(unit_shared_file("nettrace/eventpipe-dotnetcore5.0-win-x64-arraytypes.nettrace"));

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct buffer shown = {.limit = LIMIT};

        assert_int_equal(read_in_parts(bytes_from_text(buffer_text(&file)), parts[i],
                                       "TestEventSource0", &shown),
                         1970);
        assert_contains(buffer_string(&shown), "1238846140,1366609043] arg1=[26494,17115,-7229,");
        assert_contains(buffer_string(&shown), "\"㎯\",\"隍\",\"ᳯ\",\"诤\"]");
        buffer_release(&shown);
    }
    buffer_release(&file);
}

TEST(a_damaged_byte_costs_no_event_that_lies_before_it)
{
    struct buffer file = unit_read(unit_shared_file("nettrace/net10.0.0-web.nettrace"));
    struct bytes bytes = bytes_from_text(buffer_text(&file));

    for (size_t at = 200; at < file.size; at += 499) {
        /* A block is some thousands of bytes, and one whose frame is hit is lost whole. */
        size_t before = read_in_parts(bytes_head(bytes, at / 2), LIMIT, "", NULL);

        file.data[at] = (char)~file.data[at];
        assert_true(at < file.size / 2 || read_in_parts(bytes, LIMIT, "", NULL) >= before);
        read_in_parts(bytes, 4096, "", NULL);
        file.data[at] = (char)~file.data[at];
    }
    buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_wait_until_no_earlier_one_can_follow),
        cmocka_unit_test(gaps_in_a_threads_numbers_are_lost_events),
        cmocka_unit_test(a_stream_that_never_says_it_is_sorted_is_not_held_whole),
        cmocka_unit_test(the_runtimes_events_get_names_and_follow_the_size_of_pointers),
        cmocka_unit_test(damage_is_named_and_what_came_before_it_is_kept),
        cmocka_unit_test(a_real_trace_with_arrays_reads_alike_however_it_is_cut),
        cmocka_unit_test(a_damaged_byte_costs_no_event_that_lies_before_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
