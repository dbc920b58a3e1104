/* Carries copies of records from the thread that is told of them to the one that decodes them, a
 * batch at a time. When it is full, new records are dropped and counted. */
#pragma once
#include "formats/etl.h"

struct record_queue;

/* It holds two batches of at most that size. NULL when out of memory. */
struct record_queue *record_queue_new(size_t batch_bytes);
/* Accepts NULL. */
void record_queue_free(struct record_queue *queue);

/* Any thread. It wakes nobody until a batch is a quarter full. */
void record_queue_put(struct record_queue *queue, const struct etl_record *record);

/* Waits for that, or for the time to pass, and then takes all that has been put. Returns how many
 * records were dropped since the last call. */
uint64_t record_queue_take(struct record_queue *queue, unsigned wait_ms);
/* Walks what was taken, on the same thread. The record is valid until the next take. */
bool record_queue_next(struct record_queue *queue, struct etl_record *record);
