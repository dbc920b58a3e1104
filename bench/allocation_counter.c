/* For LD_PRELOAD: counts every call that asks glibc's allocator for memory, on any thread.
 *
 * The count is the 64-bit number in the file that ALLOCATION_COUNT_FILE names. The file is mapped,
 * so another process can read the count at any time without disturbing this one. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* glibc's second names for its allocator. Finding the first with dlsym would itself allocate. */
void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_calloc(size_t nmemb, size_t size) __asm__("__libc_calloc");
void *libc_realloc(void *ptr, size_t size) __asm__("__libc_realloc");
void *libc_memalign(size_t alignment, size_t size) __asm__("__libc_memalign");

static _Atomic uint64_t *count;

__attribute__((constructor)) static void map_count(void)
{
    const char *path = getenv("ALLOCATION_COUNT_FILE");
    int descriptor = path ? open(path, O_RDWR) : -1;
    void *mapped = mmap(NULL, sizeof *count, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);

    if (mapped == MAP_FAILED) {
        fputs("cannot map the file that ALLOCATION_COUNT_FILE names\n", stderr);
        _exit(EXIT_FAILURE);
    }
    close(descriptor);
    count = mapped;
}

static void *counted(void *memory)
{
    /* The loader allocates before the constructor has run. */
    if (count)
        atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
    return memory;
}

void *malloc(size_t size)
{
    return counted(libc_malloc(size));
}

void *calloc(size_t nmemb, size_t size)
{
    return counted(libc_calloc(nmemb, size));
}

void *realloc(void *ptr, size_t size)
{
    return counted(libc_realloc(ptr, size));
}

void *memalign(size_t alignment, size_t size)
{
    return counted(libc_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    void *memory = memalign(alignment, size);

    if (!memory)
        return ENOMEM;
    *memptr = memory;
    return 0;
}
