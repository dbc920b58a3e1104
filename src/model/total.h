/* A `_Total` instance, for sources that must make their own.
 *
 * Not for tallies. Each counter is the sum or the mean of the instances, as its total_rule says; a
 * fraction or an average is that of the summed parts. Running totals are carried forward step by
 * step, so the rates of `_Total` neither dip when an instance leaves nor spike when one joins or is
 * reset. */
#pragma once
#include "model/frame.h"

struct total;

/* NULL when out of memory. */
struct total *total_new(const struct schema *schema);
void total_free(struct total *total);
/* Carries on under a schema that has the same counters first, and more. Call it between reads.
 * False, with nothing changed, when out of memory. */
bool total_widen(struct total *total, const struct schema *schema);

/* Call these on each read: begin, take once for each row that counts, then end. */
void total_begin(struct total *total);
/* is_newborn: the instance did not exist at the last read, so all that it has counted is news.
 * Otherwise an instance adds to the rates from its second read on. */
void total_take(struct total *total, const struct frame *frame, size_t row, bool is_newborn);
/* Likewise for an instance that has no row: one cell for each counter. */
void total_take_cells(struct total *total, uint64_t identity, const struct cell *cells,
                      bool is_newborn);
/* Adds the row. A counter that no instance had is absent in it. */
void total_end(struct total *total, struct frame *frame, struct text name);
