#include "rig.h"
#include "sources/windows/portable/checkup.h"

/* Checks the one finding, and takes it. */
static void check(struct findings *findings, enum verdict verdict, const char *repair)
{
    assert_int_equal(findings->count, 1);
    assert_int_equal(findings->all[0].verdict, verdict);
    assert_string_equal(findings->all[0].repair, repair);
    findings_release(findings);
}

TEST(missing_rights_are_repaired_with_the_groups_local_name)
{
    const char *repair = "net localgroup \"Leistungsüberwachungsbenutzer\" \"AD\\svc\" /add";
    struct rights rights = {"AD\\svc", "Leistungsüberwachungsbenutzer"};
    struct findings findings = {0};

    checkup_rights(&rights, &findings);
    check(&findings, VERDICT_LIMITED, repair);
    rights.is_entitled = true;
    checkup_rights(&rights, &findings);
    check(&findings, VERDICT_OK, "");
    rights.is_denied = true;
    checkup_rights(&rights, &findings);
    check(&findings, VERDICT_BROKEN, repair);
}

TEST(a_provider_that_is_disabled_only_for_32_bits_is_in_order)
{
    const struct perf_names names = {0};
    struct findings findings = {0};

    checkup_registration(&(struct registration){"PerfOS", 2}, &names, &findings);
    assert_int_equal(findings.count, 0);
    checkup_registration(&(struct registration){"perfos", 4}, &names, &findings);
    check(&findings, VERDICT_BROKEN, "lodctr /E:\"perfos\"");
    checkup_registration(&(struct registration){"BITS", 1}, &names, &findings);
    check(&findings, VERDICT_LIMITED, "lodctr /E:\"BITS\"");
}

TEST(missing_names_are_blamed_on_a_provider_only_when_the_table_is_sound)
{
    const struct registration registration = {"BITS", .last_counter = 3000};
    struct perf_names names = {0};
    struct findings findings = {0};

    checkup_registration(&registration, &names, &findings);
    checkup_names(&names, NULL, &findings);
    check(&findings, VERDICT_BROKEN, "lodctr /R");
    rig_load(&names, PERF_TABLE_NAMES, SOUND_NAMES);
    checkup_registration(&registration, &names, &findings);
    check(&findings, VERDICT_LIMITED, "lodctr /R");
    rig_load(&names, PERF_TABLE_NAMES, SOUND_NAMES "|3000|Bytes");
    checkup_registration(&registration, &names, &findings);
    checkup_names(&names, NULL, &findings);
    check(&findings, VERDICT_OK, "");
    perf_names_release(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_rights_are_repaired_with_the_groups_local_name),
        cmocka_unit_test(a_provider_that_is_disabled_only_for_32_bits_is_in_order),
        cmocka_unit_test(missing_names_are_blamed_on_a_provider_only_when_the_table_is_sound),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
