#include "model/match.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/map.h"

#include <stdlib.h>

/* A rule that names some of the object's instances, and one counter that it names. */
struct term {
    const struct rule *rule;
    size_t counter;
    uint32_t interval; /* 0 excludes */
    uint32_t next;     /* in its chain; positions count from 1, and 0 ends it */
};

struct counter_match {
    uint32_t for_all;  /* intervals of the rules that name every instance */
    uint32_t for_some; /* and of the others */
    bool is_excluded;  /* for every instance */
};

struct match {
    size_t counter_count;
    bool has_parts;
    struct counter_match *counters;
    struct term *terms;
    size_t term_count;
    size_t term_capacity;
    struct map by_instance; /* the chain of terms for each name that is spelt out */
    uint32_t patterns;      /* the chain of the others */
    uint32_t object_intervals;
    uint32_t *result;
    bool *named;
    bool *excluded;
};

static bool names(struct text pattern, const char *name, struct alias alias)
{
    uint64_t index;

    return text_matches(text_from(name), pattern) ||
           (alias.local_name && text_matches(text_from(alias.local_name), pattern)) ||
           (alias.index != 0 && text_to_u64(pattern, &index) && index == alias.index);
}

bool match_names_object(struct path path, const struct schema *schema)
{
    return names(path.object, schema->name, schema->alias);
}

bool match_names_counter(struct path path, const struct counter_def *counter)
{
    return names(path.counter, counter->name, counter->alias);
}

/* Told by name, so that a path means the same in a log of any format. */
bool match_has_parts(const struct schema *schema)
{
    struct text name = text_from(schema->name);

    return text_strip_prefix(&name, ".NET ") &&
           (text_is(name, "Allocations") || text_strip_prefix(&name, "Counters:") ||
            text_strip_prefix(&name, "Meter:"));
}

static struct text application_of(struct text name)
{
    return text_head(name, text_find(name, '/'));
}

bool match_names_instance(struct path path, const struct schema *schema, struct text name)
{
    return path_selects_instance(path, name) ||
           (match_has_parts(schema) && path_selects_instance(path, application_of(name)));
}

static uint32_t shortest(uint32_t intervals)
{
    return intervals & (0 - intervals);
}

static bool add_term(struct match *match, struct term term)
{
    struct counter_match *counter = &match->counters[term.counter];

    if (path_selects_all_instances(term.rule->path)) {
        counter->for_all |= term.interval;
        counter->is_excluded |= term.interval == 0;
        return true;
    }
    if (!ARRAY_RESERVE(match->terms, match->term_capacity, match->term_count + 1))
        return false;
    counter->for_some |= term.interval;

    uint64_t key = hash_text_lower(term.rule->path.instance);
    uint32_t position = (uint32_t)match->term_count + 1;
    if (path_names_one_instance(term.rule->path)) {
        map_get(&match->by_instance, key, &term.next);
        if (!map_put(&match->by_instance, key, position))
            return false;
    } else {
        term.next = match->patterns;
        match->patterns = position;
    }
    match->terms[match->term_count++] = term;
    return true;
}

static bool add_rules(struct match *match, const struct selection *selection, const char *host,
                      const struct schema *schema)
{
    for (size_t i = 0; i < selection->rule_count; i++) {
        const struct rule *rule = &selection->rules[i];
        uint32_t interval = selection_interval_of(selection, rule);

        if (!path_selects_host(rule->path, host) || !match_names_object(rule->path, schema) ||
            (!schema->has_instances && !path_selects_all_instances(rule->path)))
            continue;
        for (size_t counter = 0; counter < schema->counter_count; counter++) {
            if (match_names_counter(rule->path, &schema->counters[counter]) &&
                !add_term(match, (struct term){rule, counter, interval}))
                return false;
        }
    }
    return true;
}

struct match *match_new(const struct selection *selection, const char *host,
                        const struct schema *schema)
{
    struct match *match = calloc(1, sizeof *match);

    if (!match)
        return NULL;
    match->counter_count = schema->counter_count;
    match->has_parts = match_has_parts(schema);
    match->counters = calloc(schema->counter_count + 1, sizeof *match->counters);
    match->result = calloc(schema->counter_count + 1, sizeof *match->result);
    match->named = calloc(schema->counter_count + 1, sizeof *match->named);
    match->excluded = calloc(schema->counter_count + 1, sizeof *match->excluded);
    if (!match->counters || !match->result || !match->named || !match->excluded ||
        !add_rules(match, selection, host, schema)) {
        match_free(match);
        return NULL;
    }
    for (size_t counter = 0; counter < schema->counter_count; counter++)
        match->object_intervals |= match_counter(match, counter);
    return match;
}

void match_free(struct match *match)
{
    if (!match)
        return;
    free(match->counters);
    free(match->terms);
    free(match->result);
    free(match->named);
    free(match->excluded);
    map_release(&match->by_instance);
    free(match);
}

uint32_t match_object(const struct match *match)
{
    return match->object_intervals;
}

uint32_t match_counter(const struct match *match, size_t counter)
{
    const struct counter_match *found = &match->counters[counter];

    return found->is_excluded ? 0 : shortest(found->for_all) | found->for_some;
}

uint32_t match_others(const struct match *match, struct text name)
{
    uint32_t intervals = 0;

    for (size_t i = 0; i < match->counter_count; i++)
        intervals |= match->counters[i].for_all;
    for (size_t i = 0; i < match->term_count; i++) {
        struct path path = match->terms[i].rule->path;

        if (!path_names_one_instance(path) || !text_alike(path.instance, name))
            intervals |= match->terms[i].interval;
    }
    return intervals;
}

static void apply_chain(struct match *match, uint32_t position, struct text name)
{
    const struct rule *rule = NULL;
    bool is_selected = false;
    bool is_named = false;

    for (const struct term *term; position > 0; position = term->next) {
        term = &match->terms[position - 1];
        if (term->rule != rule) {
            rule = term->rule;
            is_selected = path_selects_instance(rule->path, name);
            is_named = text_find(rule->path.instance, '*') == rule->path.instance.size;
        }
        if (is_selected) {
            match->result[term->counter] |= term->interval;
            match->excluded[term->counter] |= term->interval == 0;
            match->named[term->counter] |= is_named;
        }
    }
}

static void apply_terms(struct match *match, struct text name)
{
    uint32_t position;

    apply_chain(match, match->patterns, name);
    if (match->by_instance.count > 0 &&
        map_get(&match->by_instance, hash_text_lower(name), &position))
        apply_chain(match, position, name);
}

const uint32_t *match_instance(struct match *match, struct text name)
{
    for (size_t i = 0; i < match->counter_count; i++) {
        match->result[i] = match->counters[i].for_all;
        match->excluded[i] = match->counters[i].is_excluded;
        match->named[i] = false;
    }
    apply_terms(match, name);
    if (match->has_parts)
        apply_terms(match, application_of(name));
    for (size_t i = 0; i < match->counter_count; i++)
        match->result[i] = match->excluded[i] ? 0 : shortest(match->result[i]);
    return match->result;
}

const bool *match_named(const struct match *match)
{
    return match->named;
}
