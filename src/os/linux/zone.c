#include "os/zone.h"

#include "base/calendar.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* libc takes any other name for UTC, and says nothing. */
static bool is_in_database(const char *name)
{
    const char *folder = getenv("TZDIR");
    char path[4096];
    char magic[4];

    snprintf(path, sizeof path, "%s/%s", folder && folder[0] ? folder : "/usr/share/zoneinfo",
             name);

    FILE *file = name[0] == '/' || strchr(name, '.') ? NULL : fopen(path, "rbe");
    if (!file)
        return false;

    bool is_zone = fread(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "TZif", 4) == 0;
    fclose(file);
    return is_zone;
}

bool zone_rules_load(const char *name, struct error *err)
{
    if (name && !is_in_database(name))
        return error_set(err,
                         "this system knows no zone '%.80s'; expected UTC, local, an offset such "
                         "as -08:00, or a name from tzdata such as Europe/Berlin",
                         name);
    if (name && setenv("TZ", name, true) != 0)
        return error_errno(err, errno, "cannot use the zone %s", name);
    tzset();
    return true;
}

int32_t zone_rules_offset_s(const char *name, int64_t time_ns)
{
    time_t seconds = time_ns / NS_PER_SECOND;
    struct tm local;

    (void)name; /* it is the process's zone by now */
    return localtime_r(&seconds, &local) ? (int32_t)local.tm_gmtoff : 0;
}
