/* A file, and not a named mapping: only a privileged program may make one of those that a service
 * in another session can see. */
#include "publication.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <sddl.h>

/* The system and administrators may do all. Whoever has signed in may list the folder and add files
 * (0x1200ab), and its owner (S-1-3-4) no more than that. They may all read a file. */
#define FOLDER_RIGHTS L"D:P(A;;FA;;;SY)(A;;FA;;;BA)(A;;0x1200ab;;;AU)(A;;0x1200ab;;;S-1-3-4)"
#define FILE_RIGHTS L"D:P(A;;FA;;;SY)(A;;FA;;;BA)(A;;FA;;;S-1-3-4)(A;;FR;;;AU)"

enum { PATH_SIZE = FOLDER_SIZE + SEGMENT_NAME_SIZE };

struct publication {
    HANDLE file;
    void *memory;
};

/* The empty text if it is not set. False if it does not fit. */
static bool read_variable(const wchar_t *name, char *value, int size)
{
    wchar_t wide[FOLDER_SIZE] = L"";

    return GetEnvironmentVariableW(name, wide, FOLDER_SIZE) < FOLDER_SIZE &&
           WideCharToMultiByte(CP_UTF8, 0, wide, -1, value, size, NULL, NULL) > 0;
}

bool tacho_folder_find(char folder[FOLDER_SIZE], struct reason *reason)
{
    char data[FOLDER_SIZE / 2];

    if (!read_variable(L"" FOLDER_VARIABLE, folder, FOLDER_SIZE))
        return reason_set(reason, FOLDER_VARIABLE " is longer than %d bytes", FOLDER_SIZE - 1);
    if (*folder)
        return true;

    bool is_known = read_variable(L"ProgramData", data, sizeof data) && *data;
    snprintf(folder, FOLDER_SIZE, "%s\\tacho-apps", is_known ? data : "C:\\ProgramData");
    return true;
}

/* With the last error. */
static bool fail(struct reason *reason, const char *action, const char *folder)
{
    DWORD code = GetLastError();
    wchar_t wide[REASON_SIZE] = L"";
    char text[3 * REASON_SIZE] = "";

    FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS |
                       FORMAT_MESSAGE_MAX_WIDTH_MASK,
                   NULL, code, 0, wide, REASON_SIZE, NULL);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL);
    for (size_t size = strlen(text); size > 0 && strchr(". \r\n", text[size - 1]); size--)
        text[size - 1] = '\0';
    return reason_set(reason, "cannot %s %.200s: %s (error %lu)", action, folder, text, code);
}

/* Free its descriptor with LocalFree. */
static bool parse_rights(const wchar_t *rights, SECURITY_ATTRIBUTES *security)
{
    *security = (SECURITY_ATTRIBUTES){sizeof *security};
    return ConvertStringSecurityDescriptorToSecurityDescriptorW(
        rights, SDDL_REVISION_1, &security->lpSecurityDescriptor, NULL);
}

static bool prepare_folder(const char *folder, struct reason *reason)
{
    wchar_t wide[FOLDER_SIZE];
    SECURITY_ATTRIBUTES security;

    MultiByteToWideChar(CP_UTF8, 0, folder, -1, wide, FOLDER_SIZE);
    if (GetFileAttributesW(wide) != INVALID_FILE_ATTRIBUTES)
        return true;

    bool is_there = (parse_rights(FOLDER_RIGHTS, &security) && CreateDirectoryW(wide, &security)) ||
                    GetLastError() == ERROR_ALREADY_EXISTS ||
                    fail(reason, "make the folder", folder);
    LocalFree(security.lpSecurityDescriptor);
    return is_there;
}

/* No two live processes have one pid, and the time tells a later one with the same. */
static uint64_t make_id(void)
{
    static atomic_uint serial;
    FILETIME now;

    GetSystemTimeAsFileTime(&now);

    uint64_t ticks = (uint64_t)now.dwHighDateTime << 32 | now.dwLowDateTime;
    return (ticks + atomic_fetch_add(&serial, 1)) ^ (uint64_t)GetCurrentProcessId() << 40;
}

/* Windows removes the file when the process ends, however it does. */
static bool create(struct publication *self, const char *folder, uint64_t id, struct reason *reason)
{
    char name[SEGMENT_NAME_SIZE];
    char path[PATH_SIZE];
    wchar_t wide[PATH_SIZE];
    SECURITY_ATTRIBUTES security;

    tacho_segment_name(id, name);
    snprintf(path, sizeof path, "%s\\%s", folder, name);
    MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, PATH_SIZE);
    self->file = INVALID_HANDLE_VALUE;
    if (parse_rights(FILE_RIGHTS, &security))
        self->file =
            CreateFileW(wide, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, &security, CREATE_NEW,
                        FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);

    bool is_made = self->file != INVALID_HANDLE_VALUE || fail(reason, "create a file in", folder);
    LocalFree(security.lpSecurityDescriptor);
    return is_made;
}

static bool lock_and_map(struct publication *self, const char *folder, size_t size,
                         struct reason *reason)
{
    if (!LockFile(self->file, SEGMENT_LOCK_AT, 0, 1, 0))
        return fail(reason, "lock a file in", folder);

    HANDLE mapping = CreateFileMappingW(self->file, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    if (!mapping)
        return fail(reason, "make room for a file in", folder);
    self->memory = MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size);

    bool is_mapped = self->memory || fail(reason, "map a file in", folder);
    CloseHandle(mapping);
    return is_mapped;
}

struct publication *tacho_publish(struct segment_header *header, size_t size, void **memory,
                                  struct reason *reason)
{
    char folder[FOLDER_SIZE];
    struct publication made = {0};

    header->id = make_id();
    header->pid = GetCurrentProcessId();
    if (!tacho_folder_find(folder, reason) || !prepare_folder(folder, reason) ||
        !create(&made, folder, header->id, reason))
        return NULL;

    struct publication *self = malloc(sizeof *self);
    if (self ? lock_and_map(&made, folder, size, reason) : reason_set(reason, "out of memory")) {
        *self = made;
        *memory = made.memory;
        return self;
    }
    CloseHandle(made.file);
    free(self);
    return NULL;
}

void tacho_withdraw(struct publication *publication)
{
    UnmapViewOfFile(publication->memory);
    UnlockFile(publication->file, SEGMENT_LOCK_AT, 0, 1, 0);
    CloseHandle(publication->file);
    free(publication);
}
