/* A description of ETW events, and then a payload to decode by it. A description that is no
 * manifest is taken both as a TRACE_EVENT_INFO and as TraceLogging's schema. */
#include "formats/etw/descriptions.h"
#include "formats/etw/payload.h"
#include "harness.h"
#include "sources/events/etw/manifest.h"

enum { MAX_ID = 16 };

static void decode(const struct etw_form *form, const struct etl_record *record)
{
    struct etw_payload payload = {0};

    if (!form)
        return;
    etw_payload_read(&payload, form, record);
    for (size_t i = 0; i < payload.count; i++) {
        fuzz_check_text(payload.fields[i].name);
        fuzz_check_value(payload.fields[i].value);
    }
    etw_payload_release(&payload);
}

void fuzz_one(struct bytes input)
{
    struct etl_record record = {ETL_EVENT, .pointer_size = input.size % 2 ? 4 : 8};
    struct etw_catalog catalog = {0};
    struct error err;

    fuzz_next_part(&input, &record.schema);
    record.payload = input;
    if (bytes_start_with(record.schema, TEXT_OF("<"))) {
        manifest_load(&catalog, fuzz_write("manifest", record.schema), &err);
    } else {
        decode(etw_describe_self(&catalog, &record), &record);
        etw_describe_from_info(&catalog, record.schema);
    }
    if (etw_catalog_find_provider(&catalog, TEXT_OF("Shop"), &record.provider)) {
        for (record.id = 0; record.id < MAX_ID; record.id++)
            decode(etw_catalog_find(&catalog, etw_key(ETL_EVENT, record.provider, record.id, 0)),
                   &record);
    }
    etw_catalog_release(&catalog);
}
