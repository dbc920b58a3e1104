#include "support/unit.h"

#include "formats/protobuf.h"

static void check_bytes(struct buffer *buffer, struct text expected)
{
    assert_int_equal(buffer->size, expected.size);
    assert_memory_equal(buffer->data, expected.data, expected.size);
    buffer_release(buffer);
}

static struct protobuf_field only_field(struct bytes bytes)
{
    struct cursor message = {bytes};
    struct protobuf_field field;

    assert_true(protobuf_next(&message, &field));
    assert_int_equal(cursor_left(&message), 0);
    return field;
}

TEST(each_type_has_its_bytes)
{
    struct buffer buffer = {.limit = 100};

    protobuf_add_varint(&buffer, 1, 150);
    check_bytes(&buffer, TEXT_OF("\x08\x96\x01"));
    protobuf_add_varint(&buffer, 16, (uint64_t)INT64_C(-2));
    check_bytes(&buffer, TEXT_OF("\x80\x01\xFE\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"));
    protobuf_add_double(&buffer, 4, -1.5);
    check_bytes(&buffer, TEXT_OF("\x21\0\0\0\0\0\0\xF8\xBF"));
    protobuf_add_text(&buffer, 2, TEXT_OF("xyz"));
    check_bytes(&buffer, TEXT_OF("\x12\x03xyz"));
}

TEST(nested_messages_read_back_on_both_sides_of_each_longer_size)
{
    static const size_t sizes[] = {0, 123, 124, 125, 126, 127, 128, 16377, 16380, 16381, 16384};
    static char filler[16384];

    for (size_t i = 0; i < sizeof filler; i++)
        filler[i] = (char)(i % 251);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct buffer buffer = {.limit = 20000};
        size_t outer = protobuf_begin(&buffer, 1);
        size_t inner = protobuf_begin(&buffer, 2);

        protobuf_add_text(&buffer, 3, (struct text){filler, sizes[i]});
        protobuf_end(&buffer, inner);
        protobuf_end(&buffer, outer);

        struct protobuf_field field = {.bytes = bytes_from_text(buffer_text(&buffer))};
        for (uint32_t number = 1; number <= 3; number++) {
            field = only_field(field.bytes);
            assert_int_equal(field.number, number);
        }
        assert_true(text_equal(bytes_as_text(field.bytes), (struct text){filler, sizes[i]}));
        buffer_release(&buffer);
    }
}

TEST(a_size_that_no_longer_fits_fails_the_buffer)
{
    static const char filler[128];
    struct buffer buffer = {.limit = 2 + sizeof filler};
    size_t start = protobuf_begin(&buffer, 1);

    buffer_add(&buffer, (struct text){filler, sizeof filler});
    assert_false(buffer.failed);
    protobuf_end(&buffer, start);
    assert_true(buffer.failed);
    buffer_release(&buffer);
}

TEST(numbers_are_read)
{
    assert_int_equal(only_field(bytes_from_text(TEXT_OF("\x08\x96\x01"))).value, 150);
    assert_int_equal(only_field(bytes_from_text(TEXT_OF("\x0D\x01\x02\0\0"))).value, 0x201);
    assert_int_equal(only_field(bytes_from_text(TEXT_OF("\x09\x01\0\0\0\0\0\0\x02"))).value,
                     UINT64_C(0x0200000000000001));
}

TEST(what_is_no_field_fails_the_cursor)
{
    const struct text wrong[] = {
        TEXT_OF("\x08"),                                             /* no value */
        TEXT_OF("\x08\x80"),                                         /* half of one */
        TEXT_OF("\x08\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x01"), /* too long */
        TEXT_OF("\x09\x01\x02"),
        TEXT_OF("\x0A\x04xyz"),
        TEXT_OF("\x0A\x81\x80\x80\x80\x10x"), /* 2^32 + 1 bytes */
        TEXT_OF("\x00\x01"),                  /* field 0 */
        TEXT_OF("\x88\x80\x80\x80\x10\x01"),  /* field 2^29 + 1 */
        TEXT_OF("\x0B"),                      /* a group */
        TEXT_OF("\x0F"),
    };

    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct cursor message = {bytes_from_text(wrong[i])};
        struct protobuf_field field;

        assert_false(protobuf_next(&message, &field));
        assert_true(message.failed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_has_its_bytes),
        cmocka_unit_test(nested_messages_read_back_on_both_sides_of_each_longer_size),
        cmocka_unit_test(a_size_that_no_longer_fits_fails_the_buffer),
        cmocka_unit_test(numbers_are_read),
        cmocka_unit_test(what_is_no_field_fails_the_cursor),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
