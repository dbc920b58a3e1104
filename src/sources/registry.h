/* This machine's HKEY_PERFORMANCE_DATA, as bytes. Every call can block, for as long as some
 * vendor's counter DLL likes. One thread at a time. */
#pragma once
#include "formats/perf_names.h"

struct registry;

/* Fails on any system but Windows. */
struct registry *registry_open(struct error *err);
/* Accepts NULL. */
void registry_close(struct registry *registry);

/* The query is "Global", "Costly" or objects' indexes: "238 2 5". The block is valid until the
 * next query. */
bool registry_query(struct registry *registry, const char *query, struct bytes *block,
                    struct error *err);
/* Adds a table to `pairs`, in the form that perf_names_load takes. It may add nothing for a local
 * table when the machine's language is English. */
bool registry_read_table(struct registry *registry, enum perf_table table, struct buffer *pairs,
                         struct error *err);
