/* The machines of a binary log, each with the table of names by which its whole objects are read.
 * A zeroed struct has none. */
#pragma once
#include "formats/perf_decoder.h"

struct blg_host {
    struct buffer name; /* as it was first spelled */

    /* Private. */
    struct buffer pairs; /* the table comes in pieces */
    bool has_new_pairs;
    struct perf_names names;
    struct perf_decoder *decoder;
};

struct blg_hosts {
    /* Private. */
    struct blg_host **all;
    size_t count, capacity;
    struct map by_name;
};

/* The schemas of their blocks end here. */
void blg_hosts_release(struct blg_hosts *hosts);

/* In any letter case. A new one is added; NULL past the limit. */
struct blg_host *blg_hosts_find(struct blg_hosts *hosts, struct text name, struct error *err);
/* Takes a message that holds a piece of some host's table. */
bool blg_hosts_add_names(struct blg_hosts *hosts, struct bytes message, struct error *err);

/* As perf_decoder_read. False if the block or the table is damaged. */
bool blg_host_read_block(struct blg_host *host, struct bytes bytes, struct reading *reading,
                         struct error *err);
