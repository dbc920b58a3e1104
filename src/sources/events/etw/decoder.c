#include "sources/events/etw/decoder.h"

#include "config/text_file.h"
#include "formats/etw/descriptions.h"
#include "formats/etw/known.h"
#include "formats/etw/payload.h"
#include "sources/events/etw/manifest.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_ASKED = 65536 };

struct etw_decoder {
    struct scan scan;
    struct etw_oracle oracle;
    struct map asked; /* the keys of the events that the oracle was asked about */
    struct etw_catalog catalog;
    struct process_names processes;
    struct etw_payload payload;
    struct log *log;
    bool has_told_of_cut, has_told_of_catalog, has_told_of_names;
    bool has_transfers;
    enum etl_kind transfer_kind;

    /* A manifest that is coming in pieces. */
    struct buffer manifest;
    struct guid manifest_provider;
    uint16_t manifest_pieces;
};

struct etw_decoder *etw_decoder_new(const struct event_request *request, struct etw_oracle oracle,
                                    struct error *err)
{
    struct etw_decoder *decoder = calloc(1, sizeof *decoder);

    if (!decoder) {
        error_no_memory(err);
        return NULL;
    }
    decoder->scan = request->scan;
    decoder->log = request->log;
    decoder->oracle = oracle;
    decoder->manifest.limit = TEXT_FILE_MAX_BYTES;
    for (size_t i = 0; i < request->manifest_count; i++) {
        if (!manifest_load(&decoder->catalog, request->manifests[i], err)) {
            etw_decoder_free(decoder);
            return NULL;
        }
        if (err->message[0] != '\0')
            log_say(request->log, LOG_LEVEL_WARNING, "%s", err->message);
    }
    return decoder;
}

void etw_decoder_free(struct etw_decoder *decoder)
{
    if (!decoder)
        return;
    map_release(&decoder->asked);
    etw_catalog_release(&decoder->catalog);
    process_names_release(&decoder->processes);
    etw_payload_release(&decoder->payload);
    buffer_release(&decoder->manifest);
    free(decoder);
}

bool etw_decoder_find_provider(const struct etw_decoder *decoder, struct text name,
                               struct guid *provider)
{
    return etw_catalog_find_provider(&decoder->catalog, name, provider) ||
           etw_known_provider(name, provider);
}

struct process_names *etw_decoder_processes(struct etw_decoder *decoder)
{
    return &decoder->processes;
}

/* --- Transfers ------------------------------------------------------------------------------ */

static void learn_process(struct etw_decoder *decoder, const struct etw_form *form,
                          const struct etl_record *record)
{
    etw_payload_read(&decoder->payload, form, record);

    struct value pid = etw_payload_find(&decoder->payload, "ProcessID");
    struct value program = etw_payload_find(&decoder->payload, "ImageName");
    if (pid.type == VALUE_LONG && program.type == VALUE_STRING)
        process_names_set(&decoder->processes, (uint32_t)pid.integer, program.text);
    if (decoder->processes.added > PROCESS_NAMES_MAX)
        log_warn_once(decoder->log, &decoder->has_told_of_names,
                      "more than the limit of %d processes are named, so the oldest lose their "
                      "names",
                      PROCESS_NAMES_MAX);
}

/* The kernel's logger and its provider tell of the same transfers, and a trace may have both. */
static bool is_repeated(struct etw_decoder *decoder, const struct etl_record *record)
{
    if (!decoder->has_transfers)
        decoder->transfer_kind = record->kind;
    decoder->has_transfers = true;
    return record->kind != decoder->transfer_kind;
}

static void tell_transfer(const struct etw_decoder *decoder, const struct etl_record *record,
                          enum etw_role role, int64_t time_ns, const struct event_handler *handler)
{
    struct cursor payload = {.bytes = record->payload};
    struct transfer transfer = {time_ns, .count = 1, .remote_address = {[10] = 0xFF, [11] = 0xFF},
                                .is_send = role == ETW_SENDS_TCP4 || role == ETW_SENDS_TCP6};
    size_t address_size = role == ETW_SENDS_TCP4 || role == ETW_RECEIVES_TCP4 ? 4 : 16;
    uint32_t pid = cursor_u32(&payload);

    transfer.size = cursor_u32(&payload);
    struct bytes remote = cursor_take(&payload, address_size);
    cursor_skip(&payload, address_size);
    payload.is_big_endian = true;
    transfer.remote_port = cursor_u16(&payload);
    transfer.local_port = cursor_u16(&payload);
    if (payload.failed || !remote.data) {
        handler->on_lost(handler->context, 1);
        return;
    }
    memcpy(transfer.remote_address + 16 - address_size, remote.data, address_size);
    transfer.pid = pid == UINT32_MAX ? -1 : (int64_t)pid;
    if (scan_reads(&decoder->scan, TCP_PROCESS))
        transfer.process = process_names_get(&decoder->processes, pid);
    handler->on_transfer(handler->context, &transfer);
}

/* --- Events --------------------------------------------------------------------------------- */

