#include "model/blender.h"

#include "base/array.h"
#include "base/hash.h"
#include "model/tracker.h"

#include <stdlib.h>
#include <string.h>

/* A series that outlives its tracker's. Its host, name and labels follow. */
struct kept_series {
    struct series series;
    struct instance instance;
    char texts[];
};

struct mixture {
    double sum;      /* of the values that have no weight */
    double weighted; /* of the others, each times its weight */
    double weight;   /* theirs */
    double least, most, last;
    uint64_t count, weighted_count;
};

struct entry {
    struct kept_series *kept;
    const struct counter_type *type;
    uint64_t valued_in; /* the last moment that gave it a value */
    uint32_t position;  /* in the round, from 1; or 0 */
    struct mixture mixture;
};

/* What is known of one of a source's slots. */
struct lead {
    uint64_t serial;
    uint64_t second;       /* its total at the last sample */
    uint64_t entry_serial; /* while that is the entry's, the two are alike */
    uint32_t entry;
};

struct source {
    struct lead *leads;
    size_t lead_capacity;
};

struct blender {
    struct entry *entries; /* by slot */
    size_t entry_capacity;
    struct map by_path; /* its count is that of the entries */
    uint64_t last_serial;
    uint64_t moment;
    struct sample *samples;
    size_t sample_count, sample_capacity;
    uint32_t due;
    size_t source_count;
    struct source sources[];
};

struct blender *blender_new(size_t source_count)
{
    struct blender *blender = calloc(1, sizeof *blender + source_count * sizeof(struct source));

    if (blender)
        blender->source_count = source_count;
    return blender;
}

void blender_free(struct blender *blender)
{
    if (!blender)
        return;
    for (size_t i = 0; i < blender->by_path.count; i++)
        free(blender->entries[i].kept);
    for (size_t i = 0; i < blender->source_count; i++)
        free(blender->sources[i].leads);
    map_release(&blender->by_path);
    free(blender->entries);
    free(blender->samples);
    free(blender);
}

void blender_begin_moment(struct blender *blender)
{
    blender->moment++;
}

/* One name may pass from one instance to another, so here the name is the identity. */
static struct kept_series *keep_series(const struct series *series)
{
    struct instance instance = series->instance ? *series->instance : (struct instance){0};
    struct text host = text_from(series->host);
    struct kept_series *kept =
        calloc(1, sizeof *kept + host.size + instance.name.size + instance.labels.size + 1);

    if (!kept)
        return NULL;

    char *end = kept->texts;
    instance.identity = hash_text_lower(instance.name);
    instance.name = text_keep(&end, instance.name);
    instance.labels = text_keep(&end, instance.labels);
    kept->instance = instance;
    kept->series = *series;
    kept->series.host = text_keep(&end, host).data; /* last, before the NUL */
    kept->series.instance = series->instance ? &kept->instance : NULL;
    return kept;
}

static bool is_alike(const struct series *a, const struct series *b)
{
    return a->counter->type == b->counter->type && a->counter->frequency == b->counter->frequency &&
           (a->instance && b->instance ? text_equal(a->instance->labels, b->instance->labels)
                                       : a->instance == b->instance);
}

/* The entry becomes like the series whose sample it takes. */
static bool adopt(struct blender *self, struct lead *lead, const struct series *series)
{
    struct entry *entry = &self->entries[lead->entry];

    if (entry->kept && entry->kept->series.serial == lead->entry_serial)
        return true;
    if (!entry->kept || !is_alike(&entry->kept->series, series)) {
        struct kept_series *kept = keep_series(series);

        if (!kept)
            return false;
        kept->series.slot = lead->entry;
        kept->series.serial = ++self->last_serial;
        free(entry->kept);
        entry->kept = kept;
        entry->type = counter_type_find(series->counter->type);
    }
    lead->entry_serial = entry->kept->series.serial;
    return true;
}

static bool find_entry(struct blender *self, const struct series *series, uint32_t *index)
{
    uint64_t key = path_hash(series_path(series));

    *index = (uint32_t)self->by_path.count;
    return map_get(&self->by_path, key, index) ||
           (*index < TRACKER_MAX_SERIES &&
            ARRAY_RESERVE(self->entries, self->entry_capacity, (size_t)*index + 1) &&
            map_put(&self->by_path, key, *index));
}

/* Gives how far the sample's clock or base has moved, or NAN if that is not known. NULL past a
 * limit. */
