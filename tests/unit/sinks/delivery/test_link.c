#include "sinks/delivery/backlog.h"
#include "sinks/delivery/link.h"
#include "support/receiver.h"
#include "support/sink_rig.h"

#include <stdlib.h>
#include <string.h>

enum { QUEUE_SIZE = 64 << 10, LINE_SIZE = 1000 };

struct scene {
    struct sink_rig rig;
    struct receiver receiver;
    struct link_options options;
    struct link *link;
    uint64_t values; /* that the link has been given */
};

static void start_receiver(struct scene *scene)
{
    assert_true(receiver_start(&scene->receiver, &scene->rig.loop));
}

/* With a receiver that listens, and no link yet. */
static struct scene *scene_new(const struct transport *transport)
{
    struct scene *scene = calloc(1, sizeof *scene);

    assert_non_null(scene);
    sink_rig_open(&scene->rig);
    scene->receiver.is_stream = transport == &tcp_transport;
    start_receiver(scene);
    scene->options =
        (struct link_options){"out", "127.0.0.1", scene->receiver.port, transport, QUEUE_SIZE};
    return scene;
}

static void open_link(struct scene *scene)
{
    scene->link = link_open(&scene->options, &scene->rig.context);
    assert_non_null(scene->link);
}

static void scene_free(struct scene *scene)
{
    link_close(scene->link);
    receiver_stop(&scene->receiver);
    sink_rig_close(&scene->rig);
    free(scene);
}

static void close_link(struct scene *scene)
{
    link_close(scene->link);
    scene->link = NULL;
}

static struct sink_health send_round(struct scene *scene, const char *batch)
{
    link_add(scene->link, text_from(batch), 1);
    link_end_round(scene->link);

    struct sink_health health = link_health(scene->link);
    assert_int_equal(health.values_sent + health.values_dropped + health.values_queued,
                     ++scene->values);
    return health;
}

/* A line of LINE_SIZE bytes that starts with its number. */
static struct sink_health send_numbered(struct scene *scene)
{
    char line[LINE_SIZE + 1];

    snprintf(line, sizeof line, "%-*u\n", LINE_SIZE - 1, (unsigned)scene->values);
    return send_round(scene, line);
}

static void stall(struct scene *scene)
{
    scene->receiver.is_stalled = true;
    open_link(scene);
    RUN_UNTIL(&scene->rig, send_numbered(scene).values_sent > 0);
    while (send_numbered(scene).values_dropped == 0)
        uv_run(&scene->rig.loop, UV_RUN_NOWAIT);
}

static const struct transport *const transports[] = {&udp_transport, &tcp_transport};

TEST(delivers_what_came_before_the_name_was_resolved_even_when_closed_at_once)
{
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        struct scene *scene = scene_new(transports[i]);

        scene->options.host = "localhost";
        open_link(scene);
        assert_int_equal(send_round(scene, "a\n").values_queued, 1);
        close_link(scene);
        RUN_UNTIL(&scene->rig, receiver_has(&scene->receiver, "a\n" RECEIVER_END));
        assert_text(buffer_text(&scene->rig.logged), "");
        scene_free(scene);
    }
}

TEST(keeps_values_for_a_receiver_that_starts_late_and_logs_that_once)
{
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        struct scene *scene = scene_new(transports[i]);

        receiver_stop(&scene->receiver);
        open_link(scene);
        send_round(scene, "first\n");
        RUN_UNTIL(&scene->rig, link_health(scene->link).errors >= 3);
        assert_int_equal(link_health(scene->link).values_queued, 1);
        assert_int_equal(sink_rig_count_logged(&scene->rig, "connection refused\n"), 1);

        start_receiver(scene);
        RUN_UNTIL(&scene->rig, receiver_has(&scene->receiver, "first\n"));
        RUN_UNTIL(&scene->rig, (send_round(scene, "more\n"),
                                sink_rig_count_logged(&scene->rig, "out: recovered") > 0));
        assert_int_equal(sink_rig_count_logged(&scene->rig, "\n"), 2);
        assert_int_equal(link_health(scene->link).values_dropped, 0);
        scene_free(scene);
    }
}

TEST(the_send_that_hears_of_a_refusal_keeps_its_datagram)
{
    struct scene *scene = scene_new(&udp_transport);

    open_link(scene);
    send_round(scene, "heard\n");
    receiver_stop(&scene->receiver);
    send_round(scene, "refused\n");
    start_receiver(scene);
    assert_int_equal(send_round(scene, "kept\n").errors, 1);
    RUN_UNTIL(&scene->rig, receiver_has(&scene->receiver, "kept\n"));
    scene_free(scene);
}

