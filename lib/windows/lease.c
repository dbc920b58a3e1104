/* A lease is a flag. Fiber-local storage has the one callback that tells a static library of the
 * end of a thread, so that gives it back. */
#include "thread_lease.h"

#include <stdatomic.h>
#include <stdlib.h>

DWORD tacho_lease_index = TLS_OUT_OF_INDEXES;
static DWORD farewell_index = FLS_OUT_OF_INDEXES;
static atomic_bool is_taken[LEASE_REFUSED];

static bool set_lease(unsigned lease)
{
    return TlsSetValue(tacho_lease_index, (void *)(uintptr_t)lease);
}

/* A fiber may be deleted by another thread than the one with the lease, which then keeps it. */
static void WINAPI give_back(void *value)
{
    unsigned lease = (unsigned)(uintptr_t)value;

    if (lease == lease_current() && set_lease(LEASE_REFUSED))
        atomic_store(&is_taken[lease], false);
}

/* In a DLL this runs when that is unloaded, after which the callback would be a crash. */
static void cancel_farewells(void)
{
    FlsFree(farewell_index);
}

static BOOL CALLBACK make_indexes(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    farewell_index = FlsAlloc(give_back);
    if (farewell_index != FLS_OUT_OF_INDEXES && atexit(cancel_farewells) == 0)
        tacho_lease_index = TlsAlloc();
    return TRUE;
}

void tacho_lease_prepare(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;

    InitOnceExecuteOnce(&once, make_indexes, NULL, NULL);
}

unsigned tacho_lease_take(void)
{
    DWORD error = GetLastError();
    unsigned lease = LEASE_NONE + 1;

    /* If this cannot be stored, nor could a lease, and each count would take another. */
    if (!set_lease(LEASE_REFUSED))
        lease = LEASE_REFUSED;
    while (lease < LEASE_REFUSED && atomic_exchange(&is_taken[lease], true))
        lease++;
    if (lease < LEASE_REFUSED) {
        set_lease(lease);
        FlsSetValue(farewell_index, (void *)(uintptr_t)lease);
    }
    SetLastError(error);
    return lease;
}
