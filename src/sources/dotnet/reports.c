#include "sources/dotnet/reports.h"

#include "base/calendar.h"
#include "base/number.h"

#include <math.h>

/* The other events of DOTNET_METRICS_PROVIDER. */
enum {
    COUNTER = 4,
    GAUGE = 5,
    HISTOGRAM = 6,
    INSTRUMENT = 7,
    NAMES_END = 10,
    NAME = 11,
    SERIES_LIMIT = 12,
    HISTOGRAM_LIMIT = 13,
    OTHER_SESSION = 15,
    UP_DOWN_COUNTER = 16,
    OTHER_SETTINGS = 17,
};

/* What is made of a report: the instrument itself, or a part of a summary. */
struct part {
    const char *suffix;
    uint32_t type;
    enum dotnet_rule rule;
    bool is_count; /* and so without a unit */
};

static const struct part as_level = {"", COUNTER_REAL, DOTNET_LAST};
static const struct part as_summed_level = {"", COUNTER_REAL, DOTNET_LAST_SUM};
static const struct part as_changing_level = {"", COUNTER_REAL, DOTNET_TOTAL};
static const struct part as_running = {"", COUNTER_RUNNING, DOTNET_LAST};
static const struct part as_rate = {"", COUNTER_TALLY_RATE, DOTNET_TOTAL};
static const struct part as_mean = {"", COUNTER_REAL, DOTNET_MEAN};
static const struct part as_count = {".count", COUNTER_TALLY, DOTNET_TOTAL, true};
static const struct part as_sum = {".sum", COUNTER_TALLY, DOTNET_TOTAL};
static const struct part as_min = {".min", COUNTER_REAL, DOTNET_MIN};
static const struct part as_max = {".max", COUNTER_REAL, DOTNET_MAX};

static bool send(struct dotnet_metrics *metrics, struct dotnet_report report, struct part part,
                 double value)
{
    report.instrument.suffix = text_from(part.suffix);
    report.instrument.type = part.type;
    if (part.is_count)
        report.instrument.unit = UNIT_NONE;
    report.rule = part.rule;
    report.value = value;
    return dotnet_metrics_report(metrics, &report);
}

/* Microsoft's counters that poll a count since the start, which nothing in a report tells. */
static bool is_running_count(const struct dotnet_instrument *instrument)
{
    static const struct {
        const char *source;
        const char *names;
    } known[] = {
        {DOTNET_RUNTIME_SOURCE, "il-bytes-jitted methods-jitted-count"},
        {"Microsoft.AspNetCore.Hosting", "total-requests failed-requests"},
        {"Microsoft.AspNetCore.Http.Connections",
         "connections-started connections-stopped connections-timed-out"},
        {"Microsoft-AspNetCore-Server-Kestrel",
         "total-connections total-tls-handshakes failed-tls-handshakes"},
        {"System.Net.Http", "requests-started requests-failed"},
        {"System.Net.NameResolution", "dns-lookups-requested"},
        {"System.Net.Security", "total-tls-handshakes failed-tls-handshakes"},
        {"System.Net.Sockets", "outgoing-connections-established incoming-connections-established "
                               "bytes-received bytes-sent datagrams-received datagrams-sent"},
    };

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (!text_is(instrument->source, known[i].source))
            continue;
        for (struct text rest = text_from(known[i].names), name; text_next_word(&rest, &name);) {
            if (text_equal(name, instrument->name))
                return true;
        }
    }
    return false;
}

/* A PollingCounter poses as a summary of one value. Only another count shows a true summary. */
static void take_summary(struct dotnet_metrics *metrics, struct dotnet_report report,
                         const struct nettrace_fields *fields)
{
    double count = nettrace_fields_number(fields, "Count");
    double mean = count > 0 ? nettrace_fields_number(fields, "Mean") : NAN;

    report.weight = count;
    report.is_tentative = count == 1;

    bool is_summary = send(metrics, report, as_count, count);
    send(metrics, report, as_sum, count * mean);
    report.is_tentative = false;
    send(metrics, report, is_summary ? as_mean : as_level, mean);
    if (is_summary) {
        send(metrics, report, as_min, count > 0 ? nettrace_fields_number(fields, "Min") : NAN);
        send(metrics, report, as_max, count > 0 ? nettrace_fields_number(fields, "Max") : NAN);
    }
}

