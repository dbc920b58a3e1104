/* This system's .NET processes, and the way to their diagnostic ports. Every call can block, but
 * for dotnet_process_connect. That one is for the draining thread; the rest are for one other. */
#pragma once
#include "sources/dotnet/catalog.h"

#include <uv.h>

struct dotnet_system;

/* Does not block. NULL when out of memory. */
struct dotnet_system *dotnet_system_new(const char *proc_root);
/* After all its processes. */
void dotnet_system_free(struct dotnet_system *system);

/* Tells of every process, of any kind. Call it before opening or measuring any. */
bool dotnet_system_list(struct dotnet_system *system, void (*visit)(void *context, uint32_t pid),
                        void *context, struct error *err);

/* Each system keeps more behind it. */
struct dotnet_process {
    uint32_t pid;
    uint64_t start;  /* tells it from others that had its pid */
    bool is_certain; /* known to be .NET by more than a port's name, which anyone can take */
    char unit[128];  /* of systemd; may be empty */
};

/* NULL unless it looks like a .NET process. */
struct dotnet_process *dotnet_process_open(struct dotnet_system *system, uint32_t pid);
void dotnet_process_close(struct dotnet_process *process);

/* Times are in 100 ns. */
struct dotnet_usage {
    uint64_t user_time, kernel_time;
    uint64_t clock; /* runs as many times faster as the machine has processors */
    struct cell memory[DOTNET_MEMORY_COUNTERS];
};

/* False once it has ended. */
bool dotnet_process_measure(struct dotnet_process *process, bool with_memory,
                            struct dotnet_usage *usage);
/* With quotes around a word that holds a space. */
void dotnet_process_add_command_line(struct dotnet_process *process, struct buffer *line);

/* Must succeed before connecting, and not be called while that can happen. */
bool dotnet_process_find_port(struct dotnet_process *process, struct error *err);

/* Whether a port can be connected to while an earlier request awaits its reply. */
extern const bool dotnet_ports_have_queues;

enum dotnet_connection { DOTNET_CONNECTED, DOTNET_BUSY, DOTNET_REFUSED };

/* Connects the pipe, after making sure that the other end is this very process. Nothing is sent to
 * any other. When it is busy, try again shortly. */
enum dotnet_connection dotnet_process_connect(const struct dotnet_process *process, uv_pipe_t *pipe,
                                              struct error *err);
