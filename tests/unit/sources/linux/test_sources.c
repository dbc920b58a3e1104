#include "base/hash.h"
#include "sources/linux/rig.h"
#include "sources/linux/sources.h"

#include <limits.h>
#include <stdio.h>

static const struct {
    const struct source_class *class;
    const char *file;
} inputs[] = {
    {&processor_source, "proc/stat"},
    {&processor_source, "proc/interrupts"},
    {&processor_source, "proc/softirqs"},
    {&system_source, "proc/stat"},
    {&system_source, "proc/loadavg"},
    {&system_source, "proc/uptime"},
    {&memory_source, "proc/meminfo"},
    {&paging_file_source, "proc/swaps"},
    {&pressure_source, "proc/pressure/io"},
    {&physical_disk_source, "proc/diskstats"},
    {&network_interface_source, "proc/net/dev"},
    {&transport_source, "proc/net/snmp"},
    {&transport_source, "proc/net/snmp6"},
};

enum { DAMAGES_PER_FILE = 60 };

/* Cuts the text at a place that the seed picks, or puts something odd there. */
static const char *damage(struct buffer *damaged, struct text text, uint64_t seed)
{
    static const char *const oddities[] = {
        NULL, "\n", " ", ":", "-", "\xff", "18446744073709551615"};
    const char *oddity = oddities[seed % COUNT_OF(oddities)];
    size_t at = (size_t)(hash_pair(seed, text.size) % text.size);

    buffer_truncate(damaged, 0);
    buffer_add(damaged, text_head(text, at));
    if (oddity) {
        buffer_add_string(damaged, oddity);
        buffer_add(damaged, text_skip(text, at + 1));
    }
    return buffer_string(damaged);
}

TEST(every_source_recovers_from_a_damaged_file)
{
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        struct rig *rig = rig_open(inputs[i].class, "linux-vm");
        struct buffer damaged = {.limit = 1 << 20};
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/../%s", rig_proc_root(rig), inputs[i].file);
        struct buffer whole = unit_read(path);
        for (uint64_t seed = 0; seed < DAMAGES_PER_FILE; seed++) {
            rig_write(rig, inputs[i].file, damage(&damaged, buffer_text(&whole), seed));
            rig_try_read(rig);
        }
        rig_write(rig, inputs[i].file, buffer_string(&whole));
        rig_read(rig);
        buffer_release(&whole);
        buffer_release(&damaged);
        rig_close(rig);
    }
}

TEST(every_counter_has_a_type_and_help)
{
    for (const struct source_class *const *class = source_classes; *class; class ++) {
        for (const struct schema *const *schema = (*class)->schemas; schema && *schema; schema++) {
            for (size_t i = 0; i < (*schema)->counter_count; i++) {
                assert_non_null(counter_type_find((*schema)->counters[i].type));
                assert_non_null((*schema)->counters[i].help);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_source_recovers_from_a_damaged_file),
        cmocka_unit_test(every_counter_has_a_type_and_help),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
