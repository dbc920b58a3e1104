/* The pipeline on files: each moment is a round, as fast as they can be read and taken. */
#pragma once
#include "agent/task.h"

/* The plan has no mistakes. Whatever fails is logged. */
enum outcome playback_run(const char *path, const struct plan *plan, const struct task *task,
                          struct log *log);
/* Likewise for several files, merged in time order. */
enum outcome playback_merge(const char *const *paths, size_t count, const struct plan *plan,
                            const struct task *task, struct log *log);
