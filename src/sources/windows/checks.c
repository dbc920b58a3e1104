/* What `tacho doctor` looks at on Windows. portable/checkup.h says what it means. */
#include "os/windows/win32.h"
#include "sources/apps/apps.h"
#include "sources/diagnosis.h"
#include "sources/dotnet/live.h"
#include "sources/events/windows/session.h"
#include "sources/windows/counters.h"
#include "sources/windows/native/provider.h"
#include "sources/windows/perflib.h"
#include "sources/windows/portable/names.h"

enum { MAX_NAME_LENGTH = 257 };

union sid {
    SID sid;
    BYTE room[SECURITY_MAX_SID_SIZE];
};

static bool make_sid(WELL_KNOWN_SID_TYPE type, union sid *sid)
{
    DWORD size = sizeof *sid;

    return CreateWellKnownSid(type, NULL, sid, &size);
}

static bool is_any_of(const WELL_KNOWN_SID_TYPE *types, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        union sid sid;
        BOOL is_member;

        if (make_sid(types[i], &sid) && CheckTokenMembership(NULL, &sid, &is_member) && is_member)
            return true;
    }
    return false;
}

static bool add_account(struct buffer *account, void *sid, bool with_domain)
{
    wchar_t name[MAX_NAME_LENGTH];
    wchar_t domain[MAX_NAME_LENGTH];
    DWORD name_length = MAX_NAME_LENGTH;
    DWORD domain_length = MAX_NAME_LENGTH;
    SID_NAME_USE use;

    if (!LookupAccountSidW(NULL, sid, name, &name_length, domain, &domain_length, &use))
        return false;
    if (with_domain) {
        win32_add_wide_string(account, domain);
        buffer_add_byte(account, '\\');
    }
    win32_add_wide_string(account, name);
    return true;
}

static bool add_own_account(struct buffer *account)
{
    struct {
        TOKEN_USER user;
        union sid room;
    } token_user;
    HANDLE token;
    DWORD size;

    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return false;

    bool is_known = GetTokenInformation(token, TokenUser, &token_user, sizeof token_user, &size);
    CloseHandle(token);
    return is_known && add_account(account, token_user.user.User.Sid, true);
}

/* This process's account and a group that it could join, in the machine's language. */
struct membership {
    struct buffer account, group;
};

static struct membership membership_new(WELL_KNOWN_SID_TYPE group, const char *english_name)
{
    struct membership names = {{.limit = 6 * (size_t)MAX_NAME_LENGTH},
                               {.limit = 3 * (size_t)MAX_NAME_LENGTH}};
    union sid sid;

    if (!add_own_account(&names.account))
        buffer_add_string(&names.account, "%USERNAME%");
    if (!make_sid(group, &sid) || !add_account(&names.group, &sid, false))
        buffer_add_string(&names.group, english_name);
    return names;
}

static void membership_release(struct membership *names)
{
    buffer_release(&names->group);
    buffer_release(&names->account);
}

static void check_rights(const struct source_options *options, struct findings *findings)
{
    static const WELL_KNOWN_SID_TYPE entitled[] = {
        WinBuiltinPerfMonitoringUsersSid, WinBuiltinPerfLoggingUsersSid,
        WinBuiltinAdministratorsSid, WinInteractiveSid, WinLocalSystemSid};
    struct membership names =
        membership_new(WinBuiltinPerfMonitoringUsersSid, "Performance Monitor Users");

    (void)options;
    checkup_rights(&(struct rights){buffer_string(&names.account), buffer_string(&names.group),
                                    is_any_of(entitled, COUNT_OF(entitled)), perflib_is_denied()},
                   findings);
    membership_release(&names);
}

