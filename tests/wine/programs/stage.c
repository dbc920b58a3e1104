#include "stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

bool stage_path(const wchar_t *name, wchar_t path[MAX_PATH])
{
    wchar_t folder[MAX_PATH];
    DWORD length = GetEnvironmentVariableW(L"TACHO_STAGE", folder, MAX_PATH);

    return length > 0 && length < MAX_PATH &&
           swprintf(path, MAX_PATH, L"%ls\\%ls", folder, name) > 0;
}

bool stage_has(const wchar_t *name)
{
    wchar_t path[MAX_PATH];

    return stage_path(name, path) && GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES;
}

static HANDLE open_file(const wchar_t *name, DWORD access, DWORD creation)
{
    wchar_t path[MAX_PATH];

    if (!stage_path(name, path))
        return INVALID_HANDLE_VALUE;
    return CreateFileW(path, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                       creation, 0, NULL);
}

void *stage_read(const wchar_t *name, DWORD *size)
{
    HANDLE file = open_file(name, GENERIC_READ, OPEN_EXISTING);

    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    *size = GetFileSize(file, NULL);

    void *content = calloc((size_t)*size + 2, 1);
    if (!content || !ReadFile(file, content, *size, size, NULL))
        abort();
    CloseHandle(file);
    return content;
}

void stage_log(const char *what, const wchar_t *detail)
{
    HANDLE file = open_file(L"calls", FILE_APPEND_DATA, OPEN_ALWAYS);
    char narrow[1024] = "";
    char line[1100];
    DWORD size;

    if (file == INVALID_HANDLE_VALUE)
        return;
    WideCharToMultiByte(CP_UTF8, 0, detail, -1, narrow, sizeof narrow - 1, NULL, NULL);
    size = (DWORD)snprintf(line, sizeof line, "%s %s\n", what, narrow);
    WriteFile(file, line, size, &size, NULL);
    CloseHandle(file);
}
