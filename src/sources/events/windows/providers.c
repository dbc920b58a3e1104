#include "sources/events/windows/providers.h"

#include "base/encoding.h"
#include "base/nearest.h"
#include "sources/events/windows/records.h"

#include <stdlib.h>
#include <tdh.h>
#include <wincrypt.h>

enum { MAX_ANSWER_SIZE = 16 << 20, MAX_TRIES = 4, MAX_NAME_SIZE = 4096 };

/* For a record's description, or without one for the list of providers. Each try says how much room
 * the next needs. */
static struct bytes ask(struct buffer *answer, EVENT_RECORD *event)
{
    ULONG status = ERROR_INSUFFICIENT_BUFFER;
    ULONG size = 4096;

    answer->limit = MAX_ANSWER_SIZE;
    for (int i = 0; i < MAX_TRIES && status == ERROR_INSUFFICIENT_BUFFER; i++) {
        buffer_truncate(answer, 0);

        void *room = buffer_reserve(answer, size);
        if (!room)
            break;
        status = event ? TdhGetEventInformation(event, 0, NULL, room, &size)
                       : TdhEnumerateProviders(room, &size);
    }
    return status == ERROR_SUCCESS
               ? bytes_head((struct bytes){(uint8_t *)answer->data, answer->capacity}, size)
               : (struct bytes){0};
}

struct bytes providers_describe(void *context, const struct etl_record *record)
{
    EVENT_RECORD event = records_to_event(record);

    return record->kind == ETL_MESSAGE ? (struct bytes){0} : ask(context, &event);
}

/* The list is a PROVIDER_ENUMERATION_INFO. */
bool providers_find(struct text name, struct guid *provider, struct buffer *nearest_name)
{
    struct buffer answer = {0};
    struct buffer known = {.limit = MAX_NAME_SIZE};
    struct cursor list = {.bytes = ask(&answer, NULL)};
    struct nearest nearest = {.typed = name};
    uint32_t count = cursor_u32(&list);
    bool is_found = false;

    cursor_skip(&list, 4); /* Reserved */
    for (uint32_t i = 0; i < count && !list.failed && !is_found; i++) {
        *provider = guid_take(&list);
        cursor_skip(&list, 4); /* SchemaSource */

        struct cursor wide = {.bytes = bytes_skip(list.bytes, cursor_u32(&list))};
        buffer_truncate(&known, 0);
        encoding_add(&known, bytes_as_text(cursor_utf16(&wide)), ENCODING_UTF16_LE);
        is_found = !list.failed && text_alike(buffer_text(&known), name);
        if (nearest_offer(&nearest, buffer_text(&known))) {
            buffer_truncate(nearest_name, 0);
            buffer_add(nearest_name, buffer_text(&known));
        }
    }
    buffer_release(&known);
    buffer_release(&answer);
    return is_found;
}

static bool hash_name(HCRYPTPROV library, wchar_t *name, uint8_t digest[20])
{
    static const BYTE name_space[] = {0x48, 0x2C, 0x2D, 0xB2, 0xC3, 0x90, 0x47, 0xC8,
                                      0x87, 0xF8, 0x1A, 0x15, 0xBF, 0xC1, 0x30, 0xFB};
    DWORD length = (DWORD)wcslen(name);
    DWORD size = 20;
    HCRYPTHASH hash;

    /* In capitals, and big-endian. */
    LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, name, (int)length, name, (int)length);
    for (DWORD i = 0; i < length; i++)
        name[i] = (wchar_t)(name[i] << 8 | name[i] >> 8);
    if (!CryptCreateHash(library, CALG_SHA1, 0, 0, &hash))
        return false;

    bool is_done = CryptHashData(hash, name_space, sizeof name_space, 0) &&
                   CryptHashData(hash, (BYTE *)name, length * 2, 0) &&
                   CryptGetHashParam(hash, HP_HASHVAL, digest, &size, 0);
    CryptDestroyHash(hash);
    return is_done;
}

bool providers_derive(struct text name, struct guid *provider, struct error *err)
{
    enum { VERSION_AT = 7, VERSION = 0x50 };
    wchar_t *wide = win32_widen(name);
    HCRYPTPROV library = 0;
    uint8_t digest[20] = {0};

    if (!wide)
        return error_no_memory(err);

    bool is_done =
        (CryptAcquireContextW(&library, NULL, NULL, PROV_RSA_FULL, CRYPT_VERIFYCONTEXT) &&
         hash_name(library, wide, digest)) ||
        error_win32(err, GetLastError(), "cannot make a GUID of its name");
    if (library)
        CryptReleaseContext(library, 0);
    free(wide);
    digest[VERSION_AT] = (digest[VERSION_AT] & 0x0F) | VERSION;
    *provider = guid_take(&(struct cursor){.bytes = {digest, sizeof digest}});
    return is_done;
}
