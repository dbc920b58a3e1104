#include "sources/apps/folder.h"

#include "base/hash.h"
#include "os/windows/win32.h"
#include "publication.h"

#include <sddl.h>
#include <wchar.h>
#include <winternl.h>

enum { NAME_LENGTH = SEGMENT_NAME_SIZE - 1, TICKS_PER_SECOND = 10000000 };

/* From ntstatus.h, which clashes with windows.h. */
#define OBJECT_NAME_NOT_FOUND ((NTSTATUS)0xC0000034)
#define DELETE_PENDING ((NTSTATUS)0xC0000056)
#define OPLOCK_BREAK_IN_PROGRESS ((NTSTATUS)0x00000108)

/* A name in an open folder. */
struct entry {
    HANDLE folder;
    wchar_t name[SEGMENT_NAME_SIZE];
};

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

/* CreateFileW would wait for as long as the holder of an opportunistic lock likes, and so would a
 * read from a handle that was opened in spite of one. Only on 0 is there a handle. */
static NTSTATUS open_entry(const struct entry *entry, ACCESS_MASK access, ULONG sharing,
                           HANDLE *file)
{
    UNICODE_STRING name = {NAME_LENGTH * sizeof(wchar_t), sizeof entry->name, (PWSTR)entry->name};
    OBJECT_ATTRIBUTES attributes = {
        .Length = sizeof attributes, .RootDirectory = entry->folder, .ObjectName = &name};
    IO_STATUS_BLOCK result;
    NTSTATUS status = NtOpenFile(file, access | SYNCHRONIZE, &attributes, &result, sharing,
                                 FILE_COMPLETE_IF_OPLOCKED | FILE_OPEN_REPARSE_POINT |
                                     FILE_NON_DIRECTORY_FILE | FILE_SYNCHRONOUS_IO_NONALERT);

    if (NT_SUCCESS(status) && status != 0)
        CloseHandle(*file);
    return status;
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

/* An empty folder can be turned into a junction at any moment, by which a name leads to any file.
 * So the file is asked for its own name, and is removed by its handle. That is not shared, since
 * the removal would wait for another handle's opportunistic lock. */
static void remove_leftover(const struct entry *entry)
{
    wchar_t real[FOLDER_SIZE + SEGMENT_NAME_SIZE];
    HANDLE file;

    if (open_entry(entry, DELETE | FILE_READ_ATTRIBUTES, 0, &file) != 0)
        return;

    DWORD length = GetFinalPathNameByHandleW(file, real, COUNT_OF(real), VOLUME_NAME_NT);
    if (length > NAME_LENGTH && length < COUNT_OF(real) &&
        wcscmp(wcsrchr(real, L'\\') + 1, entry->name) == 0)
        SetFileInformationByHandle(file, FileDispositionInfo, &(FILE_DISPOSITION_INFO){TRUE},
                                   sizeof(FILE_DISPOSITION_INFO));
    CloseHandle(file);
}

static bool is_regular(DWORD attributes)
{
    return !(attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_REPARSE_POINT));
}

static bool visit(const struct entry *entry, struct app_file *file,
                  const struct folder_visitor *visitor, struct error *err)
{
    BY_HANDLE_FILE_INFORMATION facts;
    HANDLE handle;
    NTSTATUS status = open_entry(entry, FILE_GENERIC_READ, FILE_SHARE_VALID_FLAGS, &handle);

    /* Its writer has just ended. */
    if (status == OBJECT_NAME_NOT_FOUND || status == DELETE_PENDING)
        return true;
    if (status == OPLOCK_BREAK_IN_PROGRESS)
        return error_set(err, "another program has an opportunistic lock on it");
    if (status != 0)
        return error_win32(err, RtlNtStatusToDosError(status), "cannot open it");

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
        remove_leftover(entry);
    return is_file || error_set(err, "not a regular file");
}

