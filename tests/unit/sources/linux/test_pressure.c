#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

TEST(has_the_resources_that_the_kernel_has)
{
    struct rig *rig = rig_open(&pressure_source, "linux-vm");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Pressure"), "cpu memory io");
    assert_int_equal(rig_raw(rig, "\\Pressure(io)\\% Some Stall Time"), 95245330);
    assert_int_equal(rig_raw(rig, "\\Pressure(io)\\% Full Stall Time"), 87821600);
    assert_false(rig_cell(rig, "\\Pressure(cpu)\\% Full Stall Time").is_present);
    rig_write(rig, "proc/pressure/irq", "full avg10=0.00 avg60=0.00 avg300=0.00 total=7\n");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\Pressure(irq)\\% Full Stall Time"), 70);
    assert_false(rig_cell(rig, "\\Pressure(irq)\\% Some Stall Time").is_present);
    rig_close(rig);
}

TEST(an_old_kernel_has_none)
{
    struct rig *rig = rig_open(&pressure_source, "linux-old");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Pressure"), "");
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_the_resources_that_the_kernel_has),
        cmocka_unit_test(an_old_kernel_has_none),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
