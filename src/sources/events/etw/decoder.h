/* Makes rows of `events` and `tcp` from ETW's records, whether they come from a file or live. It
 * decodes only what the scan reads. One thread at a time. */
#pragma once
#include "formats/etw/catalog.h"
#include "sources/events/etw/process_names.h"
#include "sources/events/event_stream.h"

/* Asks the system about a kind of event that nothing else describes, once. It gives a
 * TRACE_EVENT_INFO that is valid until the next call, or nothing. */
struct etw_oracle {
    struct bytes (*describe)(void *context, const struct etl_record *record);
    void *context;
};

struct etw_decoder;

/* Loads the request's manifests, which can block. The oracle may be `{0}`. */
struct etw_decoder *etw_decoder_new(const struct event_request *request, struct etw_oracle oracle,
                                    struct error *err);
/* Accepts NULL. */
void etw_decoder_free(struct etw_decoder *decoder);

/* A provider of a manifest, or one that tacho knows, by its name. */
bool etw_decoder_find_provider(const struct etw_decoder *decoder, struct text name,
                               struct guid *provider);
/* For processes that no record will name. */
struct process_names *etw_decoder_processes(struct etw_decoder *decoder);

/* Give it every record, in time order: some tell how later ones are to be read. */
void etw_decoder_tell(struct etw_decoder *decoder, const struct etl_record *record, int64_t time_ns,
                      const struct event_handler *handler);
