/* The series that one application reports through EventCounters and meters. Reports and rounds keep
 * their own times, so a round may see several of a series, or none. Start as `{.catalog = …}`. */
#pragma once
#include "base/keyed_list.h"
#include "sources/dotnet/catalog.h"

enum { DOTNET_MAX_SERIES = 4000, DOTNET_MAX_LABELS_BYTES = 2048 };

/* What becomes of a series' reports. */
enum dotnet_rule {
    DOTNET_TOTAL, /* they are added up, and so are their intervals */
    /* The others give one value of those since the last round. */
    DOTNET_LAST,
    DOTNET_MEAN,
    DOTNET_MIN,
    DOTNET_MAX,
    DOTNET_LAST_SUM, /* the sum of those of the last batch */
};

struct dotnet_report {
    struct dotnet_instrument instrument;
    struct text labels; /* as instance_next_label reads them */
    enum dotnet_rule rule;
    double value;  /* NaN: there was none in this interval */
    double weight; /* for a mean */
    double interval_s;
    /* Reports of one batch cover the same interval: several meters can have one name, and tags can
     * differ in what labels leave out. With 0 it is a batch of its own. */
    uint64_t batch;
    bool is_tentative; /* a series that has had only such reports is not shown */
    bool is_cut;       /* it had labels that did not fit */
};

struct dotnet_metrics {
    struct dotnet_catalog *catalog;
    bool is_full; /* a report found no room, since a series was last forgotten */
    bool has_cut; /* a series of the last round lacks labels that did not fit */

    /* Private. */
    struct keyed_list series;
    uint64_t serials;
};

void dotnet_metrics_release(struct dotnet_metrics *self);

/* True if the series is one that is shown. */
bool dotnet_metrics_report(struct dotnet_metrics *self, const struct dotnet_report *report);
/* Adds a row for each series, to the catalog's frames. One that has missed several reports by this
 * time is forgotten. */
void dotnet_metrics_fill(struct dotnet_metrics *self, const struct dotnet_owner *owner,
                         int64_t now_ns);
