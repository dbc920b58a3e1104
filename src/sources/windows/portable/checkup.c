#include "sources/windows/portable/checkup.h"

#include "sources/windows/portable/names.h"

#include <stdio.h>

/* It rebuilds the name tables and the providers' indexes from the files that Windows keeps. */
#define REBUILD "lodctr /R"

void checkup_rights(const struct rights *rights, struct findings *findings)
{
    struct finding *finding;

    if (rights->is_denied) {
        finding = findings_add(findings, VERDICT_BROKEN, "rights",
                               "%s is denied access to performance data", rights->account);
    } else if (!rights->is_entitled) {
        finding = findings_add(findings, VERDICT_LIMITED, "rights",
                               "%s is not in %s, so some providers may give it nothing",
                               rights->account, rights->group);
    } else {
        findings_add(findings, VERDICT_OK, "rights", "%s may read counters", rights->account);
        return;
    }
    finding_set_repair(finding, "net localgroup \"%s\" \"%s\" /add", rights->group,
                       rights->account);
}

void checkup_switch(bool is_disabled, struct findings *findings)
{
    if (!is_disabled) {
        findings_add(findings, VERDICT_OK, "counters", "switched on");
        return;
    }
    finding_set_repair(
        findings_add(findings, VERDICT_BROKEN, "counters", "switched off for the whole machine"),
        "reg delete \"HKLM\\SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Perflib\" "
        "/v \"Disable Performance Counters\" /f");
}

/* Windows itself disables other vendors' DLLs at their first fault, so most machines have some. */
static enum verdict verdict_on_losing(const char *service)
{
    static const char *const core[] = {"PerfOS", "PerfProc", "PerfDisk", "PerfNet", "Tcpip"};

    for (size_t i = 0; i < COUNT_OF(core); i++) {
        if (text_alike(text_from(service), text_from(core[i])))
            return VERDICT_BROKEN;
    }
    return VERDICT_LIMITED;
}

void checkup_registration(const struct registration *registration, const struct perf_names *names,
                          struct findings *findings)
{
    enum { FOR_32_BIT_READERS = 2 };
    const char *service = registration->service;
    char subject[sizeof findings->all->subject];

    snprintf(subject, sizeof subject, "provider %s", service);
    if (registration->disabled & ~(uint32_t)FOR_32_BIT_READERS)
        finding_set_repair(findings_add(findings, verdict_on_losing(service), subject, "disabled"),
                           "lodctr /E:\"%s\"", service);
    else if (registration->last_counter != 0 && names_are_sound(names) &&
             !perf_names_name(names, registration->last_counter))
        finding_set_repair(findings_add(findings, verdict_on_losing(service), subject,
                                        "its names are missing from the name table"),
                           REBUILD);
}

void checkup_names(const struct perf_names *names, const struct error *failure,
                   struct findings *findings)
{
    if (!failure && names_are_sound(names))
        findings_add(findings, VERDICT_OK, "name table", "sound");
    else
        finding_set_repair(findings_add(findings, VERDICT_BROKEN, "name table", "%s",
                                        failure ? failure->message
                                                : "it lacks the English names of the core objects"),
                           REBUILD);
}

static bool has_object(const struct reading *reading, const struct schema *schema)
{
    const struct frame *frame;

    for (size_t position = 0; (frame = reading_next_frame(reading, &position));) {
        if (text_is(text_from(frame->schema->name), schema->name))
            return true;
    }
    return false;
}

void checkup_core_objects(const struct reading *reading, const struct schema *const *core,
                          struct findings *findings)
{
    char subject[sizeof findings->all->subject];
    bool has_all = true;

    for (; *core; core++) {
        if (has_object(reading, *core))
            continue;
        has_all = false;
        snprintf(subject, sizeof subject, "object %s", (*core)->name);
        finding_set_repair(findings_add(findings, VERDICT_BROKEN, subject,
                                        "not in the registry; tacho reads it another way"),
                           REBUILD);
    }
    if (has_all)
        findings_add(findings, VERDICT_OK, "registry", "gives every core object");
}
