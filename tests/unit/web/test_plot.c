#include "base/calendar.h"
#include "support/unit.h"
#include "web/plot.h"

enum { WIDTH_MS = 10, MAX_CHUNK = 32 };

/* It has a value in each millisecond, which is that time. */
struct span {
    int64_t first_ms, last_ms;
};

static struct history_summary summary_of(struct span span)
{
    double first = (double)span.first_ms;
    double last = (double)span.last_ms;

    return (struct history_summary){span.first_ms * NS_PER_MS,
                                    span.last_ms * NS_PER_MS,
                                    (uint64_t)(last - first + 1),
                                    (first + last) * (last - first + 1) / 2,
                                    first,
                                    last,
                                    NS_PER_MS};
}

static struct plot count(const struct span *spans, size_t span_count, bool may_draw)
{
    struct plot plot = plot_start(WIDTH_MS);

    for (size_t i = 0; i < span_count; i++) {
        const struct history_summary summary = summary_of(spans[i]);

        assert_true(plot_count(&plot, &summary, may_draw));
    }
    plot_settle(&plot, 3);
    return plot;
}

/* As a scan does, when other series want every chunk. Returns how many this one lacked. */
static size_t draw(struct plot *plot, const struct span *spans, size_t span_count)
{
    size_t lacked = 0;

    for (size_t i = 0; i < span_count; i++) {
        const struct history_summary summary = summary_of(spans[i]);
        int64_t times_ns[MAX_CHUNK];
        double values[MAX_CHUNK];

        for (size_t j = 0; j < summary.count; j++) {
            times_ns[j] = summary.first_ns + (int64_t)j * NS_PER_MS;
            values[j] = summary.minimum + (double)j;
        }
        lacked += plot_lacks(plot, summary.first_ns, summary.last_ns);
        assert_true(plot_takes_summary(plot, &summary)
                        ? plot_draw_summary(plot, &summary)
                        : plot_draw_values(
                              plot, &(struct history_values){times_ns, values, summary.count}));
    }
    return lacked;
}

static void check_thirty_values(struct plot *plot)
{
    struct buffer json = {.limit = 1024};

    plot_write(plot, 0, &json);
    assert_text(buffer_text(&json),
                "\"t\":[0,10,20],\"avg\":[4.5,14.5,24.5],\"min\":[0,10,20],\"max\":[9,19,29],"
                "\"stats\":{\"count\":30,\"last\":29,\"avg\":14.5,\"min\":0,\"max\":29}");
    buffer_release(&json);
    plot_release(plot);
}

static const struct span chunks[] = {{0, 9}, {10, 14}, {15, 17}, {18, 29}};

TEST(the_second_reading_needs_only_the_last_chunk)
{
    struct plot plot = count(chunks, COUNT_OF(chunks), true);

    assert_int_equal(draw(&plot, chunks, COUNT_OF(chunks)), 1);
    check_thirty_values(&plot);
}

TEST(all_can_be_left_to_the_second_reading)
{
    struct plot plot = count(chunks, COUNT_OF(chunks), false);

    assert_int_equal(draw(&plot, chunks, COUNT_OF(chunks)), 4);
    check_thirty_values(&plot);
}

TEST(nothing_is_drawn_twice_when_chunks_are_joined_meanwhile)
{
    static const struct span joined[] = {{0, 9}, {10, 14}, {15, 29}};
    struct plot plot = count(chunks, COUNT_OF(chunks), true);

    draw(&plot, joined, COUNT_OF(joined));
    check_thirty_values(&plot);
}

TEST(nothing_is_lost_when_the_clock_was_set_back)
{
    static const struct span shuffled[] = {{10, 14}, {18, 29}, {0, 9}, {15, 17}};
    struct plot plot = count(shuffled, COUNT_OF(shuffled), true);

    draw(&plot, shuffled, COUNT_OF(shuffled));
    check_thirty_values(&plot);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_second_reading_needs_only_the_last_chunk),
        cmocka_unit_test(all_can_be_left_to_the_second_reading),
        cmocka_unit_test(nothing_is_drawn_twice_when_chunks_are_joined_meanwhile),
        cmocka_unit_test(nothing_is_lost_when_the_clock_was_set_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
