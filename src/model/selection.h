/* Which series are wanted, and how often: a list of paths, each with its interval or excluding.
 *
 * Once built it does not change, and any thread may read it. Only the loop holds and releases it.
 *
 * Its distinct intervals are ranked from the shortest, and a set of them is a uint32_t with one
 * bit for each. So the lowest bit of a set is its shortest interval. */
#pragma once
#include "model/path.h"

enum { SELECTION_MAX_RULES = 100000, SELECTION_MAX_INTERVALS = 32 };

#define ALL_INTERVALS UINT32_MAX

struct rule {
    struct path path;
    uint64_t interval_ms; /* 0: it excludes what it matches */
    const char *origin;   /* where it was written, for messages: "tacho.yaml:12"; may be "" */
    const char *set;      /* the built-in set that it is part of, or NULL */
};

struct selection {
    struct rule *rules;
    size_t rule_count;
    uint64_t intervals_ms[SELECTION_MAX_INTERVALS]; /* shortest first */
    size_t interval_count;

    /* Private. */
    size_t rule_capacity;
    size_t holders;
};

/* Empty and held once; NULL when out of memory. */
struct selection *selection_new(void);
struct selection *selection_hold(struct selection *selection);
/* The last release frees it. Accepts NULL. */
void selection_release(struct selection *selection);

/* Copies the rule and all that it points to. Fails past a limit. */
bool selection_add(struct selection *selection, struct rule rule, struct error *err);

/* The set that holds just this rule's interval; empty for an exclusion. */
uint32_t selection_interval_of(const struct selection *selection, const struct rule *rule);
/* The set of all its intervals. */
uint32_t selection_intervals(const struct selection *selection);
