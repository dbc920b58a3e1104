#include "sources/events/etw/etl_stream.h"

#include "sources/events/etw/decoder.h"
#include "sources/logs/etl_file.h"

#include <inttypes.h>
#include <stdlib.h>

enum { RECORDS_PER_PUMP = 1024 };

struct etl_stream {
    const char *name;
    struct etl_file *file;
    struct etw_decoder *decoder;
    uint32_t untold_losses;
    int64_t latest_ns;
};

static bool is_at(struct input *input)
{
    return etl_file_content(input) == ETL_TRACE;
}

static void close_stream(void *stream)
{
    struct etl_stream *self = stream;

    if (!self)
        return;
    etw_decoder_free(self->decoder);
    etl_file_close(self->file);
    free(self);
}

static bool start(struct etl_stream *self, const struct event_request *request, struct input *input,
                  struct error *err)
{
    self->name = input_name(input);
    if (!(self->decoder = etw_decoder_new(request, (struct etw_oracle){0}, err)) ||
        !(self->file = etl_file_open(input, ETL_BY_TIME, err)))
        return false;

    const struct etl_header *header = etl_file_header(self->file);
    self->untold_losses = header->events_lost;
    if (header->buffers_lost > 0)
        log_say(request->log, LOG_LEVEL_WARNING,
                "Windows lost %" PRIu32 " buffers of events while it wrote %s",
                header->buffers_lost, self->name);
    return true;
}

static void *open_stream(const struct event_request *request, struct input *input,
                         struct error *err)
{
    struct etl_stream *self = calloc(1, sizeof *self);

    if (!self)
        error_no_memory(err);
    else if (start(self, request, input, err))
        return self;
    close_stream(self);
    return NULL;
}

static enum pump_step pump(void *stream, const struct event_handler *handler, struct error *err)
{
    struct etl_stream *self = stream;
    enum etl_step step = ETL_STEP_RECORD;
    const struct etl_entry *entry;

    if (self->untold_losses > 0)
        handler->on_lost(handler->context, self->untold_losses);
    self->untold_losses = 0;
    for (int i = 0; i < RECORDS_PER_PUMP && step != ETL_STEP_END; i++) {
        step = etl_file_next(self->file, &entry, err);
        if (step == ETL_STEP_DAMAGED) {
            handler->on_damage(handler->context, err);
        } else if (step == ETL_STEP_RECORD) {
            etw_decoder_tell(self->decoder, &entry->record, entry->time_ns, handler);
            self->latest_ns = entry->time_ns;
        }
    }
    if (self->latest_ns > 0)
        handler->on_progress(handler->context, self->latest_ns);
    return step == ETL_STEP_END ? PUMP_END : PUMP_MORE;
}

const struct event_stream_class etl_stream_class = {
    .name = "a trace of ETW events",
    .is_at = is_at,
    .open = open_stream,
    .pump = pump,
    .close = close_stream,
};
