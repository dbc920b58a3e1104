#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

TEST(finds_fields_by_name)
{
    struct rig *rig = rig_open(&transport_source, "linux-old");

    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Connections Active"), 11);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Connections Passive"), 12);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Connection Failures"), 13);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Connections Reset"), 14);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Connections Established"), 15);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Segments/sec"), 3300);
    assert_int_equal(rig_raw(rig, "\\TCPv4\\Segments Retransmitted/sec"), 18);
    assert_int_equal(rig_raw(rig, "\\UDPv4\\Datagrams/sec"), 450);
    assert_int_equal(rig_raw(rig, "\\UDPv4\\Datagrams No Port/sec"), 22);
    assert_int_equal(rig_raw(rig, "\\UDPv4\\Datagrams Received Errors"), 23);
    assert_false(rig_cell(rig, "\\UDPv4\\Receive Buffer Errors").is_present);
    assert_false(rig_cell(rig, "\\UDPv6\\Datagrams/sec").is_present);
    rig_close(rig);
}

TEST(udp_over_ipv6_has_counts_of_its_own)
{
    struct rig *rig = rig_open(&transport_source, "linux-vm");

    rig_write(rig, "proc/1/net/snmp6",
              "Udp6InDatagrams \t5\nUdp6OutDatagrams \t6\nUdpLite6InDatagrams \t7\n");
    rig_read(rig);
    assert_int_equal(rig_raw(rig, "\\UDPv6\\Datagrams/sec"), 11);
    assert_int_equal(rig_raw(rig, "\\UDPv4\\Datagrams/sec"), 103);
    rig_close(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_fields_by_name),
        cmocka_unit_test(udp_over_ipv6_has_counts_of_its_own),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
