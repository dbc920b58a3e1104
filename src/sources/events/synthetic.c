#include "sources/events/synthetic.h"

#include "base/calendar.h"
#include "base/utf8.h"
#include "config/options.h"
#include "os/clock.h"
#include "sources/source.h"

#include <string.h>

enum { MAX_NAME_BYTES = 255, MAX_LIST_ITEMS = 64, SECONDS_A_DAY = 86400 };

const struct synthetic synthetic_built_in = {
    .object = "TCP Peer",
    .help = "TCP traffic by remote address, without headers and retransmissions.",
    .query = "tcp | summarize"
             " ['Bytes Received/sec'] = sum(iff(direction == 'recv', size, 0)),"
             " ['Bytes Sent/sec'] = sum(iff(direction == 'send', size, 0))"
             " by remote_addr, bin(timestamp, 1s)",
    .max_instances = SYNTHETIC_DEFAULT_INSTANCES,
};

/* --- The query ------------------------------------------------------------------------------ */

static bool fits_a_path(const char *name, const char *reserved)
{
    for (struct text rest = text_from(name); rest.size > 0;) {
        if (utf8_is_control(utf8_next(&rest)))
            return false;
    }
    return !strpbrk(name, reserved) && text_equal(text_trim(text_from(name)), text_from(name));
}

static bool check_counter(const struct query_result *result, const struct query_column *column,
                          struct error *err)
{
    if (column->type == VALUE_STRING || column->type == VALUE_LABELS ||
        column->type == VALUE_DATETIME)
        return error_set(err, "'%s' is a %s, and a counter must be a number or a timespan",
                         column->name, query_type_name(column->type));
    if (!fits_a_path(column->name, "\\*"))
        return error_set(err, "a counter's name, as '%s' is, cannot hold \\ or *", column->name);
    for (const struct query_column *other = result->columns; other < column; other++) {
        if (other->role >= ROLE_ADDITIVE &&
            text_alike(text_from(other->name), text_from(column->name)))
            return error_set(err, "to a path, the counters '%s' and '%s' are the same", other->name,
                             column->name);
    }
    return true;
}

static bool check_shape(const struct query *query, struct error *err)
{
    const struct query_result *result = query_result(query);
    enum table_kind table = query_scan(query)->table;
    bool has_counter = false;

    if (table != TABLE_TCP && table != TABLE_EVENTS)
        return error_set(err, "a synthetic counter reads `tcp` or `events`, not `%s`",
                         query_table_name(table));
    for (size_t i = 0; i < result->column_count; i++) {
        const struct query_column *column = &result->columns[i];

        if (column->role != ROLE_ADDITIVE && column->role != ROLE_AGGREGATE)
            continue;
        if (!check_counter(result, column, err))
            return false;
        has_counter = true;
    }
    /* Other windows are counted from the year 1, and rounds from 1970. */
    if (result->window_ns > 0 && SECONDS_A_DAY * NS_PER_SECOND % result->window_ns != 0)
        return error_set(err, "its window must divide a day, as 1s, 15s, 5m and 1h do");
    return (has_counter && result->window_ns > 0) ||
           error_set(err, "a synthetic counter needs an aggregate and a window, as in "
                          "`| summarize Count = count() by bin(timestamp, 1s)`");
}

struct query *synthetic_compile(const struct synthetic *synthetic, struct query_error *err)
{
    const struct query_options options = {clock_utc_ns(), .is_live = true, .has_other = true};
    struct query *query = query_compile(text_from(synthetic->query), &options, err);

    if (!query || check_shape(query, &err->cause))
        return query;
    err->line = 0;
    query_free(query);
    return NULL;
}

/* --- Settings ------------------------------------------------------------------------------- */

struct entry {
    struct synthetic synthetic;
    const struct setting *providers;
    const struct setting *manifests;
};

