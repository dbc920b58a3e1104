/* A lease is a robust mutex that is never unlocked: the kernel frees it when its thread ends,
 * however that comes about. The mutexes lie in memory that forked children share, as they share the
 * segments, so a whole family of processes draws on one set. */
#include "thread_lease.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

_Thread_local unsigned tacho_thread_lease LEASE_TLS_MODEL;

/* Set once, and never unmapped: the kernel looks at it when each holder ends. */
static pthread_mutex_t *leases;

/* The child's one thread is a copy of a thread that still has its lease. */
static void forget_lease(void)
{
    tacho_thread_lease = LEASE_NONE;
}

static bool init_mutexes(pthread_mutex_t *mutexes)
{
    pthread_mutexattr_t kind;

    if (pthread_mutexattr_init(&kind) != 0)
        return false;

    bool is_made = pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED) == 0 &&
                   pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST) == 0;
    for (size_t i = 0; is_made && i < LEASE_REFUSED; i++)
        is_made = pthread_mutex_init(&mutexes[i], &kind) == 0;
    pthread_mutexattr_destroy(&kind);
    return is_made;
}

static void make_leases(void)
{
    const size_t size = sizeof(pthread_mutex_t[LEASE_REFUSED]);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return;
    if (init_mutexes(memory) && pthread_atfork(NULL, NULL, forget_lease) == 0)
        leases = memory;
    else
        munmap(memory, size);
}

void tacho_lease_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, make_leases);
}

unsigned tacho_lease_take(void)
{
    for (unsigned lease = LEASE_NONE + 1; leases && lease < LEASE_REFUSED; lease++) {
        int code = pthread_mutex_trylock(&leases[lease]);

        if (code == 0 || (code == EOWNERDEAD && pthread_mutex_consistent(&leases[lease]) == 0))
            return tacho_thread_lease = lease;
    }
    return tacho_thread_lease = LEASE_REFUSED;
}
