#include "sources/apps/folder.h"

#include "base/hash.h"
#include "os/windows/win32.h"
#include "publication.h"

#include <sddl.h>
#include <stdio.h>
#include <wchar.h>

enum { PATH_SIZE = FOLDER_SIZE + SEGMENT_NAME_SIZE, TICKS_PER_SECOND = 10000000 };

union ownership {
    SECURITY_DESCRIPTOR descriptor;
    char bytes[sizeof(SECURITY_DESCRIPTOR) + SECURITY_MAX_SID_SIZE];
};

/* It lies in the ownership. NULL on a volume that keeps no owners. */
static PSID find_owner(HANDLE file, union ownership *ownership)
{
    PSID owner = NULL;
    BOOL is_default;
    DWORD size;

    if (GetKernelObjectSecurity(file, OWNER_SECURITY_INFORMATION, ownership, sizeof *ownership,
                                &size))
        GetSecurityDescriptorOwner(ownership, &owner, &is_default);
    return owner;
}

static uint64_t hash_owner(HANDLE file)
{
    union ownership ownership;
    PSID owner = find_owner(file, &ownership);

    return owner ? hash_text((struct text){owner, GetLengthSid(owner)}) : 0;
}

static void join(wchar_t wide[PATH_SIZE], const char *folder, const char *name)
{
    char path[PATH_SIZE];

    snprintf(path, sizeof path, "%s\\%s", folder, name);
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, PATH_SIZE);
}

/* Should the path lead to a pipe, its server must not get to act as this account. */
static HANDLE open_file(const wchar_t *path, DWORD access)
{
    return CreateFileW(
        path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, OPEN_EXISTING,
        FILE_FLAG_OPEN_REPARSE_POINT | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
}

static bool is_locked(HANDLE file)
{
    OVERLAPPED place = {.Offset = SEGMENT_LOCK_AT};

    if (!LockFileEx(file, LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place))
        return true;
    UnlockFile(file, SEGMENT_LOCK_AT, 0, 1, 0);
    return false;
}

static uint64_t ticks_of(FILETIME time)
{
    return (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

/* Such a file is not even asked for its lock, which would stand in its writer's way. */
static bool is_being_made(const BY_HANDLE_FILE_INFORMATION *facts)
{
    FILETIME now;

    GetSystemTimeAsFileTime(&now);
    return (facts->nFileSizeHigh | facts->nFileSizeLow) == 0 &&
           ticks_of(facts->ftLastWriteTime) + (uint64_t)SEGMENT_BIRTH_S * TICKS_PER_SECOND >
               ticks_of(now);
}

/* The folder's owner can turn it into a junction at any moment, by which a name leads to any file.
 * So the file is asked for its own name, and is removed by its handle. */
static void remove_leftover(const wchar_t *path)
{
    const size_t length = SEGMENT_NAME_SIZE; /* with the backslash before it */
    HANDLE file = open_file(path, DELETE);
    wchar_t real[PATH_SIZE];

    if (file == INVALID_HANDLE_VALUE)
        return;

    DWORD real_length = GetFinalPathNameByHandleW(file, real, PATH_SIZE, VOLUME_NAME_NT);
    if (real_length >= length && real_length < PATH_SIZE &&
        wcscmp(real + real_length - length, path + wcslen(path) - length) == 0)
        SetFileInformationByHandle(file, FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                   sizeof(FILE_DISPOSITION_INFO));
    CloseHandle(file);
}

static bool is_regular(DWORD attributes)
{
    return !(attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
}

/* Windows denies access to a file that is being removed, as one is when its writer has just ended.
 * That one is gone a moment later. */
static bool is_gone(const wchar_t *path)
{
    DWORD code = GetLastError();
    bool has_vanished = GetFileAttributesW(path) == INVALID_FILE_ATTRIBUTES;

    SetLastError(code);
    return has_vanished;
}

static bool visit(const char *folder, struct app_file *file, const struct folder_visitor *visitor,
                  struct error *err)
{
    BY_HANDLE_FILE_INFORMATION facts;
    wchar_t path[PATH_SIZE];

    join(path, folder, file->name);

    HANDLE handle = open_file(path, GENERIC_READ);
    if (handle == INVALID_HANDLE_VALUE)
        return is_gone(path) || error_win32(err, GetLastError(), "cannot open it");

    bool is_file = GetFileType(handle) == FILE_TYPE_DISK &&
                   GetFileInformationByHandle(handle, &facts) && is_regular(facts.dwFileAttributes);
    bool is_made = is_file && !is_being_made(&facts);
    bool is_live = is_made && is_locked(handle);
    if (is_live) {
        file->owner = hash_owner(handle);
        file->size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow;
        file->handle = (intptr_t)handle;
        visitor->live(visitor->context, file);
    }
    CloseHandle(handle);
    if (is_made && !is_live)
        remove_leftover(path);
    return is_file || error_set(err, "not a regular file");
}

static void take_entry(const char *folder, const WIN32_FIND_DATAW *entry,
                       const struct folder_visitor *visitor)
{
    char name[SEGMENT_NAME_SIZE];
    struct app_file file = {name};
    struct error cause;

    if (!WideCharToMultiByte(CP_UTF8, 0, entry->cFileName, -1, name, sizeof name, NULL, NULL) ||
        !tacho_segment_id(name, &file.id))
        return;
    if (is_regular(entry->dwFileAttributes) ? !visit(folder, &file, visitor, &cause)
                                            : !error_set(&cause, "not a regular file"))
        visitor->unusable(visitor->context, name, &cause);
}

bool folder_walk(const char *folder, const struct folder_visitor *visitor, struct error *err)
{
    wchar_t pattern[PATH_SIZE];
    WIN32_FIND_DATAW entry;

    join(pattern, folder, SEGMENT_PREFIX "*");

    HANDLE listing =
        FindFirstFileExW(pattern, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0);
    if (listing == INVALID_HANDLE_VALUE) {
        DWORD code = GetLastError();

        return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND ||
               error_win32(err, code, "cannot list %s", folder);
    }
    do
        take_entry(folder, &entry, visitor);
    while (FindNextFileW(listing, &entry));
    FindClose(listing);
    return true;
}

bool app_file_read(const struct app_file *file, size_t at, void *bytes, size_t size,
                   struct error *err)
{
    OVERLAPPED place = {.Offset = (DWORD)at};
    DWORD got = 0;

    if (!ReadFile((HANDLE)file->handle, bytes, (DWORD)size, &got, &place) &&
        GetLastError() != ERROR_HANDLE_EOF)
        return error_win32(err, GetLastError(), "cannot read it");
    return got == size || error_set(err, "it is cut short");
}

void app_file_add_owner(const struct app_file *file, struct buffer *name)
{
    union ownership ownership;
    PSID owner = find_owner((HANDLE)file->handle, &ownership);
    wchar_t user[257], domain[257], *number;
    DWORD user_size = COUNT_OF(user), domain_size = COUNT_OF(domain);
    SID_NAME_USE use;

    if (owner && LookupAccountSidW(NULL, owner, user, &user_size, domain, &domain_size, &use)) {
        win32_add_wide_string(name, domain);
        buffer_add_string(name, *domain ? "\\" : "");
        win32_add_wide_string(name, user);
    } else if (owner && ConvertSidToStringSidW(owner, &number)) {
        win32_add_wide_string(name, number);
        LocalFree(number);
    } else {
        buffer_add_string(name, "unknown");
    }
}
