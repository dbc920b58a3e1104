/* An ETW manifest, and then a payload that each of its first events is made to decode. */
#include "formats/etw/payload.h"
#include "harness.h"
#include "sources/events/etw/manifest.h"

enum { MAX_ID = 16 };

static void decode(const struct etw_catalog *catalog, struct guid provider, struct bytes bytes)
{
    struct etw_payload payload = {0};

    for (unsigned id = 0; id < MAX_ID; id++) {
        const struct etl_record record = {ETL_EVENT, .pointer_size = 8, .payload = bytes};
        const struct etw_form *form =
            etw_catalog_find(catalog, etw_key(ETL_EVENT, provider, (uint16_t)id, 0));

        if (!form)
            continue;
        etw_payload_read(&payload, form, &record);
        for (size_t i = 0; i < payload.count; i++) {
            fuzz_check_text(payload.fields[i].name);
            fuzz_check_value(payload.fields[i].value);
        }
    }
    etw_payload_release(&payload);
}

void fuzz_one(struct bytes input)
{
    struct etw_catalog catalog = {0};
    struct bytes manifest;
    struct guid provider;
    struct error err;

    if (fuzz_next_part(&input, &manifest) &&
        manifest_load(&catalog, fuzz_write("manifest", manifest), &err) &&
        etw_catalog_find_provider(&catalog, TEXT_OF("Shop"), &provider))
        decode(&catalog, provider, input);
    etw_catalog_release(&catalog);
}
