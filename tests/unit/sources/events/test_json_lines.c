/* A pipe of the system's own: under Wine, one from outside cannot be looked at without waiting. */
#include "sources/events/streams.h"
#include "support/unit.h"

#include <string.h>
#include <unistd.h>
#include <uv.h>

struct told {
    int events;
    int pauses;
};

static void on_event(void *context, const struct event *event)
{
    struct told *told = context;

    assert_int_equal(event->field_count, 1);
    assert_int_equal(event->fields[0].value.integer, ++told->events);
}

static void on_progress(void *context, int64_t time_ns)
{
    struct told *told = context;

    (void)time_ns;
    told->pauses++;
}

static void put(uv_file file, const char *text)
{
    assert_int_equal(write(file, text, (unsigned)strlen(text)), strlen(text));
}

TEST(a_slow_pipe_gives_each_whole_line_as_it_comes)
{
    const struct event_request request = {.scan.table = TABLE_EVENTS};
    struct told told = {0};
    const struct event_handler handler = {on_event, .on_progress = on_progress, .context = &told};
    struct error err;
    uv_file ends[2];

    assert_int_equal(uv_pipe(ends, 0, 0), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), 0);
    close(ends[0]);
    put(ends[1], "{\"n\":1}\n{\"n\"");

    struct events *events = events_open(&request, "-", &err);
    assert_non_null(events);
    assert_int_equal(events_pump(events, &handler, &err), PUMP_MORE);
    assert_int_equal(told.events, 1);
    assert_int_equal(told.pauses, 1);

    put(ends[1], ":2}\n");
    assert_int_equal(events_pump(events, &handler, &err), PUMP_MORE);
    assert_int_equal(told.events, 2);

    close(ends[1]);
    assert_int_equal(events_pump(events, &handler, &err), PUMP_END);
    events_close(events);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_pipe_gives_each_whole_line_as_it_comes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