static const struct option_def entry_defs[] = {
    {"object", OPTION_NAME, offsetof(struct entry, synthetic.object), .max = MAX_NAME_BYTES},
    {"query", OPTION_NAME, offsetof(struct entry, synthetic.query), .max = QUERY_MAX_SIZE},
    {"help", OPTION_TEXT, offsetof(struct entry, synthetic.help)},
    {"max_instances", OPTION_COUNT, offsetof(struct entry, synthetic.max_instances), 1,
     SYNTHETIC_MAX_INSTANCES},
    {"events", OPTION_LIST, offsetof(struct entry, providers)},
    {"manifest", OPTION_LIST, offsetof(struct entry, manifests)},
    {"from", OPTION_NAME, offsetof(struct entry, synthetic.from)},
    {"follow", OPTION_FLAG, offsetof(struct entry, synthetic.events.follows)},
    {"time_field", OPTION_NAME, offsetof(struct entry, synthetic.events.time_field)},
    {NULL},
};

static const char *const *read_list(struct settings *settings, const struct setting *first,
                                    bool are_paths, size_t *count)
{
    const char **items = first ? settings_allocate(settings, MAX_LIST_ITEMS * sizeof *items) : NULL;

    for (const struct setting *item = first; items && item; item = item->next) {
        if (item->text[0] == '\0' || *count == MAX_LIST_ITEMS) {
            settings_mistake(settings, item->origin, "%s: expected a name, or a list of at most %d",
                             item->key, MAX_LIST_ITEMS);
            break;
        }
        items[(*count)++] = are_paths ? settings_path(settings, item) : item->text;
    }
    return items;
}

/* Of the objects that are known before any source is read. */
static const char *find_namesake(struct text name, const struct synthetic *others)
{
    for (; others; others = others->next) {
        if (text_alike(text_from(others->object), name))
            return others->object;
    }
    for (const struct source_class *const *source = source_classes; *source; source++) {
        for (size_t i = 0; (*source)->schemas && (*source)->schemas[i]; i++) {
            if (text_alike(text_from((*source)->schemas[i]->name), name))
                return (*source)->schemas[i]->name;
        }
    }
    return NULL;
}

static void check_object(struct settings *settings, const struct setting *object,
                         const struct synthetic *others)
{
    const char *namesake;

    if (!fits_a_path(object->text, "\\*()"))
        settings_mistake(settings, object->origin,
                         "object: expected a name without \\, *, brackets or outer spaces");
    else if ((namesake = find_namesake(text_from(object->text), others)))
        settings_mistake(settings, object->origin, "object: there is a %s already", namesake);
}

static void check_events(struct settings *settings, struct origin origin,
                         const struct synthetic *synthetic, bool must_name_events)
{
    const struct event_request *events = &synthetic->events;

    if (synthetic->from && events->provider_count > 0)
        settings_mistake(settings, origin, "synthetic: give `events` or `from`, not both");
    else if (!synthetic->from && events->follows)
        settings_mistake(settings, origin, "synthetic: `follow` needs a file in `from`");
    else if (!synthetic->from && events->provider_count == 0 && must_name_events)
        settings_mistake(settings, origin,
                         "synthetic: a query of `events` needs a provider in `events`, or a file "
                         "in `from`");
}

static void check_query(struct settings *settings, const struct setting *item,
                        const struct synthetic *synthetic, bool is_from_file)
{
    struct origin origin = setting_find(item, "query")->origin;
    struct query_error err;
    struct query *query = synthetic_compile(synthetic, &err);

    if (query)
        check_events(settings, item->origin, synthetic,
                     query_scan(query)->table == TABLE_EVENTS && !is_from_file);
    else if (err.line > 0)
        settings_mistake(settings, origin, "query: at its line %zu, column %zu: %s", err.line,
                         err.column, err.cause.message);
    else
        settings_mistake(settings, origin, "query: %s", err.cause.message);
    query_free(query);
}

static bool read_entry(struct settings *settings, const struct setting *item, bool is_from_file,
                       struct entry *entry)
{
    struct synthetic *synthetic = &entry->synthetic;
    struct event_request *events = &synthetic->events;
    size_t former_mistakes = settings_mistake_count(settings);

