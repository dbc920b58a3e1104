#include "support/sink_rig.h"

#include "base/calendar.h"

#include <signal.h>
#include <string.h>

enum { MAX_BYTES = 1 << 20, TIMEOUT_MS = 30000 };

static void keep_message(void *context, enum log_level level, const char *message)
{
    (void)level;
    buffer_add_format(context, "%s\n", message);
}

void sink_rig_open(struct sink_rig *rig)
{
    struct error err;

#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN);
#endif
    *rig = (struct sink_rig){.log = {LOG_LEVEL_INFO, keep_message, &rig->logged},
                             .logged = {.limit = MAX_BYTES}};
    assert_int_equal(uv_loop_init(&rig->loop), 0);
    rig->context = (struct sink_context){&rig->loop, workers_open(&rig->loop, &err), &rig->log};
    assert_non_null(rig->context.workers);
}

void sink_rig_close(struct sink_rig *rig)
{
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    workers_close(rig->context.workers);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&rig->loop), 0);
    buffer_release(&rig->logged);
}

size_t sink_rig_count_logged(struct sink_rig *rig, const char *part)
{
    return unit_count(buffer_string(&rig->logged), part);
}

static void on_tick(uv_timer_t *timer)
{
    uv_close((uv_handle_t *)timer, NULL);
    uv_stop(timer->loop);
}

void sink_rig_turn(struct sink_rig *rig, uint64_t started_ms)
{
    uv_timer_t tick;

    if (uv_now(&rig->loop) - started_ms > TIMEOUT_MS)
        fail_msg("waited in vain; the log has:\n%s", buffer_string(&rig->logged));
    uv_timer_init(&rig->loop, &tick);
    uv_timer_start(&tick, on_tick, 2, 0);
    uv_run(&rig->loop, UV_RUN_DEFAULT);
    uv_run(&rig->loop, UV_RUN_NOWAIT);
}

static const char *keep(char **end, struct text text)
{
    char *kept = *end;

    *end += snprintf(kept, text.size + 1, "%.*s", TEXT_ARGS(text)) + 1;
    return kept;
}

struct series *made_series_init(struct made_series *made, const char *path, uint32_t number)
{
    struct path parts;
    struct error err;
    char *end = made->texts;
    char copy[PATH_MAX_SIZE];
    size_t size = strlen(path);

    /* An instance may hold what a written path may not, so that is hidden from the parser. */
    assert_true(size < sizeof copy);
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(path[i] >= ' ' && path[i] <= '~' ? path[i] : '_');
    if (!path_parse((struct text){copy, size}, &parts, &err))
        fail_msg("%s", err.message);
    memcpy(copy, path, size + 1);
    made->counter = (struct counter_def){keep(&end, parts.counter), COUNTER_VALUE};
    made->schema =
        (struct schema){keep(&end, parts.object), "", parts.instance.size > 0, &made->counter, 1};
    made->instance = (struct instance){.name = text_from(keep(&end, parts.instance))};
    made->series = (struct series){
        keep(&end, parts.host), &made->schema, made->schema.has_instances ? &made->instance : NULL,
        &made->counter,         number,        (uint64_t)number + 1};
    return &made->series;
}

void *sink_rig_open_url(struct sink_rig *rig, const char *url, const struct sink_class **sink_class)
{
    struct settings *settings = settings_new();
    const struct setting entry = {SETTING_TEXT, "send", url, {"--to"}};
    struct sink_plan plan;
    struct error err;

    if (!sink_plan_read(settings, &entry, &plan))
        fail_msg("%s", settings_remarks(settings)->text);
    void *sink = plan.sink_class->open(plan.options, &rig->context, &err);
    assert_non_null(sink);
    *sink_class = plan.sink_class;
    settings_free(settings);
    return sink;
}

const char *sink_rig_rounds(const char *url, const struct round *rounds, size_t count)
{
    static char lines[1 << 16];
    const struct sink_class *sink_class;
    struct sink_rig rig;
    struct error err;

    sink_rig_open(&rig);
    rig.context.is_dry_run = true;
    rig.context.echo = tmpfile();
    assert_non_null(rig.context.echo);

    void *sink = sink_rig_open_url(&rig, url, &sink_class);
    for (size_t i = 0; i < count; i++)
        assert_true(sink_class->send(sink, &rounds[i], &err));
    assert_false(uv_loop_alive(&rig.loop));
    sink_class->close(sink);
    assert_int_equal(fseek(rig.context.echo, 0, SEEK_SET), 0);
    lines[fread(lines, 1, sizeof lines - 1, rig.context.echo)] = '\0';
    fclose(rig.context.echo);
    sink_rig_close(&rig);
    return lines;
}

const char *sink_rig_line(const char *url, const struct series *series, double value)
{
    const struct sample sample = {series, .value = value};

    return sink_rig_rounds(url, &(struct round){SINK_RIG_TIME_NS + 1, &sample, 1}, 1);
}
