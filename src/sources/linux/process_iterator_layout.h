/* What process_iterator.bpf.c, in the kernel, and those who load and read it all know. */
#pragma once

#include <linux/types.h>

enum { PROCESS_ITERATOR_MAX_PROCESSORS = 1024 };

/* One thread. The sum of a process's marks changes whenever its files would. */
struct thread_mark {
    __u64 mark;
    __u64 pid; /* of its process, as the reader's namespace numbers it */
};
