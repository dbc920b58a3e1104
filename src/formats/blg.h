/* Answers readings from the records of a PerfMon binary log; docs/blg.md describes it. A steady
 * sample allocates nothing. One thread at a time. */
#pragma once
#include "formats/etl.h"
#include "model/reading.h"

/* Whose records hold a log's data. */
extern const struct guid blg_provider;

struct blg;

/* NULL when out of memory. */
struct blg *blg_new(const struct etl_header *header);
/* Its schemas end here. Accepts NULL. */
void blg_free(struct blg *blg);

enum blg_step {
    BLG_MORE,
    BLG_MOMENT,      /* the record ended a sample, and the reading has its frames and its time */
    BLG_DAMAGED,     /* err says how; give it the next record */
    BLG_INTERRUPTED, /* likewise, but the damage lay before this record: give it again */
};

/* Takes the file's records in the order in which they were written. A part of a sample that cannot
 * be read is a problem of the reading. Without a reading it only learns definitions and names,
 * which a circular log can have after the samples that need them. */
enum blg_step blg_add(struct blg *blg, const struct etl_record *record, struct reading *reading,
                      struct error *err);
/* Says that records are missing here, or that there are no more. False if a message was under way.
 */
bool blg_break(struct blg *blg);
