#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

#include <math.h>

TEST(reads_each_column)
{
    struct rig *rig = rig_open(&network_interface_source, "linux-old");

    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Network Interface"), "lo eth0");
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Bytes Total/sec"), 4500000000);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Bytes Sent/sec"), 500000000);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Packets/sec"), 5000000);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Packets Received Errors"), 1);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Packets Received Discarded"), 2);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Packets Received Multicast/sec"), 6);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Packets Outbound Errors"), 7);
    assert_int_equal(rig_raw(rig, "\\Network Interface(eth0)\\Packets Outbound Discarded"), 8);
    rig_close(rig);
}

TEST(bandwidth_is_absent_unless_the_link_has_a_speed)
{
    struct rig *rig = rig_open(&network_interface_source, "linux-vm");

    rig_write(rig, "sys/class/net/eth0/speed", "25000\n");
    rig_write(rig, "sys/class/net/ifb0/speed", "-1\n");
    rig_write(rig, "sys/class/net/ifb1/speed", "4294967295\n");
    rig_read(rig);
    assert_near(rig_value(rig, "\\Network Interface(eth0)\\Current Bandwidth"), 25e9);
    assert_false(rig_cell(rig, "\\Network Interface(ifb0)\\Current Bandwidth").is_present);
    assert_false(rig_cell(rig, "\\Network Interface(ifb1)\\Current Bandwidth").is_present);
    assert_false(rig_cell(rig, "\\Network Interface(lo)\\Current Bandwidth").is_present);
    rig_close(rig);
}

TEST(another_root_is_seen_as_its_first_process_sees_it)
{
    struct rig *rig = rig_open(&network_interface_source, "linux-vm");

    rig_write(rig, "proc/1/net/dev", "host0: 1 1 0 0 0 0 0 0 1 1 0 0 0 0 0 0\n");
    rig_read(rig);
    assert_string_equal(rig_instances(rig, "Network Interface"), "host0");
    rig_close(rig);
}

TEST(an_interface_made_anew_is_a_gap_in_every_rate)
{
    struct rig *rig = rig_open(&network_interface_source, NULL);

    rig_write(rig, "proc/net/dev", "tun0: 9000 90 0 0 0 0 0 0 10 1 0 0 0 0 0 0\n");
    rig_read(rig);
    rig_write(rig, "proc/net/dev", "tun0: 100 1 0 0 0 0 0 0 99000 99 0 0 0 0 0 0\n");
    rig_read(rig);
    assert_true(isnan(rig_value(rig, "\\Network Interface(tun0)\\Bytes Total/sec")));
    rig_read(rig);
    assert_near(rig_value(rig, "\\Network Interface(tun0)\\Bytes Total/sec"), 0);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_each_column),
        cmocka_unit_test(bandwidth_is_absent_unless_the_link_has_a_speed),
        cmocka_unit_test(another_root_is_seen_as_its_first_process_sees_it),
        cmocka_unit_test(an_interface_made_anew_is_a_gap_in_every_rate),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