void dotnet_take_event_counter(struct dotnet_metrics *metrics, struct text source,
                               const struct nettrace_fields *fields)
{
    char storage[DOTNET_MAX_LABELS_BYTES];
    struct buffer labels = {storage, .capacity = sizeof storage, .limit = sizeof storage};
    bool is_cut = !dotnet_add_metadata(&labels, nettrace_fields_text(fields, "Metadata"));

    const struct dotnet_report report = {
        {.source = source,
         .name = nettrace_fields_text(fields, "Name"),
         .unit = dotnet_unit(nettrace_fields_text(fields, "DisplayUnits")),
         .help = nettrace_fields_text(fields, "DisplayName")},
        buffer_text(&labels),
        .interval_s = nettrace_fields_number(fields, "IntervalSec"),
        .is_cut = is_cut,
    };
    struct value increment = nettrace_fields_find(fields, "Increment");
    if (increment.type == VALUE_REAL)
        send(metrics, report, as_rate, increment.real);
    else if (is_running_count(&report.instrument))
        send(metrics, report, as_running, nettrace_fields_number(fields, "Mean"));
    else
        take_summary(metrics, report, fields);
}

static double number_in(const struct nettrace_fields *fields, const char *name)
{
    return dotnet_parse_number(nettrace_fields_text(fields, name));
}

/* An interval without measurements has no quantiles, and those of the last one must go. */
static void take_histogram(struct dotnet_metrics *metrics, struct dotnet_report report,
                           struct buffer *labels, const struct nettrace_fields *fields)
{
    struct text rest = nettrace_fields_text(fields, "quantiles");
    double count = nettrace_fields_number(fields, "count");

    if (!isnan(count)) {
        send(metrics, report, as_count, count);
        send(metrics, report, as_sum, nettrace_fields_number(fields, "sum"));
    }
    if (rest.size == 0)
        rest = TEXT_OF("0.5=;0.95=;0.99=");

    size_t tags_size = labels->size;
    for (struct text value, quantile; text_next_part(&rest, ';', &value);) {
        char storage[32];
        struct buffer plain = {storage, .capacity = sizeof storage, .limit = sizeof storage};
        double share = text_next_part(&value, '=', &quantile) ? dotnet_parse_number(quantile) : NAN;

        if (!(share >= 0 && share <= 1))
            continue;
        number_add(&plain, share);
        buffer_truncate(labels, tags_size);
        report.is_cut |= !dotnet_add_label(labels, TEXT_OF("quantile"), buffer_text(&plain));
        report.labels = buffer_text(labels);
        send(metrics, report, as_level, dotnet_parse_number(value));
    }
}

static void note_census(struct dotnet_meters *meters, const struct dotnet_instrument *instrument,
                        const struct nettrace_fields *fields)
{
    struct text tags = nettrace_fields_text(fields, "tags");
    uint64_t generation, count;

    if (text_is(instrument->source, DOTNET_RUNTIME_SOURCE) &&
        text_is(instrument->name, DOTNET_CENSUS_INSTRUMENT) &&
        text_strip_prefix(&tags, "gc.heap.generation=gen") && text_to_u64(tags, &generation) &&
        generation < DOTNET_GENERATIONS &&
        text_to_u64(nettrace_fields_text(fields, "value"), &count)) {
        meters->census[generation] = count;
        meters->census_parts |= 1u << generation;
    }
}

static void take_name(struct dotnet_metrics *metrics, struct dotnet_report report, struct text kind)
{
    bool is_counter = text_matches(kind, TEXT_OF("Counter*")) ||
                      text_matches(kind, TEXT_OF("ObservableCounter*"));

    send(metrics, report, is_counter ? as_rate : as_level, 0);
    if (text_matches(kind, TEXT_OF("Histogram*"))) {
        send(metrics, report, as_count, 0);
        send(metrics, report, as_sum, 0);
    }
}

