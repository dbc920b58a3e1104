#pragma once
#include "lease.h"

/* Saves a call in the shared library. Only glibc keeps room for this in one that dlopen loads. */
#ifdef __GLIBC__
#define LEASE_TLS_MODEL __attribute__((tls_model("initial-exec")))
#else
#define LEASE_TLS_MODEL
#endif

extern _Thread_local unsigned tacho_thread_lease LEASE_TLS_MODEL;

static inline unsigned lease_current(void)
{
    return tacho_thread_lease;
}
