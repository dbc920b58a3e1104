/* The pipeline on a file: each of its moments is a round, as fast as they can be read. */
#pragma once
#include "agent/task.h"

/* The plan has no mistakes, and the task prints or inspects. Whatever fails is logged. */
enum outcome playback_run(const char *path, const struct plan *plan, const struct task *task,
                          struct log *log);
