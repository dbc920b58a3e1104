/* What another user can do to a file on Windows and not under Wine. Stand-ins for two calls answer
 * as Microsoft documents it. */
#include "support/app_rig.h"
#include "support/unit.h"

#include <windows.h>
#include <winternl.h>

static const struct tacho_counter counter = {"Bytes", TACHO_TOTAL};

static struct app_rig rig;
static size_t oplocks_left;
static bool are_bytes_locked;

static void (*find_real(const char *library, const char *name))(void)
{
    return (void (*)(void))GetProcAddress(GetModuleHandleA(library), name);
}

#define REAL(library, name) ((__typeof__(name) *)find_real(library, #name))

/* NOLINTNEXTLINE: Windows gives the names */
NTSTATUS NTAPI NtOpenFile(HANDLE *file, ACCESS_MASK access, OBJECT_ATTRIBUTES *attributes,
                          IO_STATUS_BLOCK *result, ULONG sharing, ULONG options)
{
    enum { OPLOCK_BREAK_IN_PROGRESS = 0x108 };
    NTSTATUS status = REAL("ntdll", NtOpenFile)(file, access, attributes, result, sharing, options);

    assert_true(options & FILE_COMPLETE_IF_OPLOCKED);
    if (status != 0 || oplocks_left == 0)
        return status;
    oplocks_left--;
    return OPLOCK_BREAK_IN_PROGRESS;
}

static BOOL WINAPI read_file(HANDLE file, void *bytes, DWORD size, DWORD *got, OVERLAPPED *place)
{
    if (!are_bytes_locked)
        return REAL("kernel32", ReadFile)(file, bytes, size, got, place);
    SetLastError(ERROR_LOCK_VIOLATION);
    return FALSE;
}

/* NOLINTNEXTLINE: the linker gives the name */
__typeof__(ReadFile) *__imp_ReadFile = read_file;

static struct tacho *open_with(const char *instance, uint64_t amount)
{
    struct tacho *stats = tacho_open("Server", instance, &counter, 1);

    assert_non_null(stats);
    tacho_add(stats, 0, amount);
    return stats;
}

TEST(a_file_with_an_opportunistic_lock_is_named_and_hides_no_other)
{
    app_rig_open(&rig);

    struct tacho *blue = open_with("blue", 5);
    struct tacho *green = open_with("green", 5);
    oplocks_left = 1;
    app_rig_read(&rig);
    assert_contains(buffer_string(&rig.problems), "opportunistic lock");
    assert_int_equal(app_rig_cell(&rig, "_Total", "Bytes").value, 5);
    tacho_close(blue);
    tacho_close(green);
    app_rig_close(&rig);
}

TEST(a_lock_on_its_bytes_does_not_hide_a_segment)
{
    app_rig_open(&rig);

    struct tacho *blue = open_with("blue", 42);
    are_bytes_locked = true;
    app_rig_read(&rig);
    are_bytes_locked = false;
    assert_string_equal(buffer_string(&rig.problems), "");
    assert_int_equal(app_rig_cell(&rig, "blue", "Bytes").value, 42);
    tacho_close(blue);
    app_rig_close(&rig);
}

TEST(a_folder_is_listed_to_its_end)
{
    struct tacho *all[150];

    app_rig_open(&rig);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        all[i] = open_with("worker", 1);
    app_rig_read(&rig);
    assert_int_equal(app_rig_cell(&rig, "_Total", "Bytes").value, COUNT_OF(all));
    for (size_t i = 0; i < COUNT_OF(all); i++)
        tacho_close(all[i]);
    app_rig_close(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_with_an_opportunistic_lock_is_named_and_hides_no_other),
        cmocka_unit_test(a_lock_on_its_bytes_does_not_hide_a_segment),
        cmocka_unit_test(a_folder_is_listed_to_its_end),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
