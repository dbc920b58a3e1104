#include "setup/windows/files.h"

#include <sddl.h>
#include <string.h>
#include <wchar.h>

/* Administrators own it. They and SYSTEM may do anything, and every account may read and run. */
#define FOLDER_ACL L"O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;0x1200a9;;;WD)"

static bool join(wchar_t path[MAX_PATH], const wchar_t *folder, const wchar_t *name,
                 const wchar_t *ending)
{
    return wcslen(folder) + 1 + wcslen(name) + wcslen(ending) < MAX_PATH &&
           swprintf(path, MAX_PATH, L"%ls\\%ls%ls", folder, name, ending) > 0;
}

/* From the registry, since the environment is the user's to choose. */
bool tacho_files_find(struct setup_files *files, const wchar_t *service, struct reason *reason)
{
    wchar_t programs[MAX_PATH];
    DWORD size = sizeof programs;
    LSTATUS status =
        RegGetValueW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\Microsoft\\Windows\\CurrentVersion",
                     L"ProgramFilesDir", RRF_RT_REG_SZ, NULL, programs, &size);

    if (status != ERROR_SUCCESS)
        return tacho_setup_fail(reason, (DWORD)status, "cannot find", L"Program Files");
    return (join(files->folder, programs, L"tacho-providers", L"") &&
            join(files->dll, files->folder, service, L".dll") &&
            join(files->ini, files->folder, service, L".ini") &&
            join(files->symbols, files->folder, service, L".h")) ||
           tacho_setup_fail(reason, ERROR_FILENAME_EXCED_RANGE, "cannot use", programs);
}

bool tacho_files_holds(const wchar_t *path, const void *content, size_t size)
{
    HANDLE file = CreateFileW(path, GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    char part[4096];
    size_t at = 0;
    DWORD count = 1;

    if (file == INVALID_HANDLE_VALUE)
        return false;
    while (ReadFile(file, part, sizeof part, &count, NULL) && count > 0 && count <= size - at &&
           memcmp(part, (const char *)content + at, count) == 0)
        at += count;
    CloseHandle(file);
    return at == size && count == 0;
}

/* Only an administrator can have made one that is there. Its ACL is set all the same. */
bool tacho_files_make_folder(const struct setup_files *files, struct reason *reason)
{
    const SECURITY_INFORMATION parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION |
                                       PROTECTED_DACL_SECURITY_INFORMATION;
    SECURITY_ATTRIBUTES attributes = {sizeof attributes};
    bool is_made = ConvertStringSecurityDescriptorToSecurityDescriptorW(
                       FOLDER_ACL, SDDL_REVISION_1, &attributes.lpSecurityDescriptor, NULL) &&
                   (CreateDirectoryW(files->folder, &attributes) ||
                    (GetLastError() == ERROR_ALREADY_EXISTS &&
                     SetFileSecurityW(files->folder, parts, attributes.lpSecurityDescriptor)));

    if (!is_made)
        tacho_setup_fail(reason, GetLastError(), "cannot make", files->folder);
    LocalFree(attributes.lpSecurityDescriptor);
    return is_made;
}

static bool remove_file(const wchar_t *path, struct reason *reason)
{
    wchar_t aside[2 * MAX_PATH];

    if (DeleteFileW(path) || GetLastError() == ERROR_FILE_NOT_FOUND ||
        GetLastError() == ERROR_PATH_NOT_FOUND)
        return true;
    swprintf(aside, ARRAYSIZE(aside), L"%ls.%llx.old", path, GetTickCount64());
    if (!MoveFileExW(path, aside, 0))
        return tacho_setup_fail(reason, GetLastError(), "cannot remove", path);
    MoveFileExW(aside, NULL, MOVEFILE_DELAY_UNTIL_REBOOT);
    return true;
}

bool tacho_files_write(const wchar_t *path, const void *content, size_t size, struct reason *reason)
{
    DWORD written;

    if (tacho_files_holds(path, content, size))
        return true;
    if (!remove_file(path, reason))
        return false;

    HANDLE file = CreateFileW(path, GENERIC_WRITE, 0, NULL, CREATE_NEW, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return tacho_setup_fail(reason, GetLastError(), "cannot make", path);

    bool is_written = (WriteFile(file, content, (DWORD)size, &written, NULL) && written == size) ||
                      tacho_setup_fail(reason, GetLastError(), "cannot write", path);
    CloseHandle(file);
    return is_written;
}

bool tacho_files_remove(const struct setup_files *files, struct reason *reason)
{
    if (!remove_file(files->dll, reason) || !remove_file(files->ini, reason) ||
        !remove_file(files->symbols, reason))
        return false;
    RemoveDirectoryW(files->folder);
    return true;
}
