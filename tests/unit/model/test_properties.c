/* Random paths, selections and counts, each against a model that is too plain to be wrong. */
#include "model/cook.h"
#include "model/match.h"
#include "support/unit.h"

#include <ctype.h>
#include <stdio.h>

#define PICK(seed, choices) (choices)[unit_below(seed, COUNT_OF(choices))]

struct word {
    char string[32];
};

static struct word invent(uint64_t *seed, const char *letters, size_t least)
{
    struct word word = {{0}};

    for (size_t i = least + (size_t)unit_below(seed, 8); i-- > 0;)
        word.string[i] = letters[unit_below(seed, strlen(letters))];
    return word;
}

TEST(a_path_that_is_written_parses_into_its_parts)
{
    struct buffer written = {.limit = PATH_MAX_SIZE};
    uint64_t seed = unit_seed();

    for (size_t i = 0; i < 20000; i++) {
        struct word host = invent(&seed, "aB.-(", 0), object = invent(&seed, "aB *:/)", 1),
                    instance = invent(&seed, "aB *#/()\\", 0),
                    counter = invent(&seed, "aB *%/()", 1);
        struct path path = {text_from(host.string), text_from(object.string),
                            text_from(instance.string), text_from(counter.string)};
        struct error err;

        buffer_truncate(&written, 0);
        path_add(&written, path, '?');
        if (!path_parse(buffer_text(&written), &path, &err))
            fail_msg("%s", err.message);
        assert_text(path.host, host.string);
        assert_text(path.object, object.string);
        assert_text(path.instance, instance.string);
        assert_text(path.counter, counter.string);
    }
    buffer_release(&written);
}

static bool fits(const char *name, const char *pattern)
{
    if (*pattern == '*')
        return fits(name, pattern + 1) || (*name && fits(name + 1, pattern));
    return tolower(*name) == tolower(*pattern) && (!*name || fits(name + 1, pattern + 1));
}

TEST(a_star_stands_for_any_run_of_characters)
{
    uint64_t seed = unit_seed();

    for (size_t i = 0; i < 50000; i++) {
        struct word name = invent(&seed, "aAb", 0), pattern = invent(&seed, "aB**", 0);

        if (text_matches(text_from(name.string), text_from(pattern.string)) !=
            fits(name.string, pattern.string))
            fail_msg("'%s' and the pattern '%s'", name.string, pattern.string);
    }
}

struct plain_rule {
    const char *host, *object, *instance, *counter;
    uint64_t interval_ms;
};

/* The first of a name is also name#0. Only a pattern with a # is tried on that. */
static bool fits_instance(const char *name, const char *pattern)
{
    char numbered[32];

    snprintf(numbered, sizeof numbered, "%s#0", name);
    return !*pattern || fits(name, pattern) ||
           (strchr(pattern, '#') && !strchr(name, '#') && fits(numbered, pattern));
}

/* The shortest interval of the rules that name it, which is 0 if one of them excludes. */
static uint64_t plain_interval_ms(const struct plain_rule *rules, size_t count,
                                  const char *instance, const char *counter)
{
    uint64_t shortest = UINT64_MAX;

    for (const struct plain_rule *rule = rules; rule < rules + count; rule++) {
        if ((!*rule->host || fits("web", rule->host)) && fits("Process", rule->object) &&
            fits_instance(instance, rule->instance) && fits(counter, rule->counter) &&
            rule->interval_ms < shortest)
            shortest = rule->interval_ms;
    }
    return shortest == UINT64_MAX ? 0 : shortest;
}

static struct plain_rule add_rule(struct selection *selection, uint64_t *seed)
{
    static const char *const hosts[] = {"", "", "", "WEB", "w*", "db"};
    static const char *const objects[] = {"Process", "process", "*", "Pro*s", "Processor"};
    static const char *const instances[] = {"",    "*",  "a",  "A",   "a#0", "a#1",
                                            "a#*", "a*", "*b", "*#1", "*#0", "ab"};
    static const char *const counters[] = {"*", "reads", "Reads*", "*/sec", "Writes/sec", "None"};
    static const uint64_t intervals_ms[] = {0, 100, 1000, 1000, 5000, 60000};
    struct plain_rule rule;
    struct error err;

