#include "formats/etw/descriptions.h"

#include "base/buffer.h"
#include "base/encoding.h"
#include "base/hash.h"

struct describer {
    struct etw_catalog *catalog;
    struct cursor cursor;
    struct etw_draft draft;
};

/* --- TraceLogging --------------------------------------------------------------------------- */

enum { HAS_MORE = 0x80, IN_TYPE = 0x1F, IN_ARRAY = 0x60, OUT_TYPE = 0x7F };
enum { ARRAY_FIXED = 0x20, ARRAY_PREFIXED = 0x40, ARRAY_CUSTOM = 0x60 };

static const char *take_name(struct etw_catalog *catalog, struct cursor *cursor)
{
    struct text rest = bytes_as_text(bytes_skip(cursor->bytes, cursor->at));
    size_t size = text_find(rest, '\0');

    return cursor_skip(cursor, size + 1) ? etw_catalog_keep(catalog, text_head(rest, size)) : NULL;
}

static void skip_tags(struct cursor *cursor)
{
    while (cursor_u8(cursor) & HAS_MORE)
        continue;
}

static enum etw_meaning logged_meaning(unsigned out_type)
{
    static const enum etw_meaning meanings[] = {
        [2] = ETW_AS_TEXT, [3] = ETW_AS_BOOL, [7] = ETW_AS_PORT,
        [8] = ETW_AS_IPV4, [9] = ETW_AS_IPV6, [10] = ETW_AS_SOCKET_ADDRESS,
    };

    return out_type < COUNT_OF(meanings) ? meanings[out_type] : ETW_PLAIN;
}

static void take_logged_field(struct describer *self, unsigned depth)
{
    struct cursor *cursor = &self->cursor;
    const char *name = take_name(self->catalog, cursor);
    uint8_t in = cursor_u8(cursor);
    uint8_t out = in & HAS_MORE ? cursor_u8(cursor) : 0;
    unsigned type = in & IN_TYPE;
    struct etw_field *field = cursor->failed ? NULL : etw_draft_add(&self->draft, name, depth);

    if (!field) {
        cursor->failed = true;
        return;
    }
    if (out & HAS_MORE)
        skip_tags(cursor);
    field->type = type == ETW_BINARY          ? ETW_COUNTED_BINARY
                  : type > ETW_COUNTED_BINARY ? ETW_UNKNOWN
                                              : (enum etw_type)type;
    if ((in & IN_ARRAY) == ARRAY_CUSTOM) {
        field->type = ETW_COUNTED_BINARY;
        cursor_skip(cursor, cursor_u16(cursor)); /* the serializer's own schema */
    } else if ((in & IN_ARRAY) == ARRAY_FIXED) {
        field->count = (struct etw_amount){ETW_FIXED, cursor_u16(cursor)};
    } else if ((in & IN_ARRAY) == ARRAY_PREFIXED) {
        field->count.source = ETW_PREFIXED;
    }
    if (field->type != ETW_STRUCT) {
        field->meaning = logged_meaning(out & OUT_TYPE);
        return;
    }
    for (unsigned i = 0; i < (out & OUT_TYPE) && !cursor->failed; i++)
        take_logged_field(self, depth + 1);
    etw_draft_end_struct(&self->draft, field);
}

/* Schema and traits both start with their size. */
NOT_INLINE static const struct etw_form *learn_logged(struct etw_catalog *catalog, uint64_t key,
                                                      const struct etl_record *record)
{
    struct describer self = {catalog, {.bytes = bytes_skip(record->schema, 2)}};

    self.draft.provider =
        take_name(catalog, &(struct cursor){.bytes = bytes_skip(record->traits, 2)});
    skip_tags(&self.cursor);
    self.draft.name = take_name(catalog, &self.cursor);
    while (cursor_left(&self.cursor) > 0 && !self.cursor.failed)
        take_logged_field(&self, 0);
    return etw_catalog_add(catalog, key, &self.draft);
}

const struct etw_form *etw_describe_self(struct etw_catalog *catalog,
                                         const struct etl_record *record)
{
    uint64_t key = hash_pair(hash_text(bytes_as_text(record->schema)),
                             hash_text(bytes_as_text(record->traits)));
    const struct etw_form *form = etw_catalog_find(catalog, key);

    return form ? form : learn_logged(catalog, key, record);
}

/* --- TRACE_EVENT_INFO, as in tdh.h ---------------------------------------------------------- */

enum {
    SOURCE_AT = 48,
    PROVIDER_NAME_AT = 52,
    TASK_NAME_AT = 68,
    OPCODE_NAME_AT = 72,
    EVENT_NAME_AT = 92,
    TOP_COUNT_AT = 104,
    PROPERTIES_AT = 112,
    PROPERTY_SIZE = 24,
};

enum { IS_STRUCT = 0x1, LENGTH_IN_FIELD = 0x2, COUNT_IN_FIELD = 0x4, COUNT_IS_FIXED = 0x20 };

