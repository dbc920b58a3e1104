/* The records of an ETL file, for counter logs and traces alike. It holds one buffer for each
 * processor, however long the file is. Every call can block. */
#pragma once
#include "formats/etl.h"
#include "sources/logs/input.h"

enum etl_content { ETL_NOT_ETL, ETL_COUNTER_LOG, ETL_TRACE };

/* Tells by peeking. */
enum etl_content etl_file_content(struct input *input);

enum etl_order {
    ETL_AS_WRITTEN, /* needs one pass, unless the file is circular */
    ETL_BY_TIME,    /* merges the processors */
};

struct etl_file;

/* The input outlives it, and nothing of it has been skipped. A pipe is copied to a temporary file
 * where one pass will not do. */
struct etl_file *etl_file_open(struct input *input, enum etl_order order, struct error *err);
/* Accepts NULL. */
void etl_file_close(struct etl_file *file);

const struct etl_header *etl_file_header(const struct etl_file *file);

struct etl_entry {
    struct etl_record record;
    int64_t time_ns;
    uint64_t offset; /* of the record, or of its buffer if that is compressed */
};

/* The entry is valid until the next call. After damage err says where and what, and the walk goes
 * on. The caller looks for errors of the input. */
enum etl_step etl_file_next(struct etl_file *file, const struct etl_entry **entry,
                            struct error *err);
