#include "os/windows/protected_folder.h"

#include "os/windows/win32.h"

#include <aclapi.h>
#include <sddl.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

enum { MAX_TEXT_BYTES = 4096 };

#define REMEDY "; look at it, and remove it"

static bool is_this_user(PSID sid)
{
    union {
        TOKEN_USER token;
        char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
    } user;
    HANDLE token;
    DWORD size;

    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;
    bool is_same = GetTokenInformation(token, TokenUser, &user, sizeof user, &size) &&
                   EqualSid(sid, user.token.User.Sid);
    CloseHandle(token);
    return is_same;
}

static bool check_owner(HANDLE file, const char *path, struct error *err)
{
    PSECURITY_DESCRIPTOR descriptor;
    PSID owner = NULL;
    DWORD code = GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION, &owner, NULL,
                                 NULL, NULL, &descriptor);

    if (code != ERROR_SUCCESS)
        return error_win32(err, code, "cannot tell who owns %s", path);
    bool is_trusted = owner && (IsWellKnownSid(owner, WinBuiltinAdministratorsSid) ||
                                IsWellKnownSid(owner, WinLocalSystemSid) || is_this_user(owner));
    LocalFree(descriptor);
    return is_trusted || error_set(err, "%s was made by another user" REMEDY, path);
}

/* Opens the thing itself, never where it leads; and since deleting is not shared, the path keeps
 * meaning that thing for as long as the handle is open. */
static HANDLE pin(const wchar_t *path, DWORD access)
{
    return CreateFileW(path, access | READ_CONTROL | FILE_READ_DATA | FILE_READ_ATTRIBUTES,
                       FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
}

static bool check(const char *path, bool must_be_folder, struct error *err)
{
    wchar_t *wide = win32_widen(text_from(path));
    BY_HANDLE_FILE_INFORMATION facts;
    bool is_sound;

    if (!wide)
        return error_no_memory(err);

    HANDLE file = pin(wide, 0);
    if (file == INVALID_HANDLE_VALUE || !GetFileInformationByHandle(file, &facts))
        is_sound = error_win32(err, GetLastError(), "cannot open %s", path);
    else if (GetFileAttributesW(wide) & FILE_ATTRIBUTE_REPARSE_POINT)
        is_sound = error_set(err, "%s is a junction or a link" REMEDY, path);
    else if (must_be_folder && !(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        is_sound = error_set(err, "%s is not a folder" REMEDY, path);
    else if (!(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) && facts.nNumberOfLinks > 1)
        is_sound = error_set(err, "%s is a hard link" REMEDY, path);
    else
        is_sound = check_owner(file, path, err);
    if (file != INVALID_HANDLE_VALUE)
        CloseHandle(file);
    free(wide);
    return is_sound;
}

static bool check_entries(const char *folder, struct error *err)
{
    struct buffer path = {.limit = MAX_TEXT_BYTES};
    uv_fs_t request;
    uv_dirent_t entry;
    int count = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    bool is_sound = count >= 0 || error_set(err, "cannot list %s: %s", folder, uv_strerror(count));

    while (count > 0 && uv_fs_scandir_next(&request, &entry) == 0) {
        buffer_truncate(&path, 0);
        buffer_add_format(&path, "%s\\%s", folder, entry.name);
        is_sound = is_sound &&
                   (path.failed ? error_no_memory(err) : check(buffer_string(&path), false, err));
    }
    uv_fs_req_cleanup(&request);
    buffer_release(&path);
    return is_sound;
}

static bool inspect(const char *path, bool checks_entries, struct error *err)
{
    return check(path, true, err) && (!checks_entries || check_entries(path, err));
}

static bool protect(HANDLE folder, const char *path, PSECURITY_DESCRIPTOR descriptor,
                    struct error *err)
{
    BOOL is_present, is_default;
    PSID owner;
    ACL *acl;

    GetSecurityDescriptorOwner(descriptor, &owner, &is_default);
    GetSecurityDescriptorDacl(descriptor, &is_present, &acl, &is_default);

    DWORD code = SetSecurityInfo(folder, SE_FILE_OBJECT,
                                 OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION |
                                     PROTECTED_DACL_SECURITY_INFORMATION,
                                 owner, NULL, acl, NULL);
    return code == ERROR_SUCCESS || error_win32(err, code, "cannot set who may use %s", path);
}

static bool claim(const char *path, const wchar_t *wide, PSECURITY_DESCRIPTOR descriptor,
                  bool checks_entries, struct error *err)
{
    SECURITY_ATTRIBUTES attributes = {sizeof attributes, descriptor, FALSE};

    /* A new one has its ACL from its first moment. */
    if (CreateDirectoryW(wide, &attributes))
        return true;
    if (GetLastError() != ERROR_ALREADY_EXISTS)
        return error_win32(err, GetLastError(), "cannot make %s", path);

    HANDLE folder = pin(wide, WRITE_DAC | WRITE_OWNER);
    if (folder == INVALID_HANDLE_VALUE) {
        DWORD code = GetLastError();

        return inspect(path, false, err) && error_win32(err, code, "cannot open %s", path);
    }
    /* Until the ACL is set others may still change it, so only the second look is final. The first
     * keeps us from touching what is theirs. */
    bool is_ours = inspect(path, checks_entries, err) && protect(folder, path, descriptor, err) &&
                   inspect(path, checks_entries, err);
    CloseHandle(folder);
    return is_ours;
}

bool protected_folder_claim(const char *path, const char *grants, bool checks_entries,
                            struct error *err)
{
    char sddl[MAX_TEXT_BYTES];
    PSECURITY_DESCRIPTOR descriptor;

    snprintf(sddl, sizeof sddl, "O:BAD:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)%s", grants);
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorA(sddl, SDDL_REVISION_1, &descriptor,
                                                              NULL))
        return error_win32(err, GetLastError(), "cannot make an ACL for %s", path);

    wchar_t *wide = win32_widen(text_from(path));
    bool is_ours = wide ? claim(path, wide, descriptor, checks_entries, err) : error_no_memory(err);
    free(wide);
    LocalFree(descriptor);
    return is_ours;
}
