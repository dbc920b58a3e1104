#include "sources/dotnet/trace_file.h"
#include "support/unit.h"

struct census {
    uint64_t events, lost, damage;
    uint64_t by_id[11]; /* of the runtime's */
    int64_t pid, time_ns, progress_ns;
    int64_t first_sizes[4];
};

static void on_event(void *context, const struct event *event)
{
    struct census *census = context;

    assert_true(event->time_ns >= census->time_ns && event->time_ns >= census->progress_ns);
    census->time_ns = event->time_ns;
    census->pid = event->pid;
    census->events++;
    if (!text_is(event->provider, "Microsoft-Windows-DotNETRuntime") ||
        event->id >= (int64_t)COUNT_OF(census->by_id))
        return;
    if (census->by_id[event->id]++ == 0 && text_is(event->name, "GCHeapStats")) {
        for (size_t i = 0; i < COUNT_OF(census->first_sizes); i++)
            census->first_sizes[i] = event->fields[2 * i].value.integer;
    }
}

static void on_progress(void *context, int64_t time_ns)
{
    ((struct census *)context)->progress_ns = time_ns;
}

static void on_lost(void *context, uint64_t count)
{
    ((struct census *)context)->lost += count;
}

static void on_damage(void *context, const struct error *cause)
{
    (void)cause;
    ((struct census *)context)->damage++;
}

static struct census take_census(const char *name)
{
    const struct event_request request = {{TABLE_EVENTS, .reads_fields = true}};
    struct census census = {0};
    const struct event_handler handler = {on_event, NULL, on_progress, on_lost, on_damage, &census};
    struct error err;
    struct input *input = input_open(unit_shared_file(name), &err);
    enum pump_step step;

    assert_true(nettrace_stream_class.is_at(input));

    void *stream = nettrace_stream_class.open(&request, input, &err);
    assert_non_null(stream);
    while ((step = nettrace_stream_class.pump(stream, &handler, &err)) == PUMP_MORE)
        continue;
    assert_int_equal(step, PUMP_END);
    assert_int_equal(census.damage, 0);
    nettrace_stream_class.close(stream);
    input_close(input);
    return census;
}

TEST(events_are_those_that_perfview_finds_and_in_order)
{
    static const int64_t sizes[] = {24, 209352, 24, 36016};
    struct census census = take_census("nettrace/eventpipe-dotnetcore3.0-win-x64-objver4.nettrace");

    assert_int_equal(census.pid, 10064);
    assert_int_equal(census.events, 105540);
    assert_int_equal(census.by_id[1], 478);
    assert_int_equal(census.by_id[3], 6002);
    assert_int_equal(census.by_id[9], 5953);
    assert_int_equal(census.by_id[10], 35458);
    assert_memory_equal(census.first_sizes, sizes, sizeof sizes);
}

TEST(every_event_is_told_or_counted_as_lost)
{
    static const struct {
        const char *name;
        uint64_t events, lost;
    } files[] = {
        {"nettrace/eventpipe-dotnetcore6.0-win-x64-executioncheckpoints.nettrace", 3},
        {"nettrace/net3.1.32.nettrace", 2023},
        {"nettrace/net6.0.36.nettrace", 2027},
        {"nettrace/net8.0.15.nettrace", 2060},
        {"nettrace/net10.0.0.nettrace", 2064},
        {"nettrace/net10.0.0-dropped.nettrace", 8500, 32276},
    };

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct census census = take_census(files[i].name);

        assert_int_equal(census.events, files[i].events);
        assert_int_equal(census.lost, files[i].lost);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_those_that_perfview_finds_and_in_order),
        cmocka_unit_test(every_event_is_told_or_counted_as_lost),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
