/* The events that tacho knows by itself: the kernel's common ones, and .NET's about its garbage
 * collector. */
#pragma once
#include "formats/etl.h"
#include "formats/etw/form.h"

/* The members of their GUIDs. */
#define ETW_KERNEL_NETWORK 0x7dd42a49, 0x5329, 0x4832, 0x8dfd43d979153a88
#define ETW_KERNEL_PROCESS 0x22fb2cd6, 0x0e7b, 0x422b, 0xa0c72fad1fd0e716

/* What else an event tells. Each from ETW_NETWORK on starts with a pid, a size, the remote and the
 * local address, and then their ports. */
enum etw_role {
    ETW_NO_ROLE,
    ETW_NAMES_PROCESS, /* in `ProcessID` and `ImageName` */
    ETW_NETWORK,
    ETW_SENDS_TCP4,
    ETW_RECEIVES_TCP4,
    ETW_SENDS_TCP6,
    ETW_RECEIVES_TCP6,
};

struct etw_known {
    struct etw_form form; /* as much of it as is known */
    enum etw_role role;
};

struct etw_known etw_known_find(const struct etl_record *record);
/* By its name in any letter case. */
bool etw_known_provider(struct text name, struct guid *provider);
