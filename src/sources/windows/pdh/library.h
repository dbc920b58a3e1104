/* pdh.dll, loaded when first needed, with UTF-8 names and raw cells. Every call can block. */
#pragma once
#include "base/error.h"
#include "formats/columns.h"
#include "model/frame.h"

struct pdh;
struct pdh_query;
struct pdh_counter;

struct pdh *pdh_open(struct error *err);
/* Close its queries first. Accepts NULL. */
void pdh_close(struct pdh *pdh);

/* Both add names in the machine's language, each ended by NUL. Listing the objects runs every
 * provider, and is the only way to make PDH see new ones. */
bool pdh_list_objects(struct pdh *pdh, struct buffer *names, struct error *err);
/* False if there is no such object. */
bool pdh_list_counters(struct pdh *pdh, const char *object, struct buffer *names,
                       bool *has_instances);

/* NULL on failure. */
struct pdh_query *pdh_query_open(struct pdh *pdh);
/* Removes its counters too. Accepts NULL. */
void pdh_query_close(struct pdh *pdh, struct pdh_query *query);
/* NULL if there is no such counter. */
struct pdh_counter *pdh_add(struct pdh *pdh, struct pdh_query *query, struct text path,
                            bool is_english);
/* Sets the type and the frequency, and adds the help. */
bool pdh_describe(struct pdh *pdh, struct pdh_counter *counter, struct counter_def *def,
                  struct buffer *help);

/* False when no counter of the query has any data. */
bool pdh_collect(struct pdh *pdh, struct pdh_query *query);
/* What was last collected: of an object without instances, and of every instance. */
struct cell pdh_cell(struct pdh *pdh, struct pdh_counter *counter);
void pdh_add_cells(struct pdh *pdh, struct pdh_counter *counter, struct columns *columns);