    if (item->kind == SETTING_MAP &&
        !options_read(settings, item, &(struct option_group){entry_defs, entry}, 1))
        return false;
    if (!synthetic->object || !synthetic->query)
        return settings_mistake(settings, item->origin,
                                "synthetic: each item needs `object` and `query`");
    events->providers = read_list(settings, entry->providers, false, &events->provider_count);
    events->manifests = read_list(settings, entry->manifests, true, &events->manifest_count);
    if (synthetic->from && strcmp(synthetic->from, "-") != 0)
        synthetic->from = settings_path(settings, setting_find(item, "from"));
    check_object(settings, setting_find(item, "object"), synthetic->next);
    check_query(settings, item, synthetic, is_from_file);
    return settings_mistake_count(settings) == former_mistakes;
}

const struct synthetic *synthetic_read(struct settings *settings, const struct setting *first,
                                       bool is_from_file)
{
    const struct synthetic *list = &synthetic_built_in;
    size_t count = 0;

    for (const struct setting *item = first; item; item = item->next) {
        struct entry *entry = settings_allocate(settings, sizeof *entry);

        if (!entry)
            break;
        if (++count > SYNTHETIC_MAX_OBJECTS) {
            settings_mistake(settings, item->origin, "more than the limit of %d synthetic objects",
                             SYNTHETIC_MAX_OBJECTS);
            break;
        }
        entry->synthetic =
            (struct synthetic){.max_instances = SYNTHETIC_DEFAULT_INSTANCES, .next = list};
        if (read_entry(settings, item, is_from_file, entry))
            list = &entry->synthetic;
    }
    return list;
}

/* --- Copies --------------------------------------------------------------------------------- */

static const char *copy_string(struct settings *settings, const char *string)
{
    return string ? settings_keep(settings, text_from(string)) : NULL;
}

static const char *const *copy_list(struct settings *settings, const char *const *items,
                                    size_t count)
{
    const char **copy = count > 0 ? settings_allocate(settings, count * sizeof *copy) : NULL;

    for (size_t i = 0; copy && i < count; i++)
        copy[i] = copy_string(settings, items[i]);
    return copy;
}

bool synthetic_copy(struct settings *settings, const struct synthetic *synthetic,
                    struct synthetic *copy)
{
    struct event_request *events = &copy->events;

    *copy = *synthetic;
    copy->next = NULL;
    copy->object = copy_string(settings, copy->object);
    copy->help = copy_string(settings, copy->help);
    copy->query = copy_string(settings, copy->query);
    copy->from = copy_string(settings, copy->from);
    events->time_field = copy_string(settings, events->time_field);
    events->proc_root = copy_string(settings, events->proc_root);
    events->providers = copy_list(settings, events->providers, events->provider_count);
    events->manifests = copy_list(settings, events->manifests, events->manifest_count);
    return settings_mistake_count(settings) == 0;
}

static bool are_same(const char *a, const char *b)
{
    return text_equal(text_from(a), text_from(b));
}

static bool are_same_lists(const char *const *a, size_t a_count, const char *const *b,
                           size_t b_count)
{
    for (size_t i = 0; i < a_count && i < b_count; i++) {
        if (!are_same(a[i], b[i]))
            return false;
    }
    return a_count == b_count;
}

static bool are_same_events(const struct event_request *a, const struct event_request *b)
{
    return a->follows == b->follows && are_same(a->time_field, b->time_field) &&
           are_same_lists(a->providers, a->provider_count, b->providers, b->provider_count) &&
           are_same_lists(a->manifests, a->manifest_count, b->manifests, b->manifest_count);
}

bool synthetic_equal(const struct synthetic *a, const struct synthetic *b)
{
    while (a && b && are_same(a->object, b->object) && are_same(a->help, b->help) &&
           are_same(a->query, b->query) && are_same(a->from, b->from) &&
           a->max_instances == b->max_instances && are_same_events(&a->events, &b->events)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}
