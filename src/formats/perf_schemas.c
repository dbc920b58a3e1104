#include "formats/perf_schemas.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/number.h"
#include "base/quantity.h"

#include <stdlib.h>

enum {
    HASHED_NAME_SIZE = 256, /* with its index, enough to tell any two names apart */
    MAX_NAME_SIZE = 64 << 10,
};

static enum unit guess_unit(const struct counter_def *counter)
{
    /* The first that matches counts. */
    static const struct {
        const char *pattern;
        enum unit unit;
    } guesses[] = {
        {"% *", UNIT_PERCENT},
        {"* % *", UNIT_PERCENT},
        {"* %", UNIT_PERCENT},
        {"*KBytes*", UNIT_KILOBYTES},
        {"*Kilobytes*", UNIT_KILOBYTES},
        {"*(KB)", UNIT_KILOBYTES},
        {"*MBytes*", UNIT_MEGABYTES},
        {"*Megabytes*", UNIT_MEGABYTES},
        {"*(MB)", UNIT_MEGABYTES},
        {"*Bytes*", UNIT_BYTES},
        {"Working Set*", UNIT_BYTES},
        {"Commit Limit", UNIT_BYTES},
        {"*Heap Size", UNIT_BYTES},
        {"*(ms)", UNIT_MILLISECONDS},
        {"*(msec)", UNIT_MILLISECONDS},
        {"* mSec *", UNIT_MILLISECONDS},
        {"*(s)", UNIT_SECONDS},
        {"*(sec)", UNIT_SECONDS},
        {"*(seconds)", UNIT_SECONDS},
        {"Current Bandwidth", UNIT_BITS_PER_SECOND},
        {"Processor Frequency", UNIT_MEGAHERTZ},
    };
    enum formula formula = counter_type_find(counter->type)->formula;

    /* Any other formula says itself what comes out. */
    if (formula != FORMULA_VALUE && formula != FORMULA_REAL && formula != FORMULA_DELTA &&
        formula != FORMULA_RATE && formula != FORMULA_AVERAGE)
        return UNIT_NONE;
    for (size_t i = 0; i < COUNT_OF(guesses); i++) {
        if (text_matches(text_from(counter->name), text_from(guesses[i].pattern)))
            return guesses[i].unit;
    }
    return UNIT_NONE;
}

static uint64_t hash_names(uint64_t hash, const char *name, struct alias alias)
{
    hash = hash_pair(hash, hash_text(text_head(text_from(name), HASHED_NAME_SIZE)));
    hash = hash_pair(hash, hash_text(text_head(text_from(alias.local_name), HASHED_NAME_SIZE)));
    return hash_pair(hash, alias.index);
}

static uint64_t hash_draft(const struct schema *draft)
{
    uint64_t hash = hash_names(draft->has_instances, draft->name, draft->alias);

    for (size_t i = 0; i < draft->counter_count; i++) {
        const struct counter_def *counter = &draft->counters[i];

        hash = hash_names(hash, counter->name, counter->alias);
        hash = hash_pair(hash_pair(hash, counter->type), counter->frequency);
    }
    return hash;
}

static size_t size_of_texts(const char *name, const char *help, struct alias alias)
{
    return text_from(name).size + text_from(help).size + text_from(alias.local_name).size;
}

static size_t size_of_draft(const struct schema *draft)
{
    size_t size = sizeof *draft + size_of_texts(draft->name, draft->help, draft->alias);

    for (size_t i = 0; i < draft->counter_count && size <= PERF_SCHEMAS_MAX_BYTES; i++) {
        const struct counter_def *counter = &draft->counters[i];

        size += sizeof *counter + size_of_texts(counter->name, counter->help, counter->alias);
    }
    return size;
}

/* Makes the texts of one schema. */
struct copier {
    struct buffer name;
    struct map numbers; /* from a counter's name in lower case to the last number given to it */
    bool failed;
};

static const char *copy_text(struct copier *copier, struct text text)
{
    char *copy = text_duplicate(text);

    copier->failed |= !copy || copier->name.failed;
    return copy;
}

static struct alias copy_alias(struct copier *copier, struct alias alias)
{
    if (alias.local_name)
        alias.local_name = copy_text(copier, text_from(alias.local_name));
    return alias;
}

