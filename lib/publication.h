/* A segment's file, as its writer has it: made, locked and mapped. Each system has its own. */
#pragma once
#include "reason.h"
#include "segment.h"

#define FOLDER_VARIABLE "TACHO_APP_DIR"

enum { FOLDER_SIZE = 1024 };

/* Where segments live, as UTF-8: what the variable says, or else the system's place for them. */
bool tacho_folder_find(char folder[FOLDER_SIZE], struct reason *reason);

struct publication;

/* Makes a live segment of `size` zeros, which any account can read and no other can write. Sets the
 * header's id and pid, and *memory. */
struct publication *tacho_publish(struct segment_header *header, size_t size, void **memory,
                                  struct reason *reason);
/* The file goes when no process has it any longer. */
void tacho_withdraw(struct publication *publication);
