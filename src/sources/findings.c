#include "sources/findings.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void findings_release(struct findings *findings)
{
    free(findings->all);
    *findings = (struct findings){0};
}

struct finding *findings_add(struct findings *findings, enum verdict verdict, const char *subject,
                             const char *format, ...)
{
    va_list args;

    if (findings->count == FINDINGS_MAX ||
        !ARRAY_RESERVE(findings->all, findings->capacity, findings->count + 1))
        return NULL;

    struct finding *finding = &findings->all[findings->count++];
    finding->verdict = verdict;
    snprintf(finding->subject, sizeof finding->subject, "%s", subject);
    va_start(args, format);
    vsnprintf(finding->text, sizeof finding->text, format, args);
    va_end(args);
    return finding;
}

void finding_set_repair(struct finding *finding, const char *format, ...)
{
    va_list args;

    if (!finding)
        return;
    va_start(args, format);
    vsnprintf(finding->repair, sizeof finding->repair, format, args);
    va_end(args);
}
