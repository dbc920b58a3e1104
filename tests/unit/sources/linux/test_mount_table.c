#include "sources/linux/mount_table.h"
#include "support/unit.h"

#define ROOT "1 0 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"

/* `expected` lists the points, each followed by `!` if it is risky and then by `;`. */
static void check(const char *mountinfo, const char *expected)
{
    struct mount_table table = {0};
    struct buffer points = {.limit = 4096};
    struct error err;

    assert_true(mount_table_parse(&table, text_from(mountinfo), &err));
    for (size_t i = 0; i < table.count; i++)
        buffer_add_format(&points, "%s%s;", table.mounts[i].point,
                          table.mounts[i].is_risky ? "!" : "");
    assert_text(buffer_text(&points), expected);
    buffer_release(&points);
    mount_table_release(&table);
}

TEST(filesystems_in_memory_are_left_out)
{
    check(ROOT "2 1 0:2 / /proc rw - proc proc rw\n"
               "3 1 0:3 / /run rw - tmpfs tmpfs rw\n"
               "4 3 8:17 / /run/media/stick rw - vfat /dev/sdb1 rw\n"
               "5 1 0:5 / /var/lib/lxcfs rw - fuse.lxcfs lxcfs rw\n",
          "/;/run/media/stick;");
}

TEST(an_overlay_or_an_image_counts_only_as_the_root)
{
    check("1 0 0:40 / / rw - overlay overlay rw\n"
          "2 1 0:41 / /var/lib/docker/overlay2/a/merged rw - overlay overlay rw\n"
          "3 1 7:0 / /snap/core/1 ro - squashfs /dev/loop0 ro\n",
          "/;");
}

TEST(escapes_are_decoded)
{
    check("2 1 8:2 / /a\\040b\\012c\\134d\\9\\04 rw - xfs /dev/sda2 rw\n", "/a b\nc\\d\\9\\04;");
}

TEST(a_filesystem_is_listed_once_where_it_shows_whole)
{
    check(ROOT "2 1 8:2 /www /srv rw - xfs /dev/sda2 rw\n"
               "3 1 8:2 / /mnt/data rw - xfs /dev/sda2 rw\n"
               "4 1 8:2 / /d rw - xfs /dev/sda2 rw\n"
               "5 1 8:1 /tmp /var/tmp rw - ext4 /dev/sda1 rw\n",
          "/;/mnt/data;");
}

TEST(the_root_wins_even_as_a_subvolume)
{
    check("2 1 0:30 / /pool rw - btrfs /dev/sda2 rw\n"
          "1 1 0:30 /@ / rw - btrfs /dev/sda2 rw\n",
          "/;");
}

TEST(what_is_mounted_over_is_hidden_with_all_below_it)
{
    check(ROOT "2 1 8:2 / /a rw - xfs /dev/sda2 rw\n"
               "3 2 8:3 / /a/below rw - xfs /dev/sda3 rw\n"
               "4 2 0:9 / /a rw - nfs4 nas:/a rw\n"
               "5 1 8:5 / /b/below rw - xfs /dev/sda5 rw\n"
               "6 5 8:6 / /b/below/deeper rw - xfs /dev/sda6 rw\n"
               "7 1 0:7 / /b rw - tmpfs tmpfs rw\n"
               "8 1 8:5 / /bb rw - xfs /dev/sda5 rw\n",
          "/;/a!;/bb;");
}

TEST(risk_comes_from_the_type_and_from_the_way_there)
{
    check(ROOT "2 1 0:2 / /nas rw - nfs4 nas:/ rw\n"
               "3 2 8:3 / /nas/local rw - ext4 /dev/sda3 rw\n"
               "4 1 0:4 / /new rw - unheardoffs  rw\n"
               "5 1 0:5 / /waiting rw - autofs systemd-1 rw\n"
               "6 1 0:6 / /efi rw - autofs systemd-1 rw\n"
               "7 6 8:7 / /efi rw - vfat /dev/sda7 rw\n",
          "/;/nas!;/nas/local!;/new!;/efi!;");
}

TEST(damaged_lines_and_cycles_cost_only_themselves)
{
    check("nonsense\n\n"
          "2 1 8 / /a rw - xfs /dev/sda2 rw\n"
          "3 1 8:3 / /b rw xfs /dev/sda3 rw\n"
          "4 5 8:4 / /c rw - xfs /dev/sda4 rw\n"
          "5 4 8:5 / /d rw - xfs /dev/sda5 rw\n" ROOT,
          "/;");
    check("", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filesystems_in_memory_are_left_out),
        cmocka_unit_test(an_overlay_or_an_image_counts_only_as_the_root),
        cmocka_unit_test(escapes_are_decoded),
        cmocka_unit_test(a_filesystem_is_listed_once_where_it_shows_whole),
        cmocka_unit_test(the_root_wins_even_as_a_subvolume),
        cmocka_unit_test(what_is_mounted_over_is_hidden_with_all_below_it),
        cmocka_unit_test(risk_comes_from_the_type_and_from_the_way_there),
        cmocka_unit_test(damaged_lines_and_cycles_cost_only_themselves),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
