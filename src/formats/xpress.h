/* Xpress without Huffman codes: the "plain LZ77" of Microsoft's MS-XCA, in which ETW compresses its
 * buffers. */
#pragma once
#include "base/bytes.h"

/* Inflates until `size` bytes are written, and returns how many were. That is fewer if the input
 * is cut short or damaged. */
size_t xpress_inflate(struct bytes input, uint8_t *out, size_t size);
