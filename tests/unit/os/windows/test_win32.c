#include "os/windows/win32.h"
#include "support/unit.h"

#include <stdlib.h>

TEST(text_survives_the_way_to_wide_and_back)
{
    struct buffer narrow = {.limit = 100};
    wchar_t *wide = win32_widen(TEXT_OF("Büro 計 😀"));

    assert_memory_equal(wide, L"B\x00FCro \x8A08 \xD83D\xDE00", 10 * sizeof *wide);
    win32_add_wide_string(&narrow, wide);
    assert_text(buffer_text(&narrow), "Büro 計 😀");
    free(wide);
    buffer_release(&narrow);
}

TEST(half_a_surrogate_pair_is_replaced)
{
    struct buffer narrow = {.limit = 100};

    win32_add_wide_string(&narrow, L"a\xD83Dz");
    assert_text(buffer_text(&narrow), "a\uFFFDz");
    buffer_release(&narrow);
}

TEST(an_error_gives_the_cause_and_its_number)
{
    struct error err;

    assert_false(error_win32(&err, ERROR_ACCESS_DENIED, "cannot open %s", "x"));
    assert_contains(err.message, "cannot open x: access ");
    assert_contains(err.message, "denied (error 5)");
    assert_false(error_win32(&err, 0xE0001234, "cannot guess"));
    assert_string_equal(err.message, "cannot guess: unknown failure (error 0xE0001234)");
}

TEST(a_system_library_gives_its_functions)
{
    struct error err;
    DWORD(WINAPI * current_process_id)(void);
    HMODULE library = win32_load_system_library("kernel32.dll", &err);

    assert_true(win32_find_function(library, "GetCurrentProcessId", &current_process_id));
    assert_int_equal(current_process_id(), GetCurrentProcessId());
    assert_false(win32_find_function(library, "NoSuchFunction", &current_process_id));
    FreeLibrary(library);
}

TEST(what_lies_beside_the_program_is_not_loaded)
{
    struct error err;

    assert_non_null(GetModuleHandleW(L"test_os_windows_win32.exe"));
    assert_null(win32_load_system_library("test_os_windows_win32.exe", &err));
    assert_contains(err.message, "cannot load test_os_windows_win32.exe: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_survives_the_way_to_wide_and_back),
        cmocka_unit_test(half_a_surrogate_pair_is_replaced),
        cmocka_unit_test(an_error_gives_the_cause_and_its_number),
        cmocka_unit_test(a_system_library_gives_its_functions),
        cmocka_unit_test(what_lies_beside_the_program_is_not_loaded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