/* The string whose offset lies at that place. */
static const char *string_at(const struct describer *self, uint32_t place)
{
    uint32_t offset = cursor_u32_at(&self->cursor, place);
    struct cursor string = {.bytes = bytes_skip(self->cursor.bytes, offset)};
    struct buffer utf8 = {.limit = (size_t)4 * ETW_MAX_NAME};

    if (offset == 0)
        return NULL;
    encoding_add(&utf8, bytes_as_text(bytes_head(cursor_utf16(&string), ETW_MAX_NAME)),
                 ENCODING_UTF16_LE);

    const char *kept = etw_catalog_keep(self->catalog, buffer_text(&utf8));
    buffer_release(&utf8);
    return kept;
}

static const char *property_name(const struct describer *self, uint32_t index)
{
    return string_at(self, PROPERTIES_AT + index * PROPERTY_SIZE + 4);
}

static void set_types(struct etw_field *field, unsigned in, unsigned out)
{
    enum { FIRST_CLASSIC = 300, FIRST_CHARACTER = 306, LAST_CHARACTER = 307 };
    static const enum etw_type classic[] = {
        ETW_COUNTED_UTF16, ETW_COUNTED_ANSI, [4] = ETW_UTF16, ETW_ANSI,
        ETW_U16,           ETW_U8,           ETW_POINTER,     [10] = ETW_TOKEN_SID,
    };
    static const enum etw_meaning meanings[] = {
        [1] = ETW_AS_TEXT,  [13] = ETW_AS_BOOL, [22] = ETW_AS_PORT,
        [23] = ETW_AS_IPV4, [24] = ETW_AS_IPV6, [25] = ETW_AS_SOCKET_ADDRESS,
    };

    if (in <= ETW_COUNTED_BINARY && in != ETW_STRUCT)
        field->type = (enum etw_type)in;
    else if (in >= FIRST_CLASSIC && in - FIRST_CLASSIC < COUNT_OF(classic))
        field->type = classic[in - FIRST_CLASSIC];
    if (in >= FIRST_CHARACTER && in <= LAST_CHARACTER)
        field->meaning = ETW_AS_TEXT;
    else if (out < COUNT_OF(meanings))
        field->meaning = meanings[out];
}

static bool add_property(struct describer *self, uint32_t index, unsigned depth)
{
    struct cursor property = self->cursor;

    cursor_seek(&property, PROPERTIES_AT + (size_t)index * PROPERTY_SIZE);
    uint32_t flags = cursor_u32(&property);
    cursor_skip(&property, 4);            /* NameOffset */
    uint16_t in = cursor_u16(&property);  /* of a structure: its first member, */
    uint16_t out = cursor_u16(&property); /* and their number */
    cursor_skip(&property, 4);            /* MapNameOffset */
    uint16_t count = cursor_u16(&property);
    uint16_t length = cursor_u16(&property);

    struct etw_field *field =
        property.failed ? NULL : etw_draft_add(&self->draft, property_name(self, index), depth);
    if (!field)
        return false;
    if (flags & IS_STRUCT)
        field->type = ETW_STRUCT;
    else
        set_types(field, in, out);
    if (flags & COUNT_IN_FIELD)
        etw_draft_refer(&self->draft, &field->count, text_from(property_name(self, count)));
    else if (count > 1 || flags & COUNT_IS_FIXED)
        field->count = (struct etw_amount){ETW_FIXED, count};
    if (flags & LENGTH_IN_FIELD)
        etw_draft_refer(&self->draft, &field->length, text_from(property_name(self, length)));
    else if (length > 0)
        field->length = (struct etw_amount){ETW_FIXED, length};

    bool is_whole = true;
    for (uint32_t i = 0; flags & IS_STRUCT && i < out && is_whole; i++)
        is_whole = add_property(self, in + i, depth + 1);
    etw_draft_end_struct(&self->draft, field);
    return is_whole;
}

void etw_describe_from_info(struct etw_catalog *catalog, struct bytes info)
{
    enum { SOURCE_CLASSIC = 1, FIRST_OWN_OPCODE = 10, LAST_OWN_OPCODE = 239 };
    struct describer self = {catalog, {.bytes = info}};
    struct cursor head = self.cursor;
    bool is_classic = cursor_u32_at(&head, SOURCE_AT) == SOURCE_CLASSIC;
    struct etl_record event = {is_classic ? ETL_CLASSIC : ETL_EVENT, .provider = guid_take(&head)};
    struct guid class = guid_take(&head);

    if (info.size < PROPERTIES_AT)
        return;
    event.id = cursor_u16(&head);
    event.version = cursor_u8(&head);
    cursor_skip(&head, 2); /* Channel, Level */
    event.opcode = cursor_u8(&head);
    if (is_classic)
        event.provider = class;
    else
        self.draft.name = string_at(&self, EVENT_NAME_AT);
    self.draft.provider = string_at(&self, PROVIDER_NAME_AT);
    if (!self.draft.name)
        self.draft.name = etw_catalog_name(
            catalog, text_from(string_at(&self, TASK_NAME_AT)),
            event.opcode == 0 ? TEXT_OF("") : text_from(string_at(&self, OPCODE_NAME_AT)),
            !is_classic && event.opcode >= FIRST_OWN_OPCODE && event.opcode <= LAST_OWN_OPCODE);
    for (uint32_t i = 0; i < cursor_u32_at(&head, TOP_COUNT_AT) && add_property(&self, i, 0);)
        i++;
    etw_catalog_add_event(catalog, &event, &self.draft);
}