TEST(notices_a_close_before_writing_into_it)
{
    struct scene *scene = scene_new(&tcp_transport);

    open_link(scene);
    send_round(scene, "before\n");
    RUN_UNTIL(&scene->rig, receiver_has(&scene->receiver, "before\n"));
    receiver_stop(&scene->receiver);
    RUN_UNTIL(&scene->rig, sink_rig_count_logged(&scene->rig, "closed the connection") == 1);
    send_round(scene, "meanwhile\n");
    start_receiver(scene);
    RUN_UNTIL(&scene->rig, receiver_has(&scene->receiver, "meanwhile\n"));
    scene_free(scene);
}

TEST(drops_what_is_too_old_instead_of_replaying_it)
{
    struct scene *scene = scene_new(&udp_transport);

    receiver_stop(&scene->receiver);
    scene->options.max_age_ms = 50;
    open_link(scene);
    send_round(scene, "stale\n");
    RUN_UNTIL(&scene->rig, link_health(scene->link).values_dropped == 1);
    start_receiver(scene);
    RUN_UNTIL(&scene->rig,
              (send_round(scene, "fresh\n"), receiver_has(&scene->receiver, "fresh\n")));
    assert_false(receiver_has(&scene->receiver, "stale"));
    scene_free(scene);
}

/* Checks that they are whole and in order, up to the last that was given. Returns how many. */
static size_t count_numbered(struct scene *scene)
{
    struct text rest = buffer_text(&scene->receiver.received);
    uint64_t next = 0;
    size_t count = 0;

    for (struct text line; text_next_part(&rest, '\n', &line); count++) {
        uint64_t number = 0;

        assert_int_equal(line.size, LINE_SIZE - 1);
        assert_true(text_to_u64(text_trim(line), &number) && number >= next);
        next = number + 1;
    }
    assert_int_equal(next, scene->values);
    return count;
}

TEST(a_stalled_receiver_costs_the_oldest_values_and_each_is_counted)
{
    struct scene *scene = scene_new(&tcp_transport);

    stall(scene);
    for (int i = 0; i < 200; i++)
        assert_true(send_numbered(scene).values_queued <= QUEUE_SIZE / LINE_SIZE + 1);
    assert_int_equal(sink_rig_count_logged(&scene->rig, "dropping the oldest"), 1);

    receiver_resume(&scene->receiver);
    RUN_UNTIL(&scene->rig, link_health(scene->link).values_queued == 0);
    struct sink_health health = link_health(scene->link);
    RUN_UNTIL(&scene->rig, scene->receiver.received.size == health.bytes_sent);
    assert_int_equal(count_numbered(scene), health.values_sent);
    scene_free(scene);
}

TEST(a_new_connection_starts_with_all_that_the_old_one_swallowed)
{
    struct scene *scene = scene_new(&tcp_transport);

    stall(scene);
    receiver_stop(&scene->receiver);
    scene->receiver.is_stalled = false;
    start_receiver(scene);
    RUN_UNTIL(&scene->rig, link_health(scene->link).values_queued == 0);
    struct sink_health health = link_health(scene->link);
    RUN_UNTIL(&scene->rig, scene->receiver.received.size == health.bytes_sent);
    assert_int_equal(count_numbered(scene), health.values_sent);
    scene_free(scene);
}

TEST(closing_gives_up_on_a_stalled_receiver_and_says_what_was_lost)
{
    struct scene *scene = scene_new(&tcp_transport);

    stall(scene);
    close_link(scene);
    RUN_UNTIL(&scene->rig, sink_rig_count_logged(&scene->rig, " not delivered") == 1);
    scene_free(scene);
}

TEST(closing_after_a_refusal_does_not_try_again)
{
    for (size_t i = 0; i < COUNT_OF(transports); i++) {
        struct scene *scene = scene_new(transports[i]);

        receiver_stop(&scene->receiver);
        scene->rig.log.level = LOG_LEVEL_DEBUG;
        open_link(scene);
        send_round(scene, "a\n");
        close_link(scene);
        uv_run(&scene->rig.loop, UV_RUN_DEFAULT);
        assert_in_range(sink_rig_count_logged(&scene->rig, "connection refused"), 1, 2);
        assert_int_equal(sink_rig_count_logged(&scene->rig, "out: 1 value was not delivered"), 1);
        start_receiver(scene);
        scene_free(scene);
    }
}

TEST(a_round_larger_than_the_queue_passes_through)
{
    struct scene *scene = scene_new(&udp_transport);

    scene->options.queue_size = 1024;
    open_link(scene);
    for (int i = 0; i < 100; i++)
        link_add(scene->link, TEXT_OF("a\n"), 1);
    link_end_round(scene->link);
    assert_int_equal(link_health(scene->link).values_sent, 100);
    RUN_UNTIL(&scene->rig, scene->receiver.received.size == 100 * strlen("a\n" RECEIVER_END));
    scene_free(scene);
}

