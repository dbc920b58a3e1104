/* Runs blocks through a decoder and a tracker, and shows what comes out. */
#pragma once
#include "formats/perf_decoder.h"
#include "model/tracker.h"
#include "support/fake_block.h"
#include "support/unit.h"

struct block_rig {
    struct perf_names names;
    struct perf_decoder *decoder;
    struct selection *selection;
    struct reading *reading;
    struct tracker *tracker;
    struct buffer text;
};

/* Selects one path. The English names are as fake_table_add takes them. */
struct block_rig *block_rig_new(const char *path, const char *names, struct perf_labeller labeller);
void block_rig_free(struct block_rig *rig);
void block_rig_load(struct block_rig *rig, enum perf_table table, const char *strings);

/* A round is these two, with the reading filled in between. */
void block_rig_begin(struct block_rig *rig);
void block_rig_end(struct block_rig *rig);
/* Each is a whole round. Bytes that are no block give an empty one. */
void block_rig_feed(struct block_rig *rig, struct fake_block block);
void block_rig_feed_bytes(struct block_rig *rig, struct bytes bytes);

/* These describe the last round, and are valid until the next call. */
/* As in "\Memory\Pages/sec=5;\Process(a)\ID Process=-;", where `-` is a gap. */
struct text block_rig_values(struct block_rig *rig);
/* As in "a{pid=4};_Total!;", where `!` marks a total. */
struct text block_rig_instances(struct block_rig *rig);
/* As in "subject: cause;". */
struct text block_rig_problems(struct block_rig *rig);
/* Fails the test if the round has no such series. */
const struct sample *block_rig_sample(const struct block_rig *rig, const char *path);

/* Two samples, 0 and 1, of a real machine. Without ../shared/data the test is skipped. */
enum { BLOCK_RIG_REAL_OBJECTS = 8 };
/* One object's block, which the caller releases. */
struct buffer block_rig_read_real(unsigned sample, size_t object);
/* Selects everything, and has that machine's names. */
struct block_rig *block_rig_new_real(void);
/* A whole round, of all the objects. */
void block_rig_feed_real(struct block_rig *rig, unsigned sample);

/* A copy of just that size, so that the sanitizer sees a read past it. The caller frees it. */
uint8_t *block_rig_copy(struct bytes bytes);
/* Overwrites a few bytes or DWORDs, the same ones for the same seed. */
void block_rig_corrupt(uint8_t *bytes, size_t size, uint64_t seed);
