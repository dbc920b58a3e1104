#include "sources/dotnet/needs.h"

#include "base/utf8.h"
#include "model/match.h"
#include "sources/dotnet/reports.h"

#include <inttypes.h>

/* Tools can share the meters of a process only if they agree on these. They are dotnet-counters'.
 */
#define METER_SETTINGS                                                         \
    "SessionId=" DOTNET_SHARED_SESSION ";RefreshInterval=1;MaxTimeSeries=1000" \
    ";MaxHistograms=10;Metrics="

enum {
    GC_KEYWORD = 1,
    TIME_SERIES_KEYWORD = 2,
    INSTRUMENT_NAMES_KEYWORD = 4,
    LEVEL_CRITICAL = 1,
    LEVEL_INFORMATIONAL = 4,
    LEVEL_VERBOSE = 5,
    METER_INTERVAL_MS = 1000,
    FIRST_WITH_SHARED_METERS = 8,
    FIRST_WITH_METER_WILDCARD = 10,
};

/* A runtime cannot be asked which there are. These are what a wildcard stands for, and they can be
 * written in any letter case. */
static const char *const known_sources[] = {
    DOTNET_RUNTIME_SOURCE,
    "Microsoft.AspNetCore.Hosting",
    "Microsoft.AspNetCore.Http.Connections",
    "Microsoft-AspNetCore-Server-Kestrel",
    "Microsoft.Data.SqlClient.EventSource",
    "Microsoft.EntityFrameworkCore",
    "System.Net.Http",
    "System.Net.NameResolution",
    "System.Net.Security",
    "System.Net.Sockets",
    NULL,
};

static const char *const known_meters[] = {
    DOTNET_RUNTIME_SOURCE,
    "Microsoft.AspNetCore.Diagnostics",
    "Microsoft.AspNetCore.HeaderParsing",
    "Microsoft.AspNetCore.Hosting",
    "Microsoft.AspNetCore.Http.Connections",
    "Microsoft.AspNetCore.RateLimiting",
    "Microsoft.AspNetCore.Routing",
    "Microsoft.AspNetCore.Server.Kestrel",
    "Microsoft.EntityFrameworkCore",
    "System.Net.Http",
    "System.Net.NameResolution",
    NULL,
};

struct request {
    const struct selection *selection;
    struct text name;
    unsigned version;
    struct buffer sources; /* both are lists, with a comma after each item */
    struct buffer meters;
    uint64_t counters_ms; /* the shortest interval that needs a source */
};

static bool has_wildcard(struct text pattern)
{
    return text_find(pattern, '*') < pattern.size;
}

static bool strip_kind(struct text *object, const char *prefix)
{
    size_t size = text_from(prefix).size;

    if (!text_alike(text_head(*object, size), text_from(prefix)))
        return false;
    *object = text_skip(*object, size);
    return true;
}

bool dotnet_path_is_for_event_counters(struct path path)
{
    return strip_kind(&path.object, DOTNET_COUNTERS_PREFIX);
}

static bool is_for_reports(struct path path)
{
    return dotnet_path_is_for_event_counters(path) || strip_kind(&path.object, DOTNET_METER_PREFIX);
}

static bool names_counter(struct path path, enum dotnet_object object, size_t counter)
{
    return match_names_object(path, &dotnet_schemas[object]) &&
           match_names_counter(path, &dotnet_schemas[object].counters[counter]);
}

bool dotnet_path_is_ours(struct path path)
{
    for (enum dotnet_object object = 0; object < DOTNET_OBJECTS; object++) {
        for (size_t i = 0; i < dotnet_schemas[object].counter_count; i++) {
            if (names_counter(path, object, i))
                return true;
        }
    }
    return is_for_reports(path);
}

/* Whether it selects some name/part, or else whatever the part. The name alone selects them all. */
static bool selects_parts(struct path path, struct text name, bool needs_all)
{
    char storage[DOTNET_MAX_NAME + 32];
    struct buffer parent = {storage, .capacity = sizeof storage, .limit = sizeof storage};
    struct text fixed = text_head(path.instance, text_find(path.instance, '*'));

    buffer_add(&parent, name);
    buffer_add_byte(&parent, '/');
    if (path_selects_instance(path, name))
        return true;
    if (needs_all)
        return path.instance.data[path.instance.size - 1] == '*' &&
               text_matches(buffer_text(&parent), path.instance);
    return (fixed.size < path.instance.size || fixed.size > parent.size) &&
           text_alike(text_head(fixed, parent.size), text_head(buffer_text(&parent), fixed.size));
}

/* The shortest interval at which it is selected, or 0. */
static uint64_t interval_of(const struct request *request, enum dotnet_object object,
                            size_t counter)
{
    uint64_t shortest_ms = 0;

    for (size_t i = 0; i < request->selection->rule_count; i++) {
        const struct rule *rule = &request->selection->rules[i];

        if (!names_counter(rule->path, object, counter) ||
            !(object == DOTNET_ALLOCATIONS
                  ? selects_parts(rule->path, request->name, rule->interval_ms == 0)
                  : path_selects_instance(rule->path, request->name)))
            continue;
        if (rule->interval_ms == 0)
            return 0;
        if (shortest_ms == 0 || rule->interval_ms < shortest_ms)
            shortest_ms = rule->interval_ms;
    }
    return shortest_ms;
}

