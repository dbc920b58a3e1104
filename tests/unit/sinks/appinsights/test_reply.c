#include "sinks/appinsights/reply.h"
#include "support/unit.h"

#define ITEM(count) "{\"data\":{\"baseData\":{\"metrics\":[{\"count\":" #count "}]}}}\n"
#define FAILED(index, status) "{\"index\":" #index ",\"statusCode\":" #status "}"
#define ERRORS(list) "{\"errors\":[" list "]}"

TEST(sorts_the_items_by_what_the_reply_says)
{
    static const struct {
        unsigned status;
        const char *reply;
        struct verdict verdict;
        const char *again;
    } cases[] = {
        {200, ERRORS(""), {VERDICT_DELIVERED}},
        {204, "", {VERDICT_DELIVERED}},
        {206, ERRORS(FAILED(2, 429) "," FAILED(0, 400)), {VERDICT_DELIVERED, 1, 4}, ITEM(4)},
        {206, ERRORS(FAILED(1, 408) "," FAILED(1, 408)), {VERDICT_DELIVERED, 0, 2}, ITEM(2)},
        {400,
         ERRORS(FAILED(0, 400) "," FAILED(1, 500) "," FAILED(2, 400)),
         {VERDICT_DELIVERED, 5, 2},
         ITEM(2)},
        {400, ERRORS(FAILED(0, 400)), {VERDICT_REFUSED}},
        {206, ERRORS(FAILED(3, 500)), {VERDICT_REFUSED}},
        {206, ERRORS(FAILED(-1, 500)), {VERDICT_REFUSED}},
        {206, ERRORS("7"), {VERDICT_REFUSED}},
        {206, ERRORS(""), {VERDICT_REFUSED}},
        {206, "", {VERDICT_REFUSED}},
        {402, "", {VERDICT_REFUSED}},
        {501, "", {VERDICT_REFUSED}},
        {439, "", {VERDICT_RETRY, .is_throttled = true}},
        {502, "<html>", {VERDICT_RETRY}},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct http_reply reply = {cases[i].status, .body = {.limit = 1000}};
        struct buffer again = {.limit = 1000};
        struct buffer remark = {.limit = 1000};

        buffer_add_string(&reply.body, cases[i].reply);
        struct verdict verdict = appinsights_judge(&(struct hearing){
            &reply, bytes_from_text(TEXT_OF(ITEM(1) ITEM(2) ITEM(4))), &again, &remark});
        assert_int_equal(verdict.kind, cases[i].verdict.kind);
        assert_int_equal(verdict.values_refused, cases[i].verdict.values_refused);
        assert_int_equal(verdict.values_again, cases[i].verdict.values_again);
        assert_int_equal(verdict.is_throttled, cases[i].verdict.is_throttled);
        assert_text(buffer_text(&again), cases[i].again ? cases[i].again : "");
        buffer_release(&reply.body);
        buffer_release(&again);
        buffer_release(&remark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_the_items_by_what_the_reply_says),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