/* Lines of two sizes in turn. */
static void send_large_round(struct scene *scene, const char *shorter, const char *longer,
                             int count)
{
    for (int i = 0; i < count; i++)
        link_add(scene->link, text_from(i % 2 ? longer : shorter), 1);
    link_end_round(scene->link);
}

TEST(large_rounds_go_in_bursts_and_by_size_and_one_after_the_other)
{
    static const char *const lines[] = {"a\n", "bb\n", "c\n", "dd\n"};
    struct scene *scene = scene_new(&udp_transport);
    struct buffer expected = {.limit = 1 << 20};

    open_link(scene);
    send_large_round(scene, lines[0], lines[1], 70);
    send_large_round(scene, lines[2], lines[3], 70);
    assert_int_equal(link_health(scene->link).values_sent, 64);
    close_link(scene);
    for (size_t i = 0; i < 140; i++)
        buffer_add_format(&expected, "%s" RECEIVER_END, lines[i / 35]);
    RUN_UNTIL(&scene->rig, scene->receiver.received.size == expected.size);
    assert_text(buffer_text(&scene->receiver.received), buffer_string(&expected));
    buffer_release(&expected);
    scene_free(scene);
}

TEST(a_large_round_waits_for_a_receiver_that_starts_late)
{
    struct scene *scene = scene_new(&udp_transport);

    receiver_stop(&scene->receiver);
    open_link(scene);
    send_large_round(scene, "a\n", "b\n", 100);
    RUN_UNTIL(&scene->rig, link_health(scene->link).errors >= 1);
    assert_int_equal(link_health(scene->link).values_queued, 100);
    start_receiver(scene);
    RUN_UNTIL(&scene->rig, scene->receiver.received.size == 100 * strlen("a\n" RECEIVER_END));
    scene_free(scene);
}

TEST(a_close_that_runs_out_of_time_stops_pausing)
{
    struct scene *scene = scene_new(&udp_transport);

    open_link(scene);
    send_large_round(scene, "a\n", "b\n", 150);
    close_link(scene);
    uv_sleep(SINK_FLUSH_MS); /* a loop that is held up until the time is over */
    RUN_UNTIL(&scene->rig, scene->receiver.received.size == 150 * strlen("a\n" RECEIVER_END));
    scene_free(scene);
}

TEST(the_queue_grows_to_two_rounds_but_not_past_its_greatest_size)
{
    static const struct {
        size_t max_queue_size;
        uint64_t queued;
    } cases[] = {{1 << 20, 2000}, {QUEUE_SIZE, QUEUE_SIZE / (sizeof(struct batch) + 256)}};

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct scene *scene = scene_new(&tcp_transport);

        scene->options.max_queue_size = cases[i].max_queue_size;
        open_link(scene);
        for (int round = 0; round < 3; round++) /* it connects only when the loop runs */
            send_large_round(scene, "a\n", "b\n", 1000);
        assert_int_equal(link_health(scene->link).values_queued, cases[i].queued);
        assert_int_equal(link_health(scene->link).values_dropped, 3000 - cases[i].queued);
        close_link(scene);
        RUN_UNTIL(&scene->rig, receiver_has(&scene->receiver, RECEIVER_END));
        scene_free(scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delivers_what_came_before_the_name_was_resolved_even_when_closed_at_once),
        cmocka_unit_test(keeps_values_for_a_receiver_that_starts_late_and_logs_that_once),
        cmocka_unit_test(the_send_that_hears_of_a_refusal_keeps_its_datagram),
        cmocka_unit_test(notices_a_close_before_writing_into_it),
        cmocka_unit_test(drops_what_is_too_old_instead_of_replaying_it),
        cmocka_unit_test(a_stalled_receiver_costs_the_oldest_values_and_each_is_counted),
        cmocka_unit_test(a_new_connection_starts_with_all_that_the_old_one_swallowed),
        cmocka_unit_test(closing_gives_up_on_a_stalled_receiver_and_says_what_was_lost),
        cmocka_unit_test(closing_after_a_refusal_does_not_try_again),
        cmocka_unit_test(a_round_larger_than_the_queue_passes_through),
        cmocka_unit_test(large_rounds_go_in_bursts_and_by_size_and_one_after_the_other),
        cmocka_unit_test(a_large_round_waits_for_a_receiver_that_starts_late),
        cmocka_unit_test(a_close_that_runs_out_of_time_stops_pausing),
        cmocka_unit_test(the_queue_grows_to_two_rounds_but_not_past_its_greatest_size),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