static struct lead *follow(struct blender *self, struct source *source, const struct sample *sample,
                           double *step)
{
    const struct series *series = sample->series;

    if (series->slot >= source->lead_capacity &&
        !ARRAY_RESERVE(source->leads, source->lead_capacity, (size_t)series->slot + 1))
        return NULL;

    struct lead *lead = &source->leads[series->slot];
    bool is_new = lead->serial != series->serial;
    *step = is_new || sample->totals.second < lead->second
                ? NAN
                : (double)(sample->totals.second - lead->second);
    if (is_new && !find_entry(self, series, &lead->entry))
        return NULL;
    *lead = (struct lead){series->serial, sample->totals.second, is_new ? 0 : lead->entry_serial,
                          lead->entry};
    return lead;
}

static void mix(struct entry *entry, double value, double step)
{
    struct mixture *mixture = &entry->mixture;
    const struct counter_type *type = entry->type;

    if (mixture->count + mixture->weighted_count == 0)
        mixture->least = mixture->most = value;
    mixture->least = value < mixture->least ? value : mixture->least;
    mixture->most = value > mixture->most ? value : mixture->most;
    mixture->last = value;
    if (isnan(step) || !counter_type_is_cumulative(type) || type->second == SECOND_NONE) {
        mixture->sum += value;
        mixture->count++;
        return;
    }
    if (type->second == SECOND_CLOCK)
        step /= (double)schema_frequency(entry->kept->series.counter);
    mixture->weighted += value * step;
    mixture->weight += step;
    mixture->weighted_count++;
}

static bool add_sample(struct blender *self, struct source *source, const struct sample *sample)
{
    double step;
    struct lead *lead = follow(self, source, sample, &step);

    if (!lead)
        return false;

    struct entry *entry = &self->entries[lead->entry];
    bool is_waiting = entry->position > 0;
    if (is_waiting && (entry->valued_in == self->moment || !sample_has_value(sample)))
        return true;
    if (!adopt(self, lead, sample->series) ||
        (!is_waiting &&
         !ARRAY_RESERVE(self->samples, self->sample_capacity, self->sample_count + 1)))
        return false;
    if (!is_waiting)
        entry->position = (uint32_t)++self->sample_count;
    self->samples[entry->position - 1] = *sample;
    self->samples[entry->position - 1].series = &entry->kept->series;
    if (sample_has_value(sample)) {
        entry->valued_in = self->moment;
        mix(entry, sample->value, step);
    }
    return true;
}

bool blender_add(struct blender *blender, size_t source, const struct round *round,
                 struct error *err)
{
    blender->due |= round->due;
    for (size_t i = 0; i < round->sample_count; i++) {
        if (!add_sample(blender, &blender->sources[source], &round->samples[i]))
            return blender->by_path.count < TRACKER_MAX_SERIES
                       ? error_no_memory(err)
                       : error_set(err, "more than the limit of %d series", TRACKER_MAX_SERIES);
    }
    return true;
}

void blender_pass(struct blender *blender, size_t source, const struct round *round)
{
    double step;

    for (size_t i = 0; i < round->sample_count; i++)
        follow(blender, &blender->sources[source], &round->samples[i], &step);
}

/* A value of unknown weight counts as an average one. Rounding must not move a mean out of its
 * values' range: so one value, or a constant, stays just as it is. */
static double mean_of(const struct mixture *mixture)
{
    double mean = mixture->weight > 0 ? mixture->weighted / mixture->weight : 0;

    if (mixture->count > 0)
        mean = (mean * (double)mixture->weighted_count + mixture->sum) /
               (double)(mixture->weighted_count + mixture->count);
    return mean < mixture->least ? mixture->least : mean > mixture->most ? mixture->most : mean;
}

static double value_of(const struct entry *entry)
{
    const struct mixture *mixture = &entry->mixture;

    if (mixture->count + mixture->weighted_count == 0)
        return NAN;

    double value = entry->type->formula == FORMULA_DELTA     ? mixture->sum
                   : entry->type->formula == FORMULA_ELAPSED ? mixture->last
                                                             : mean_of(mixture);
    return isfinite(value) ? value : NAN;
}

struct round blender_take(struct blender *blender, int64_t time_ns)
{
    struct round round = {time_ns, blender->samples, blender->sample_count, blender->due};

    for (size_t i = 0; i < round.sample_count; i++) {
        struct sample *sample = &blender->samples[i];
        struct entry *entry = &blender->entries[sample->series->slot];

        sample->value = value_of(entry);
        /* Such a cell is nothing but its value. */
        if (entry->type->formula == FORMULA_REAL) {
            memcpy(&sample->raw.value, &sample->value, sizeof sample->value);
            sample->totals.value = sample->raw.value;
        }
        entry->position = 0;
        entry->mixture = (struct mixture){0};
    }
    blender->sample_count = 0;
    blender->due = 0;
    return round;
}
