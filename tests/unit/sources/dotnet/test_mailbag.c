#include "sources/dotnet/mailbag.h"
#include "support/unit.h"

#include <string.h>

struct receipt {
    uint64_t events, lost;
};

static void on_event(void *context, const struct event *event)
{
    struct receipt *receipt = context;

    assert_int_equal(event->id, receipt->events++);
    assert_text(event->provider, "Shop");
    assert_text(event->fields[0].name, "item");
    assert_text(text_head(event->fields[0].value.text, 3), "tea");
    assert_int_equal(event->fields[1].value.integer, 7);
}

static void on_lost(void *context, uint64_t count)
{
    ((struct receipt *)context)->lost += count;
}

TEST(events_are_copied_until_it_is_full_and_then_counted)
{
    enum { SIZE = (1 << 20) + 1 };
    static char text[SIZE];
    const struct field fields[] = {{TEXT_OF("item"), value_string((struct text){text, SIZE})},
                                   {TEXT_OF("price"), value_long(7)}};
    struct mailbag bag = {0};
    struct unit_log said;
    struct mailbag_warnings warnings = {unit_log_start(&said)};

    unit_cap_memory(64);
    for (int round = 0; round < 2; round++) {
        struct receipt receipt = {0};

        memcpy(text, "tea", sizeof "tea");
        for (int64_t id = 0; id < 20; id++)
            mailbag_add(&bag, &(struct event){0, TEXT_OF("Shop"), {0}, id, 1, fields, 2});
        text[0] = '?';
        mailbag_deliver(&bag,
                        &(struct event_handler){on_event, NULL, NULL, on_lost, NULL, &receipt},
                        &warnings);
        assert_int_equal(receipt.events, 15);
        assert_int_equal(receipt.lost, 5);
    }
    assert_int_equal(unit_count(said.lines, "the limit of 16 MB"), 1);
    mailbag_release(&bag);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_copied_until_it_is_full_and_then_counted),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
