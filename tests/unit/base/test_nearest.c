#include "support/unit.h"

#include "base/nearest.h"

static struct text nearest_to(const char *typed)
{
    static const char *const names[] = {"Process", "Processor", "Processor Information", "Memory",
                                        "Network Interface"};
    struct nearest nearest = {.typed = text_from(typed)};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        nearest_offer(&nearest, text_from(names[i]));
    return nearest.name;
}

TEST(slips_and_parts_find_their_name_and_nonsense_finds_none)
{
    assert_text(nearest_to("procesor"), "Processor");
    assert_text(nearest_to("Proces"), "Process");
    assert_text(nearest_to("Mmeory"), "Memory");
    assert_text(nearest_to("network"), "Network Interface");
    assert_text(nearest_to("Web Service"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_and_parts_find_their_name_and_nonsense_finds_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
