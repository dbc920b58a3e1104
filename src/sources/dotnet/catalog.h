/* The objects of .NET: four fixed ones, and whatever EventCounters and meters turn out to have.
 *
 * Each counter of those is a schema of its own, under its object's name. So none ever changes, and
 * an instrument that appears disturbs no other. One thread at a time. */
#pragma once
#include "model/reading.h"

#define DOTNET_COUNTERS_PREFIX ".NET Counters:"
#define DOTNET_METER_PREFIX ".NET Meter:"

enum { DOTNET_CATALOG_MAX = 4096 };

/* The first entries of every catalog. */
enum dotnet_object { DOTNET_GC, DOTNET_ALLOCATIONS, DOTNET_CPU, DOTNET_MEMORY, DOTNET_OBJECTS };

enum {
    DOTNET_GEN_0_COLLECTIONS,
    DOTNET_GEN_1_COLLECTIONS,
    DOTNET_GEN_2_COLLECTIONS,
    DOTNET_TOTAL_MEMORY,
    DOTNET_GEN_0_SIZE,
    DOTNET_GEN_1_SIZE,
    DOTNET_GEN_2_SIZE,
    DOTNET_LARGE_SIZE,
    DOTNET_PINNED_SIZE,
    DOTNET_GEN_0_PROMOTED,
    DOTNET_GEN_1_PROMOTED,
    DOTNET_GEN_2_SURVIVED,
    DOTNET_LARGE_SURVIVED,
    DOTNET_PINNED_SURVIVED,
    DOTNET_PAUSE_TIME,
    DOTNET_PAUSE_COUNT,
    DOTNET_GC_COUNTERS,
};

enum { DOTNET_TOTAL_TIME, DOTNET_PRIVILEGED_TIME, DOTNET_USER_TIME };

enum {
    DOTNET_WORKING_SET,
    DOTNET_PRIVATE_MEMORY,
    DOTNET_VIRTUAL_MEMORY,
    DOTNET_PAGED_MEMORY,
    DOTNET_SYSTEM_MEMORY,
    DOTNET_NONPAGED_MEMORY,
    DOTNET_MEMORY_COUNTERS,
};

extern const struct schema dotnet_schemas[DOTNET_OBJECTS];

/* An EventCounter or an instrument, or a part of one. */
struct dotnet_instrument {
    bool is_of_meter;
    struct text source; /* the name of the EventSource or the meter */
    struct text name;
    struct text suffix; /* of a part: ".count" */
    uint32_t type;
    enum unit unit;
    struct text help; /* if empty, what dotnet_catalog_describe was told */
};

/* Whose rows are being added. */
struct dotnet_owner {
    struct text name;
    uint64_t identity;
    struct text labels; /* as instance_next_label reads them */
};

struct dotnet_catalog;

/* NULL when out of memory. Its schemas end with it. */
struct dotnet_catalog *dotnet_catalog_new(void);
void dotnet_catalog_free(struct dotnet_catalog *catalog);

/* Finds or adds its entry. False past the limit. */
bool dotnet_catalog_enter(struct dotnet_catalog *catalog,
                          const struct dotnet_instrument *instrument, uint32_t *entry);
/* Keeps the help of an instrument whose type is not known yet. */
void dotnet_catalog_describe(struct dotnet_catalog *catalog,
                             const struct dotnet_instrument *instrument);

/* All applications add their rows to the same frames, which are begun once for each reading. */
void dotnet_catalog_begin(struct dotnet_catalog *catalog, struct reading *reading);
/* NULL when nothing that is due asks for it. */
struct frame *dotnet_catalog_frame(struct dotnet_catalog *catalog, uint32_t entry);

/* Adds the owner's own row, or with a `part` the row owner/part. The serial tells the rows of one
 * owner apart. It gets the labels, and then the owner's. */
size_t dotnet_add_row(struct frame *frame, const struct dotnet_owner *owner, struct text part,
                      uint64_t serial, struct text labels);
/* Adds one to a list of labels. False if it does not fit. */
bool dotnet_add_label(struct buffer *labels, struct text key, struct text value);