static void take_entry(HANDLE folder, const FILE_ID_BOTH_DIR_INFO *listed,
                       const struct folder_visitor *visitor)
{
    struct entry entry = {folder};
    char name[SEGMENT_NAME_SIZE];
    struct app_file file = {name};
    struct error cause;

    if (listed->FileNameLength != NAME_LENGTH * sizeof(wchar_t))
        return;
    memcpy(entry.name, (const char *)listed + offsetof(FILE_ID_BOTH_DIR_INFO, FileName),
           listed->FileNameLength);
    if (!WideCharToMultiByte(CP_UTF8, 0, entry.name, -1, name, sizeof name, NULL, NULL) ||
        !tacho_segment_id(name, &file.id))
        return;
    if (is_regular(listed->FileAttributes) ? !visit(&entry, &file, visitor, &cause)
                                           : !error_set(&cause, "not a regular file"))
        visitor->unusable(visitor->context, name, &cause);
}

/* Returns the error that ended it. */
static DWORD take_entries(HANDLE folder, const struct folder_visitor *visitor)
{
    FILE_ID_BOTH_DIR_INFO batch[64];

    while (GetFileInformationByHandleEx(folder, FileIdBothDirectoryInfo, batch, sizeof batch)) {
        for (const FILE_ID_BOTH_DIR_INFO *listed = batch;;
             listed = (const void *)((const char *)listed + listed->NextEntryOffset)) {
            take_entry(folder, listed, visitor);
            if (listed->NextEntryOffset == 0)
                break;
        }
    }
    return GetLastError();
}

bool folder_walk(const char *folder, const struct folder_visitor *visitor, struct error *err)
{
    wchar_t path[FOLDER_SIZE] = L"";

    MultiByteToWideChar(CP_UTF8, 0, folder, -1, path, FOLDER_SIZE);

    /* Should the path lead to a pipe, its server must not get to act as this account. */
    HANDLE listing =
        CreateFileW(path, FILE_LIST_DIRECTORY, FILE_SHARE_VALID_FLAGS, NULL, OPEN_EXISTING,
                    FILE_FLAG_BACKUP_SEMANTICS | SECURITY_SQOS_PRESENT | SECURITY_ANONYMOUS, NULL);
    bool is_open = listing != INVALID_HANDLE_VALUE;
    DWORD code = is_open ? take_entries(listing, visitor) : GetLastError();

    if (is_open)
        CloseHandle(listing);
    return code == ERROR_NO_MORE_FILES || code == ERROR_FILE_NOT_FOUND ||
           code == ERROR_PATH_NOT_FOUND || error_win32(err, code, "cannot list %s", folder);
}

/* Whoever may read a file may lock its bytes against all other readers, but not against a view.
 * The system makes the copy, so a page that is missing is an error here too. */
static bool read_past_lock(HANDLE file, size_t at, void *bytes, size_t size, struct error *err)
{
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
    const char *view = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, at + size) : NULL;
    bool is_read = (view && ReadProcessMemory(GetCurrentProcess(), view + at, bytes, size, NULL)) ||
                   error_win32(err, GetLastError(), "it is locked, and cannot be mapped");

    if (view)
        UnmapViewOfFile(view);
    if (mapping)
        CloseHandle(mapping);
    return is_read;
}

bool app_file_read(const struct app_file *file, size_t at, void *bytes, size_t size,
                   struct error *err)
{
    HANDLE handle = (HANDLE)file->handle;
    OVERLAPPED place = {.Offset = (DWORD)at};
    DWORD got = 0;
    DWORD code = ReadFile(handle, bytes, (DWORD)size, &got, &place) ? NO_ERROR : GetLastError();

    if (code == ERROR_LOCK_VIOLATION)
        return read_past_lock(handle, at, bytes, size, err);
    if (code != NO_ERROR && code != ERROR_HANDLE_EOF)
        return error_win32(err, code, "cannot read it");
    return got == size || error_set(err, "it is cut short");
}

uint64_t app_file_written_end(const struct app_file *file, uint64_t at)
{
    (void)at;
    return file->size;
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