static void start_name(struct copier *copier, const char *name, struct alias alias)
{
    buffer_truncate(&copier->name, 0);
    buffer_add_string(&copier->name, name);
    if (copier->name.size == 0)
        number_add_u64(&copier->name, alias.index);
}

static void make_name_unique(struct copier *copier)
{
    size_t plain_size = copier->name.size;
    uint64_t plain = hash_text_lower(buffer_text(&copier->name));
    uint64_t numbered = plain;
    uint32_t number = 0;

    map_get(&copier->numbers, plain, &number);
    while (!copier->name.failed && map_get(&copier->numbers, numbered, NULL)) {
        buffer_truncate(&copier->name, plain_size);
        buffer_add_byte(&copier->name, '#');
        number_add_u64(&copier->name, ++number);
        numbered = hash_text_lower(buffer_text(&copier->name));
    }
    copier->failed |=
        !map_put(&copier->numbers, numbered, 0) || !map_put(&copier->numbers, plain, number);
}

static struct counter_def copy_counter(struct copier *copier, struct counter_def counter)
{
    counter.unit = guess_unit(&counter);
    start_name(copier, counter.name, counter.alias);
    make_name_unique(copier);
    counter.name = copy_text(copier, buffer_text(&copier->name));
    counter.help = copy_text(copier, text_from(counter.help));
    counter.alias = copy_alias(copier, counter.alias);
    return counter;
}

static void free_texts(const char *name, const char *help, struct alias alias)
{
    free((char *)name);
    free((char *)help);
    free((char *)alias.local_name);
}

static void free_schema(struct schema *schema)
{
    for (size_t i = 0; i < schema->counter_count; i++)
        free_texts(schema->counters[i].name, schema->counters[i].help, schema->counters[i].alias);
    free_texts(schema->name, schema->help, schema->alias);
    free(schema);
}

/* Its counters follow it in the same allocation. */
static struct schema *copy_schema(const struct schema *draft)
{
    struct copier copier = {.name = {.limit = MAX_NAME_SIZE}};
    struct schema *schema =
        malloc(sizeof *schema + draft->counter_count * sizeof(struct counter_def));

    if (!schema)
        return NULL;

    struct counter_def *counters = (struct counter_def *)(schema + 1);
    *schema = *draft;
    start_name(&copier, draft->name, draft->alias);
    schema->name = copy_text(&copier, buffer_text(&copier.name));
    schema->help = copy_text(&copier, text_from(draft->help));
    schema->alias = copy_alias(&copier, draft->alias);
    schema->counters = counters;
    for (size_t i = 0; i < schema->counter_count; i++)
        counters[i] = copy_counter(&copier, draft->counters[i]);

    buffer_release(&copier.name);
    map_release(&copier.numbers);
    if (!copier.failed)
        return schema;
    free_schema(schema);
    return NULL;
}

static bool add_schema(struct perf_schemas *schemas, const struct schema *draft, uint64_t key,
                       struct error *err)
{
    size_t size = size_of_draft(draft);

    if (schemas->count == PERF_SCHEMAS_MAX || size > PERF_SCHEMAS_MAX_BYTES - schemas->bytes)
        return error_set(err, "more than the limit of %d kinds of object, or %s of their names",
                         PERF_SCHEMAS_MAX, quantity_size(PERF_SCHEMAS_MAX_BYTES).string);

    struct schema *schema = copy_schema(draft);
    if (!schema)
        return error_no_memory(err);
    if (!array_reserve(&schemas->all, &schemas->capacity, schemas->count + 1,
                       sizeof(struct schema *)) ||
        !map_put(&schemas->by_content, key, (uint32_t)schemas->count)) {
        free_schema(schema);
        return error_no_memory(err);
    }
    schemas->all[schemas->count++] = schema;
    schemas->bytes += size;
    return true;
}

const struct schema *perf_schemas_intern(struct perf_schemas *schemas, const struct schema *draft,
                                         struct error *err)
{
    uint64_t key = hash_draft(draft);
    uint32_t index = (uint32_t)schemas->count;

    if (!map_get(&schemas->by_content, key, &index) && !add_schema(schemas, draft, key, err))
        return NULL;
    return schemas->all[index];
}

void perf_schemas_release(struct perf_schemas *schemas)
{
    for (size_t i = 0; i < schemas->count; i++)
        free_schema(schemas->all[i]);
    free(schemas->all);
    map_release(&schemas->by_content);
    *schemas = (struct perf_schemas){0};
}
