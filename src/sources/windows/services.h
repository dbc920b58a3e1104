/* Which services run in which process. A zeroed struct knows of none. Worker only. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/map.h"

struct services {
    /* Private. */
    struct buffer listing;
    struct buffer names;
    struct map by_pid; /* to an offset in names */
};

void services_release(struct services *services);

/* Asks the service manager. On failure it knows of none. */
bool services_read(struct services *services, struct error *err);
/* "Dhcp,EventLog", in order of name; empty for a process that is no service. */
struct text services_of(const struct services *services, uint32_t pid);