    rule.host = PICK(seed, hosts);
    rule.object = PICK(seed, objects);
    rule.instance = PICK(seed, instances);
    rule.counter = PICK(seed, counters);
    rule.interval_ms = PICK(seed, intervals_ms);

    const struct path path = {text_from(rule.host), text_from(rule.object),
                              text_from(rule.instance), text_from(rule.counter)};
    assert_true(selection_add(selection, (struct rule){path, rule.interval_ms, ""}, &err));
    return rule;
}

TEST(a_series_gets_the_shortest_interval_that_names_it_unless_it_is_excluded)
{
    static const char *const names[] = {"a", "A#1", "a#10", "ab", "b", "b#1"};
    static const struct counter_def counters[] = {
        {"Reads", COUNTER_VALUE}, {"Reads/sec", COUNTER_RATE}, {"Writes/sec", COUNTER_RATE}};
    static const struct schema schema = {"Process", "", true, counters, COUNT_OF(counters)};
    uint64_t seed = unit_seed();

    for (size_t trial = 0; trial < 5000; trial++) {
        struct selection *selection = selection_new();
        struct plain_rule rules[8];
        size_t count = 1 + trial % COUNT_OF(rules);

        for (size_t i = 0; i < count; i++)
            rules[i] = add_rule(selection, &seed);

        struct match *match = match_new(selection, "web", &schema);
        for (size_t i = 0; i < COUNT_OF(names) * COUNT_OF(counters); i++) {
            const char *name = names[i / COUNT_OF(counters)];
            size_t counter = i % COUNT_OF(counters);
            uint32_t set = match_instance(match, text_from(name))[counter];

            assert_int_equal(set ? selection->intervals_ms[__builtin_ctz(set)] : 0,
                             plain_interval_ms(rules, count, name, counters[counter].name));
            /* What a source goes by to skip work must never hide a series. */
            assert_int_equal(set & match_counter(match, counter) & match_object(match), set);
        }
        match_free(match);
        selection_release(selection);
    }
}

TEST(a_rate_is_the_true_step_over_the_time_through_wraps_and_gaps)
{
    enum { NARROW_RATE = 0x10410400, FREQUENCY = 1000 };
    uint64_t seed = unit_seed();

    for (size_t trial = 0; trial < 200; trial++) {
        const struct counter_type *type = counter_type_find(trial % 2 ? NARROW_RATE : COUNTER_RATE);
        uint64_t total = unit_below(&seed, UINT64_C(1) << 40), clock = 0;
        struct cook cook = {0};
        struct totals before = {0};
        bool had_cell = false;

        for (size_t i = 0; i < 1000; i++) {
            uint64_t step = unit_below(&seed, 4) ? unit_below(&seed, 1 << 24) : 0;
            uint64_t ticks = 1 + unit_below(&seed, 5000);

            total += step;
            clock += ticks;

            const struct cell cell = {trial % 2 ? (uint32_t)total : total, clock,
                                      .is_present = unit_below(&seed, 50) > 0};
            double value = cook_next(&cook, type, FREQUENCY, cell);
            struct totals totals = cook_totals(&cook, cell);
            if (had_cell && cell.is_present) {
                assert_near(value, (double)step * FREQUENCY / (double)ticks);
                assert_int_equal(totals.value - before.value, step);
                assert_true(cook_from_totals(type, FREQUENCY, cell, totals, &before) == value);
            } else {
                assert_true(isnan(value));
            }
            had_cell = cell.is_present;
            before = totals;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_that_is_written_parses_into_its_parts),
        cmocka_unit_test(a_star_stands_for_any_run_of_characters),
        cmocka_unit_test(a_series_gets_the_shortest_interval_that_names_it_unless_it_is_excluded),
        cmocka_unit_test(a_rate_is_the_true_step_over_the_time_through_wraps_and_gaps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