/* Whether an exclusion takes away all that the path selects of this application. */
static bool is_excluded(const struct request *request, struct path path)
{
    for (size_t i = 0; i < request->selection->rule_count; i++) {
        const struct rule *rule = &request->selection->rules[i];

        if (rule->interval_ms == 0 && text_matches(path.object, rule->path.object) &&
            text_matches(path.counter, rule->path.counter) &&
            path_selects_instance(rule->path, request->name))
            return true;
    }
    return false;
}

/* The runtime's syntax has no way to say these. */
static bool can_be_said(struct text name)
{
    for (const char *mark = ",;=\""; *mark; mark++) {
        if (text_find(name, *mark) < name.size)
            return false;
    }
    return name.size > 0;
}

static void add_item(struct buffer *list, struct text source, struct text instrument)
{
    size_t start = list->size;

    if (!can_be_said(source))
        return;
    buffer_add(list, source);
    if (can_be_said(instrument) && !has_wildcard(instrument))
        buffer_add_format(list, "\\%.*s", TEXT_ARGS(instrument));

    struct text added = text_skip(buffer_text(list), start);
    for (struct text rest = text_head(buffer_text(list), start), item;
         text_next_part(&rest, ',', &item);) {
        if (text_equal(item, added)) {
            buffer_truncate(list, start);
            return;
        }
    }
    buffer_add_byte(list, ',');
}

static void add_matches(struct buffer *list, const char *const *known, struct text pattern,
                        struct text instrument)
{
    bool is_known = false;

    for (; *known; known++) {
        if (text_matches(text_from(*known), pattern)) {
            add_item(list, text_from(*known), instrument);
            is_known = true;
        }
    }
    if (!is_known && !has_wildcard(pattern))
        add_item(list, pattern, instrument);
}

/* A runtime minds the case of an instrument's name, which by custom is lower. And a counter may be
 * a histogram's part. */
static void add_meters(struct request *request, struct text pattern, struct text counter)
{
    char storage[2 * PATH_MAX_SIZE];
    struct buffer lower = {storage, .capacity = sizeof storage, .limit = sizeof storage};

    if (has_wildcard(pattern) && request->version >= FIRST_WITH_METER_WILDCARD) {
        add_matches(&request->meters, known_meters, pattern, (struct text){0});
        add_item(&request->meters, text_head(pattern, text_find(pattern, '*') + 1),
                 (struct text){0});
        return;
    }
    for (struct text rest = counter; rest.size > 0;)
        buffer_add_character(&lower, utf8_lower(utf8_next(&rest)));

    struct text spellings[] = {counter, buffer_text(&lower)};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        add_matches(&request->meters, known_meters, pattern, spellings[i]);
        if (text_strip_suffix(&spellings[i], ".count") || text_strip_suffix(&spellings[i], ".sum"))
            add_matches(&request->meters, known_meters, pattern, spellings[i]);
    }
}

static void add_sources(struct request *request, struct text pattern, uint64_t interval_ms)
{
    add_matches(&request->sources, known_sources, pattern, (struct text){0});
    if (request->counters_ms == 0 || interval_ms < request->counters_ms)
        request->counters_ms = interval_ms;
}

static bool asks_for_reports(const struct request *request, const struct rule *rule)
{
    return rule->interval_ms > 0 && is_for_reports(rule->path) &&
           selects_parts(rule->path, request->name, false) && !is_excluded(request, rule->path);
}

static void add_reports(struct request *request)
{
    for (size_t i = 0; i < request->selection->rule_count; i++) {
        const struct rule *rule = &request->selection->rules[i];
        struct text object = rule->path.object;

        if (!asks_for_reports(request, rule))
            continue;
        if (strip_kind(&object, DOTNET_COUNTERS_PREFIX))
            add_sources(request, object, rule->interval_ms);
        else if (strip_kind(&object, DOTNET_METER_PREFIX))
            add_meters(request, object, rule->path.counter);
    }
}

static void wish_for_runtime(struct dotnet_wish *wish, struct dotnet_needs needs)
{
    /* At each collection the runtime works out its level anew, from whether this one is on. Without
     * it the ticks would end there. */
    enum { GC_JOIN = 203 };
    static const uint32_t ids[] = {DOTNET_GC_START,      DOTNET_RESTART_END,     DOTNET_HEAP_STATS,
                                   DOTNET_SUSPEND_BEGIN, DOTNET_ALLOCATION_TICK, GC_JOIN};

    /* The level alone leaves out the last two. */
    if (needs.collector || needs.allocations)
        dotnet_wish_add(wish, (struct dotnet_ipc_provider){
                                  TEXT_OF(NETTRACE_RUNTIME_PROVIDER), GC_KEYWORD,
                                  needs.allocations ? LEVEL_VERBOSE : LEVEL_INFORMATIONAL,
                                  .event_ids = ids, .event_id_count = COUNT_OF(ids)});
}

