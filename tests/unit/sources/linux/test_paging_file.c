#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

TEST(without_swap_there_is_not_even_a_total)
{
    struct rig *rig = rig_open(&paging_file_source, "linux-vm");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Paging File"), "");
    rig_remove(rig, "proc/swaps");
    rig_read(rig);
    rig_close(rig);
}

TEST(the_peak_stays_and_the_total_goes_by_size)
{
    struct rig *rig = rig_open(&paging_file_source, NULL);

    rig_write(rig, "proc/swaps", "/my\\040swap file 1000 500 -2\n/dev/sda2 partition 3000 0 -3\n");
    rig_read(rig);
    rig_write(rig, "proc/swaps",
              "/my\\040swap file 1000 100 -2\n/dev/sda2 partition 3000 300 -3\n");
    rig_read(rig);
    assert_near(rig_value(rig, "\\Paging File(/my swap)\\% Usage"), 10);
    assert_near(rig_value(rig, "\\Paging File(/my swap)\\% Usage Peak"), 50);
    assert_near(rig_value(rig, "\\Paging File(_Total)\\% Usage"), 10);
    assert_near(rig_value(rig, "\\Paging File(_Total)\\% Usage Peak"), 20);
    assert_near(rig_value(rig, "\\Paging File(_Total)\\Used Bytes"), 400 * 1024);
    rig_close(rig);
}

TEST(an_area_that_comes_back_has_a_new_peak)
{
    struct rig *rig = rig_open(&paging_file_source, "linux-old");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Paging File"), "/dev/hda2 _Total");
    rig_write(rig, "proc/swaps", "");
    rig_read(rig);
    rig_write(rig, "proc/swaps", "/dev/hda2 partition 2097144 0 -1\n");
    rig_read(rig);
    assert_near(rig_value(rig, "\\Paging File(/dev/hda2)\\% Usage Peak"), 0);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_swap_there_is_not_even_a_total),
        cmocka_unit_test(the_peak_stays_and_the_total_goes_by_size),
        cmocka_unit_test(an_area_that_comes_back_has_a_new_peak),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
