#include "support/unit.h"
#include "web/request.h"

TEST(a_head_may_come_in_pieces_of_any_size)
{
    const struct text head = TEXT_OF("HEAD http://h:1/metrics?a=b HTTP/1.1\r\nEmpty:\r\n"
                                     "accept: a/b;v=1;q=0.75 , C/D\r\nAccept: e/f;q=0\r\n\r\n");
    struct request request = {0};

    for (size_t step = 1; step <= head.size; step++) {
        struct text rest = head;

        request_begin(&request);
        for (; rest.size > step; rest = text_skip(rest, step))
            assert_int_equal(request_read(&request, text_head(rest, step)), REQUEST_PARTIAL);
        assert_int_equal(request_read(&request, rest), REQUEST_WHOLE);
        assert_string_equal(request.method, "HEAD");
        assert_text(request.path, "/metrics");
        assert_true(request.wants_more);
        assert_int_equal(request_weight(&request, "Accept", "a/b"), 750);
        assert_int_equal(request_weight(&request, "Accept", "c/d"), 1000);
        assert_int_equal(request_weight(&request, "Accept", "e/f"), 0);
        assert_int_equal(request_weight(&request, "Empty", "a/b"), -1);
    }
    request_release(&request);
}

TEST(a_body_or_another_request_ends_the_connection)
{
    static const char *const heads[] = {
        "GET / HTTP/1.1\r\nContent-Length: 1\r\n\r\n",
        "GET / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
        "GET / HTTP/1.1\r\nConnection: close\r\n\r\n",
        "GET / HTTP/1.1\r\n\r\nG",
    };
    struct request request = {0};

    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        request_begin(&request);
        assert_int_equal(request_read(&request, text_from(heads[i])), REQUEST_WHOLE);
        assert_false(request.wants_more);
    }
    request_release(&request);
}

TEST(endless_empty_lines_are_too_large)
{
    struct request request = {0};

    request_begin(&request);
    for (size_t size = 2; size < REQUEST_MAX_BYTES; size += 2)
        assert_int_equal(request_read(&request, TEXT_OF("\r\n")), REQUEST_PARTIAL);
    assert_int_equal(request_read(&request, TEXT_OF("\r\n")), REQUEST_TOO_LARGE);
    request_release(&request);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_head_may_come_in_pieces_of_any_size),
        cmocka_unit_test(a_body_or_another_request_ends_the_connection),
        cmocka_unit_test(endless_empty_lines_are_too_large),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