/* Counters come at any level, and at this one little else does. Older runtimes read the interval in
 * their own culture, so it is whole seconds. */
static void wish_for_counters(struct dotnet_wish *wish, const struct request *request)
{
    uint64_t seconds = request->counters_ms < 1000 ? 1 : request->counters_ms / 1000;
    char arguments[64];

    snprintf(arguments, sizeof arguments, "EventCounterIntervalSec=%" PRIu64, seconds);
    for (struct text rest = buffer_text(&request->sources), name;
         text_next_part(&rest, ',', &name);)
        dotnet_wish_add(
            wish, (struct dotnet_ipc_provider){name, 0, LEVEL_CRITICAL, text_from(arguments)});
    wish->heartbeat_ms = seconds * 1000;
}

static void wish_for_meters(struct dotnet_wish *wish, uint64_t keyword, struct text list)
{
    struct buffer arguments = {.limit = 2 * DOTNET_IPC_MAX_SIZE};

    text_strip_suffix(&list, ",");
    buffer_add_format(&arguments, METER_SETTINGS "%.*s", TEXT_ARGS(list));
    dotnet_wish_add(wish,
                    (struct dotnet_ipc_provider){TEXT_OF(DOTNET_METRICS_PROVIDER), keyword,
                                                 LEVEL_INFORMATIONAL, buffer_text(&arguments)});
    wish->heartbeat_ms = METER_INTERVAL_MS;
    wish->names_client = true;
    wish->reads_meters = keyword == TIME_SERIES_KEYWORD;
    buffer_release(&arguments);
}

struct dotnet_needs dotnet_make_wishes(struct dotnet_target *target,
                                       const struct selection *selection, struct text name,
                                       bool takes_census)
{
    struct request request = {selection, name, dotnet_target_major_version(target),
                              .sources = {.limit = DOTNET_IPC_MAX_SIZE},
                              .meters = {.limit = DOTNET_IPC_MAX_SIZE}};
    struct dotnet_needs needs = {.allocations = interval_of(&request, DOTNET_ALLOCATIONS, 0) > 0};

    for (size_t i = 0; i < DOTNET_GC_COUNTERS; i++) {
        uint64_t interval_ms = interval_of(&request, DOTNET_GC, i);

        if (interval_ms > 0 && i == DOTNET_TOTAL_MEMORY)
            add_sources(&request, TEXT_OF(DOTNET_RUNTIME_SOURCE), interval_ms);
        needs.collector |= interval_ms > 0 && i != DOTNET_TOTAL_MEMORY;
        needs.counts |= interval_ms > 0 && i <= DOTNET_GEN_2_COLLECTIONS;
    }
    add_reports(&request);
    needs.meters = request.meters.size > 0;
    if (takes_census && needs.counts)
        add_item(&request.meters, TEXT_OF(DOTNET_RUNTIME_SOURCE),
                 TEXT_OF(DOTNET_CENSUS_INSTRUMENT));

    dotnet_target_wish_nothing(target);
    wish_for_runtime(&target->sessions[DOTNET_RUNTIME_SESSION].wish, needs);
    wish_for_counters(&target->sessions[DOTNET_COUNTERS_SESSION].wish, &request);
    if (request.meters.size > 0)
        wish_for_meters(&target->sessions[DOTNET_METERS_SESSION].wish, TIME_SERIES_KEYWORD,
                        buffer_text(&request.meters));
    buffer_release(&request.sources);
    buffer_release(&request.meters);
    return needs;
}

/* Where the session is not shared, leaving it would end another tool's. */
void dotnet_wish_for_names(struct dotnet_target *target, const struct selection *selection,
                           struct text name)
{
    const struct request request = {selection, name, dotnet_target_major_version(target)};

    for (size_t i = 0; request.version >= FIRST_WITH_SHARED_METERS && i < selection->rule_count;
         i++) {
        const struct rule *rule = &selection->rules[i];

        if (!rule->set && asks_for_reports(&request, rule) &&
            !dotnet_path_is_for_event_counters(rule->path))
            wish_for_meters(&target->sessions[DOTNET_METERS_SESSION].wish, INSTRUMENT_NAMES_KEYWORD,
                            (struct text){0});
    }
}

bool dotnet_needs_port(const struct selection *selection, struct text name)
{
    const struct request request = {selection, name};
    bool is_needed = interval_of(&request, DOTNET_ALLOCATIONS, 0) > 0;

    for (size_t i = 0; i < DOTNET_GC_COUNTERS && !is_needed; i++)
        is_needed = interval_of(&request, DOTNET_GC, i) > 0;
    for (size_t i = 0; i < selection->rule_count && !is_needed; i++)
        is_needed = asks_for_reports(&request, &selection->rules[i]);
    return is_needed;
}