static void take_instrument(struct dotnet_meters *meters, struct dotnet_metrics *metrics,
                            uint32_t id, const struct nettrace_fields *fields)
{
    char storage[DOTNET_MAX_LABELS_BYTES];
    struct buffer labels = {storage, .capacity = sizeof storage, .limit = sizeof storage};
    bool is_cut = !dotnet_add_tags(&labels, nettrace_fields_text(fields, "tags"));

    const struct dotnet_report report = {
        {true, nettrace_fields_text(fields, "meterName"),
         nettrace_fields_text(fields, "instrumentName"),
         .unit = dotnet_unit(nettrace_fields_text(fields, "unit")),
         .help = nettrace_fields_text(fields, "description")},
        buffer_text(&labels),
        .interval_s = meters->interval_s,
        .batch = meters->batch,
        .is_cut = is_cut,
    };
    if (id == INSTRUMENT) {
        dotnet_catalog_describe(metrics->catalog, &report.instrument);
    } else if (id == NAME) {
        take_name(metrics, report, nettrace_fields_text(fields, "instrumentType"));
    } else if (id == COUNTER) {
        /* What it calls the rate is the change in this interval. */
        send(metrics, report, as_rate, number_in(fields, "rate"));
        note_census(meters, &report.instrument, fields);
    } else if (id == GAUGE) {
        send(metrics, report, as_level, number_in(fields, "lastValue"));
    } else if (id == HISTOGRAM) {
        take_histogram(metrics, report, &labels, fields);
    } else if (nettrace_fields_find(fields, "value").type == VALUE_STRING) {
        send(metrics, report, as_summed_level, number_in(fields, "value"));
    } else {
        send(metrics, report, as_changing_level, number_in(fields, "rate"));
    }
}

static void start_interval(struct dotnet_meters *meters, const struct nettrace_fields *fields)
{
    struct value start = nettrace_fields_find(fields, "intervalStartTime");
    struct value end = nettrace_fields_find(fields, "intervalEndTime");

    if (start.type == VALUE_DATETIME && end.type == VALUE_DATETIME) {
        meters->interval_s = (double)(end.integer - start.integer) / NS_PER_SECOND;
        meters->batch = (uint64_t)end.integer;
    }
    meters->census_parts = 0;
}

static const char *trouble_of(const struct dotnet_meters *meters, uint32_t id,
                              const struct nettrace_fields *fields)
{
    if (id == SERIES_LIMIT)
        return "the runtime reports no more than 1000 series of meters; select fewer instruments";
    if (id == HISTOGRAM_LIMIT)
        return "the runtime reports no more than 10 series of histograms; select fewer of them";
    /* Everyone is told when anyone is turned away. */
    if ((id == OTHER_SESSION &&
         !text_is(nettrace_fields_text(fields, "runningSessionId"), DOTNET_SHARED_SESSION)) ||
        (id == OTHER_SETTINGS && meters->client &&
         text_is(nettrace_fields_text(fields, "clientId"), meters->client)))
        return "another tool reads its meters with other settings, so only those that it asked "
               "for are seen";
    return meters->trouble;
}

void dotnet_take_meter_event(struct dotnet_meters *meters, struct dotnet_metrics *metrics,
                             struct dotnet_collector *collector, uint32_t id,
                             const struct nettrace_fields *fields)
{
    if (id == DOTNET_INTERVAL_START) {
        start_interval(meters, fields);
    } else if (id == DOTNET_INTERVAL_STOP) {
        meters->whole_intervals++;
        if (meters->census_parts == (1u << DOTNET_GENERATIONS) - 1)
            dotnet_collector_take_census(collector, meters->census);
    } else if (id == NAMES_END) {
        meters->whole_intervals += meters->takes_names;
    } else if ((id >= COUNTER && id <= INSTRUMENT) || id == UP_DOWN_COUNTER ||
               (id == NAME && meters->takes_names)) {
        take_instrument(meters, metrics, id, fields);
    } else {
        meters->trouble = trouble_of(meters, id, fields);
    }
}
