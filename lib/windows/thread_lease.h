#pragma once
#include "lease.h"

#include <windows.h>

/* Not _Thread_local, which mingw emulates with locks and allocations. */
extern DWORD tacho_lease_index;

static inline unsigned lease_current(void)
{
    if (tacho_lease_index == TLS_OUT_OF_INDEXES)
        return LEASE_REFUSED;

    /* TlsGetValue clears the last error, which the application may be about to look at. */
    DWORD error = GetLastError();
    unsigned lease = (unsigned)(uintptr_t)TlsGetValue(tacho_lease_index);
    SetLastError(error);
    return lease;
}
