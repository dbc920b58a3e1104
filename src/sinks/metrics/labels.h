/* The labels of one metric. */
#pragma once
#include "model/round.h"
#include "sinks/metrics/form.h"
#include "sinks/metrics/words.h"

enum { LABELS_MAX = 32 }; /* of a metric; an instance's further labels are left out */

struct labels {
    struct metric_label items[LABELS_MAX];
    size_t count;
    bool is_cut;         /* the instance has more than fit */
    struct buffer names; /* private; start as `{0}` */
};

/* They point into the series, and are valid until the next call. An instance's label whose name is
 * taken gets an underscore at its end. False when out of memory. */
bool labels_make(struct labels *labels, const struct series *series, const struct recipe *recipe,
                 bool with_host);
void labels_release(struct labels *labels);