static void check_etw(const struct source_options *options, struct findings *findings)
{
    static const WELL_KNOWN_SID_TYPE entitled[] = {WinBuiltinPerfLoggingUsersSid,
                                                   WinBuiltinAdministratorsSid, WinLocalSystemSid,
                                                   WinLocalServiceSid, WinNetworkServiceSid};
    struct membership names =
        membership_new(WinBuiltinPerfLoggingUsersSid, "Performance Log Users");
    const char *account = buffer_string(&names.account);
    enum session_state state = session_state();

    (void)options;
    if (!is_any_of(entitled, COUNT_OF(entitled)))
        finding_set_repair(
            findings_add(findings, VERDICT_LIMITED, "etw",
                         "%s may not listen to live events, which TCP Peer needs", account),
            "net localgroup \"%s\" \"%s\" /add", buffer_string(&names.group), account);
    else if (state == SESSION_IN_USE)
        findings_add(findings, VERDICT_LIMITED, "etw",
                     "another tacho is listening to live events, and only one can");
    else if (state == SESSION_LEFT_BEHIND)
        finding_set_repair(findings_add(findings, VERDICT_LIMITED, "etw",
                                        "a tacho that was killed left its session running; the "
                                        "next that listens takes it over"),
                           "logman stop " SESSION_NAME " -ets");
    else
        findings_add(findings, VERDICT_OK, "etw", "%s may listen to live events", account);
    membership_release(&names);
}

struct inspection {
    struct perf_names names;
    struct findings *findings;
};

static void inspect(void *context, const struct registration *registration)
{
    const struct inspection *inspection = context;

    checkup_registration(registration, &inspection->names, inspection->findings);
}

static void check_registrations(const struct source_options *options, struct findings *findings)
{
    struct inspection inspection = {.findings = findings};
    struct error err;
    struct registry *registry = registry_open(&err);
    bool is_whole = registry && names_load(&inspection.names, registry, &err);

    (void)options;
    registry_close(registry);
    checkup_switch(perflib_is_disabled(), findings);
    checkup_names(&inspection.names, is_whole ? NULL : &err, findings);
    perflib_visit_providers(inspect, &inspection);
    perf_names_release(&inspection.names);
}

static bool try_provider(struct trial *trial, struct source_options options, enum provider provider,
                         struct error *err)
{
    static const char *const core_paths[] = {
        "\\Processor\\*",         "\\System\\*", "\\Memory\\*", "\\Process\\*", "\\LogicalDisk\\*",
        "\\Network Interface\\*", NULL};

    options.provider = (int)provider;
    return trial_open(trial, &windows_counters, &options, core_paths, err);
}

static void check_registry(const struct source_options *options, struct findings *findings)
{
    struct trial trial;
    struct error err;

    if (try_provider(&trial, *options, PROVIDER_REGISTRY, &err))
        checkup_core_objects(trial.reading, native_schemas, findings);
    else
        findings_add(findings, VERDICT_BROKEN, "registry", "%s", err.message);
    trial_close(&trial);
}

/* A fallback that does not work breaks nothing by itself. */
static void check_fallback(const struct source_options *options, enum provider provider,
                           const char *subject, struct findings *findings)
{
    struct trial trial;
    struct error err;
    size_t count = 0;

    if (try_provider(&trial, *options, provider, &err)) {
        for (size_t position = 0; reading_next_frame(trial.reading, &position);)
            count++;
        findings_add(findings, count > 0 ? VERDICT_OK : VERDICT_LIMITED, subject,
                     "gives %zu of the core objects", count);
    } else {
        findings_add(findings, VERDICT_LIMITED, subject, "%s", err.message);
    }
    trial_close(&trial);
}

static void check_pdh(const struct source_options *options, struct findings *findings)
{
    check_fallback(options, PROVIDER_PDH, "pdh", findings);
}

static void check_native(const struct source_options *options, struct findings *findings)
{
    check_fallback(options, PROVIDER_NATIVE, "native", findings);
}

const struct check system_checks[] = {
    {"rights", check_rights},
    {"name table", check_registrations},
    {"registry", check_registry},
    {"pdh", check_pdh},
    {"native", check_native},
    {"etw", check_etw},
    {"applications", apps_check},
    {".NET", dotnet_check},
    {NULL},
};
