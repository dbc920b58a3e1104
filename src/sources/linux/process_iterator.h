/* A BPF task iterator: the kernel walks all threads of our PID namespace in one call. Nothing is
 * pinned, so it goes with its descriptors. */
#pragma once

/* Its descriptor, or -1 where it cannot be had. Takes about 50 ms, and leaves libbpf unloaded. */
int process_iterator_load(void);
/* A descriptor from which to read one walk, as `struct thread_mark`s; or -1. */
int process_iterator_start(int iterator);
