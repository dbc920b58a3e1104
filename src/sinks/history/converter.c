#include "sinks/history/converter.h"

#include "history/writer.h"

#include <stdlib.h>

struct converter {
    char *path;
    struct writer *writer;
    struct batch_memory memory;
    struct batch batch;
    bool has_failed;
    struct error err;
};

static void close_converter(void *sink)
{
    struct converter *self = sink;

    writer_free(self->writer);
    batch_release(&self->batch);
    free(self->memory.serials);
    free(self->path);
    free(self);
}

static void *open_converter(const void *plan_options, const struct sink_context *context,
                            struct error *err)
{
    const struct recorder_options *options = plan_options;
    struct converter *self = calloc(1, sizeof *self);
    bool is_refused;

    (void)context;
    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    self->path = text_duplicate(text_from(options->path));
    self->writer = writer_new(&(struct store_options){
        .path = options->path, .may_replace = options->may_replace, .is_bulk = true});
    if (!self->path || !self->writer)
        error_no_memory(err);
    else if (writer_open(self->writer, &is_refused, err))
        return self;
    close_converter(self);
    return NULL;
}

static void take(struct converter *self, const struct round *round, bool is_priming)
{
    if (self->has_failed)
        return;
    batch_clear(&self->batch);
    self->has_failed = !((batch_add(&self->batch, &self->memory, round, is_priming) ||
                          error_no_memory(&self->err)) &&
                         writer_add(self->writer, &self->batch, &self->err));
}

static bool check(const struct converter *self, struct error *err)
{
    return !self->has_failed ||
           error_set(err, "cannot write %s: %s", self->path, self->err.message);
}

static bool send_round(void *sink, const struct round *round, struct error *err)
{
    take(sink, round, false);
    return check(sink, err);
}

static void prime(void *sink, const struct round *round)
{
    take(sink, round, true);
}

static bool finish(void *sink, struct error *err)
{
    struct converter *self = sink;

    self->has_failed = self->has_failed || !writer_finish(self->writer, &self->err);
    return check(self, err);
}

const struct sink_class converter_class = {
    .open = open_converter,
    .send = send_round,
    .close = close_converter,
    .prime = prime,
    .finish = finish,
};