/* .NET's EventSource writes its manifest into the trace. */
static void learn_manifest(struct etw_decoder *decoder, const struct etl_record *record)
{
    enum { FORMAT_XML = 1, MAGIC = 0x5B };
    struct cursor payload = {.bytes = record->payload};
    uint8_t format = cursor_u8(&payload);
    struct error ignored;

    cursor_skip(&payload, 2); /* its version */
    uint8_t magic = cursor_u8(&payload);
    uint16_t piece_count = cursor_u16(&payload);
    uint16_t piece = cursor_u16(&payload);
    if (payload.failed || format != FORMAT_XML || magic != MAGIC)
        return;
    if (piece == 0) {
        buffer_truncate(&decoder->manifest, 0);
        decoder->manifest_provider = record->provider;
        decoder->manifest_pieces = 0;
    }
    if (piece != decoder->manifest_pieces ||
        !guid_equal(record->provider, decoder->manifest_provider))
        return;
    buffer_add(&decoder->manifest, bytes_as_text(bytes_skip(record->payload, payload.at)));
    if (++decoder->manifest_pieces == piece_count)
        manifest_add(&decoder->catalog, "", buffer_text(&decoder->manifest), &ignored);
}

static void learn_forms(struct etw_decoder *decoder, const struct etl_record *record)
{
    enum { MANIFEST_ID = 0xFFFE, EVENT_INFO_OPCODE = 32 };
    /* The class of what the merging of a trace adds to it. */
    static const struct guid metadata = {0xbbccf6c1, 0x6cd1, 0x48c4, 0x80ff839482e37671};

    if (record->kind == ETL_EVENT && record->id == MANIFEST_ID)
        learn_manifest(decoder, record);
    else if (record->kind == ETL_CLASSIC && record->opcode == EVENT_INFO_OPCODE &&
             guid_equal(record->provider, metadata))
        etw_describe_from_info(&decoder->catalog, record->payload);
}

static const struct etw_form *find_form(struct etw_decoder *decoder,
                                        const struct etl_record *record,
                                        const struct etw_form *known)
{
    if (record->schema.size > 0)
        return etw_describe_self(&decoder->catalog, record);
    /* These come first, so that a query means the same whatever else describes them. */
    if (known->name)
        return known;

    uint64_t key =
        etw_key(record->kind, record->provider, etl_record_number(record), record->version);
    const struct etw_form *form = etw_catalog_find(&decoder->catalog, key);
    if (form || !decoder->oracle.describe || decoder->asked.count == MAX_ASKED ||
        map_get(&decoder->asked, key, NULL) || !map_put(&decoder->asked, key, 0))
        return form;
    etw_describe_from_info(&decoder->catalog,
                           decoder->oracle.describe(decoder->oracle.context, record));
    return etw_catalog_find(&decoder->catalog, key);
}

/* For an event that nothing describes: what names there are, and its bytes. */
static struct etw_form make_do(const struct etw_decoder *decoder, const struct etl_record *record,
                               const char *known_provider)
{
    static const struct etw_field bytes = {"payload", ETW_BINARY};
    static const struct etw_field text = {"message", ETW_UTF16};
    const struct etw_form *names = etw_catalog_find(
        &decoder->catalog, etw_key_of_name(record->provider, etl_record_number(record)));

    if (!names)
        names = etw_catalog_find(&decoder->catalog, etw_key_of_provider(record->provider));
    return (struct etw_form){names ? names->provider : known_provider, names ? names->name : NULL,
                             record->is_text ? &text : &bytes, 1};
}

static void tell_event(struct etw_decoder *decoder, const struct etl_record *record,
                       const struct etw_known *known, int64_t time_ns,
                       const struct event_handler *handler)
{
    const struct etw_form *found =
        record->is_text ? NULL : find_form(decoder, record, &known->form);
    struct etw_form form = found ? *found : make_do(decoder, record, known->form.provider);
    struct event event = {time_ns, text_from(form.provider), text_from(form.name),
                          etl_record_number(record), record->pid};
    struct guid_text guid;
    char group[sizeof "Group 255"];

    if (!form.provider) {
        guid = guid_text(record->provider);
        event.provider = text_from(guid.string);
    }
    if (!form.name && record->kind == ETL_KERNEL) {
        snprintf(group, sizeof group, "Group %u", record->group);
        event.name = text_from(group);
    }
    /* The header has whichever process was interrupted. */
    if (known->role >= ETW_NETWORK)
        event.pid = (int32_t)cursor_u32(&(struct cursor){.bytes = record->payload});
    if (decoder->scan.reads_fields) {
        etw_payload_read(&decoder->payload, &form, record);
        etw_payload_add_header(&decoder->payload, record);
        event.fields = decoder->payload.fields;
        event.field_count = decoder->payload.count;
        event.passed_limit = decoder->payload.passed_limit;
        event_warn_if_cut(&event, decoder->log, &decoder->has_told_of_cut);
    }
    handler->on_event(handler->context, &event);
}

void etw_decoder_tell(struct etw_decoder *decoder, const struct etl_record *record, int64_t time_ns,
                      const struct event_handler *handler)
{
    bool is_wanted = time_ns >= decoder->scan.since_ns && time_ns < decoder->scan.until_ns;
    struct etw_known known = etw_known_find(record);

    if (handler->on_transfer && known.role == ETW_NAMES_PROCESS &&
        scan_reads(&decoder->scan, TCP_PROCESS))
        learn_process(decoder, &known.form, record);
    if (handler->on_transfer && known.role > ETW_NETWORK && !is_repeated(decoder, record) &&
        is_wanted)
        tell_transfer(decoder, record, known.role, time_ns, handler);
    if (handler->on_event)
        learn_forms(decoder, record);
    if (handler->on_event && is_wanted)
        tell_event(decoder, record, &known, time_ns, handler);
    if (decoder->catalog.is_full)
        log_warn_once(decoder->log, &decoder->has_told_of_catalog,
                      "the descriptions of events take more than the limit of %d MB, so further "
                      "kinds have no fields",
                      ETW_CATALOG_MAX_BYTES >> 20);
}
