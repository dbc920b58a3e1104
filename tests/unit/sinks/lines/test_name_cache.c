#include "sinks/lines/name_cache.h"
#include "sinks/warned.h"
#include "support/sink_rig.h"

#include <string.h>

static struct sink_rig rig;
static struct name_cache *cache;
static int encodings;
static uint32_t due;

static struct line_form encode_and_count(struct buffer *text, const struct line_options *options,
                                         const struct series *series)
{
    encodings++;
    return dogstatsd_protocol.encode(text, options, series);
}

static void begin(void)
{
    static const struct line_protocol protocol = {.encode = encode_and_count};
    static const struct line_options options;

    sink_rig_open(&rig);
    cache = name_cache_new(&protocol, &options, &rig.log, "out");
    encodings = 0;
    due = UINT32_MAX;
}

static void end(void)
{
    name_cache_free(cache);
    sink_rig_close(&rig);
}

/* For each series in turn, `y` if it got a name and `n` if not. The second may be NULL. */
static const char *named(const struct series *first, const struct series *second)
{
    static char answers[3];
    const struct sample samples[] = {{first}, {second}};
    const struct round round = {0, samples, second ? 2 : 1, due};
    struct line_name name;

    memset(answers, 0, sizeof answers);
    name_cache_begin(cache, &round);
    for (size_t i = 0; i < round.sample_count; i++)
        answers[i] = name_cache_find(cache, samples[i].series, &name) ? 'y' : 'n';
    return answers;
}

TEST(encodes_once_for_each_serial)
{
    struct made_series made;
    struct series *series = made_series_init(&made, "\\o(a)\\c", 5);
    struct line_name name;

    begin();
    named(series, NULL);
    named(series, NULL);
    assert_int_equal(encodings, 1);
    made_series_init(&made, "\\o(b)\\c", 5)->serial = 99;
    named(series, NULL);
    assert_true(name_cache_find(cache, series, &name));
    assert_text(name.head, "o.c:");
    assert_text(name.tail, "|g|#instance:b");
    assert_int_equal(encodings, 2);
    end();
}

TEST(a_name_stays_with_its_holder_until_that_is_gone)
{
    struct made_series made[2];
    const struct series *holder = made_series_init(&made[0], "\\o(a b)\\c", 0);
    const struct series *other = made_series_init(&made[1], "\\o(a,b)\\c", 100);

    begin();
    assert_string_equal(named(holder, other), "yn");
    assert_string_equal(named(other, holder), "ny");
    assert_string_equal(named(other, NULL), "y");
    assert_string_equal(named(other, holder), "yn");
    assert_int_equal(sink_rig_count_logged(&rig, "out: \\o(a,b)\\c is not sent: it would have the "
                                                 "same name as \\o(a b)\\c\n"),
                     1);
    end();
}

TEST(a_name_stays_with_a_holder_that_is_not_due)
{
    struct made_series made[2];
    struct series *holder = made_series_init(&made[0], "\\o(a b)\\c", 0);
    struct series *other = made_series_init(&made[1], "\\o(a,b)\\c", 1);

    holder->interval = 1;
    other->interval = 2;
    begin();
    assert_string_equal(named(holder, NULL), "y");
    due = other->interval;
    assert_string_equal(named(other, NULL), "n");
    due |= holder->interval;
    assert_string_equal(named(other, NULL), "y");
    end();
}

TEST(a_successor_takes_over_in_silence)
{
    struct made_series made[2];

    begin();
    assert_string_equal(named(made_series_init(&made[0], "\\o(a)\\c", 0), NULL), "y");
    assert_string_equal(named(made_series_init(&made[1], "\\o(a)\\c", 1), NULL), "y");
    assert_text(buffer_text(&rig.logged), "");
    end();
}

TEST(a_successor_takes_over_in_a_late_answer_too)
{
    struct made_series made[2];
    struct series *former = made_series_init(&made[0], "\\o(a)\\c", 0);
    struct series *successor = made_series_init(&made[1], "\\o(a)\\c", 1);

    former->interval = successor->interval = 1;
    begin();
    assert_string_equal(named(former, NULL), "y");
    due = 0;
    assert_string_equal(named(successor, NULL), "y");
    end();
}

TEST(reports_are_bounded)
{
    struct made_series made[2];
    char path[40];

    begin();
    for (uint32_t i = 0; i < 3 * WARNED_MAX; i++) {
        snprintf(path, sizeof path, "\\o(%u)\\c", (unsigned)i);
        made_series_init(&made[0], path, 2 * i)->slot = 0;
        made_series_init(&made[1], path, 2 * i + 1)->slot = 1;
        assert_string_equal(named(&made[0].series, &made[1].series), "yn");
    }
    assert_int_equal(sink_rig_count_logged(&rig, "\n"), WARNED_MAX);
    assert_int_equal(sink_rig_count_logged(&rig, "later ones are not named"), 1);
    end();
}

TEST(a_name_that_is_too_long_is_reported_and_not_cut)
{
    struct buffer labels = {.limit = 1 << 20};
    struct made_series made;

    for (int i = 0; i < NAME_MAX_SIZE / 100; i++)
        buffer_add_format(&labels, "k%d%c%0100d%c", i, 0, 0, 0);
    made_series_init(&made, "\\o(a)\\c", 0);
    made.instance.labels = buffer_text(&labels);
    begin();
    assert_string_equal(named(&made.series, NULL), "n");
    assert_string_equal(named(&made.series, NULL), "n");
    assert_int_equal(sink_rig_count_logged(&rig, "longer than 8000 bytes"), 1);
    buffer_release(&labels);
    end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_once_for_each_serial),
        cmocka_unit_test(a_name_stays_with_its_holder_until_that_is_gone),
        cmocka_unit_test(a_name_stays_with_a_holder_that_is_not_due),
        cmocka_unit_test(a_successor_takes_over_in_silence),
        cmocka_unit_test(a_successor_takes_over_in_a_late_answer_too),
        cmocka_unit_test(reports_are_bounded),
        cmocka_unit_test(a_name_that_is_too_long_is_reported_and_not_cut),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
