/* A registered object, filled from the applications that publish it.
 *
 * Anyone can publish anything, and Windows knows counters only by their place in the registered
 * table. So the frame always has just that table's counters: an instance's others are left out,
 * and so is one that it declares with another kind. One thread at a time. */
#pragma once
#include "model/frame.h"

struct served;

/* The table is as setup/registration.h makes it. A NULL folder is app_reader_new's. NULL if the
 * table is damaged, and when out of memory. */
struct served *served_new(struct text table, const char *folder);
void served_free(struct served *served);
bool served_has_table(const struct served *served, struct text table);

/* The live instances and then `_Total`, or no rows if there are none. Valid until the next read. */
const struct frame *served_read(struct served *served);
