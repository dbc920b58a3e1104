/* Compresses into Snappy's block format, which is not its framed one.
 *
 * It takes two steps, so that bytes can wait compressed and then share a block: make parts, put any
 * number of them end to end, and join them. Any thread. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"

/* Adds a part that holds the bytes, of which there are less than 2 GiB. It is at most 32 bytes and
 * a sixth larger than they are. */
void snappy_add_part(struct buffer *parts, struct bytes plain);

/* Adds the one block that holds all the parts' bytes, and is no larger than they are together. A
 * part that is cut short is left out. */
void snappy_join(struct buffer *block, struct bytes parts);
