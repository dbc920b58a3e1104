/* What facts about a Windows machine mean for its counters, and how each fault is repaired. */
#pragma once
#include "formats/perf_names.h"
#include "model/reading.h"
#include "sources/findings.h"

/* A service's `Performance` key. */
struct registration {
    const char *service;
    uint32_t disabled;     /* its `Disable Performance Counters` */
    uint32_t last_counter; /* the last index of its names; 0 for Windows' own */
};

struct rights {
    const char *account;
    const char *group; /* Performance Monitor Users, in the machine's language */
    bool is_entitled;  /* by being in that group, an administrator, logged on, or the like */
    bool is_denied;
};

void checkup_rights(const struct rights *rights, struct findings *findings);
/* is_disabled: the switch for all providers at once. */
void checkup_switch(bool is_disabled, struct findings *findings);
/* Adds nothing for a provider that is in order. */
void checkup_registration(const struct registration *registration, const struct perf_names *names,
                          struct findings *findings);
/* failure: why the tables could not be read whole, or NULL. */
void checkup_names(const struct perf_names *names, const struct error *failure,
                   struct findings *findings);
/* The reading asked the registry alone for the `core` objects, which are ended by NULL. */
void checkup_core_objects(const struct reading *reading, const struct schema *const *core,
                          struct findings *findings);
