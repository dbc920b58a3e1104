/* Writes the log's file, so that a disk that hangs cannot hold up the loop. Lines that the file
 * does not take go to standard error, and the file is told how many once it takes lines again. Loop
 * thread only. */
#pragma once
#include "os/log_file.h"

struct scribe;

/* Takes over the file, also when it returns NULL for lack of memory. */
struct scribe *scribe_open(struct log_file *file);
/* Gives what waits a second. One that is stuck then is left to its thread. Accepts NULL. */
void scribe_close(struct scribe *scribe);

/* The line has its line end. It is written on return, unless the disk takes more than 50 ms. */
void scribe_write(struct scribe *scribe, const char *line);
