#include "sources/events/etw/manifest.h"

#include "base/array.h"
#include "base/hash.h"
#include "config/text_file.h"
#include "config/xml_file.h"

#include <stdlib.h>

struct reader {
    struct etw_catalog *catalog;
    struct settings *settings;
    /* What events refer to, by its provider, its element's name and its own. */
    struct map by_name;
    const struct setting **named;
    size_t named_count, named_capacity;
    size_t event_count;
    struct etw_draft draft;
};

/* --- Elements ------------------------------------------------------------------------------- */

/* Without its namespace's prefix, which each file chooses for itself. */
static struct text local_name(struct text name)
{
    size_t colon = text_find(name, ':');

    return colon < name.size ? text_skip(name, colon + 1) : name;
}

static bool is_element(const struct setting *setting, const char *name)
{
    return setting->kind == SETTING_MAP &&
           text_alike(local_name(text_from(setting->key)), text_from(name));
}

static struct text attribute(const struct setting *element, const char *name)
{
    const struct setting *found = setting_find(element, name);

    return text_from(found ? found->text : NULL);
}

static uint64_t key_of(const struct setting *provider, const char *kind, struct text name)
{
    return hash_pair(hash_pair((uintptr_t)provider, hash_text(text_from(kind))), hash_text(name));
}

static const struct setting *find_named(const struct reader *self, const struct setting *provider,
                                        const char *kind, struct text name)
{
    uint32_t index;

    return map_get(&self->by_name, key_of(provider, kind, name), &index) ? self->named[index]
                                                                         : NULL;
}

/* Strings belong to no provider. Of several languages, the first is taken. */
static void index_names(struct reader *self, const struct setting *element,
                        const struct setting *provider)
{
    static const char *const kinds[][2] = {
        {"string", "id"}, {"template", "tid"}, {"task", "name"}, {"opcode", "name"}};

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!is_element(element, kinds[i][0]))
            continue;

        uint64_t key = key_of(provider, kinds[i][0], attribute(element, kinds[i][1]));
        if (map_get(&self->by_name, key, NULL))
            break;
        if (array_reserve((void *)&self->named, &self->named_capacity, self->named_count + 1,
                          sizeof(void *)) &&
            map_put(&self->by_name, key, (uint32_t)self->named_count))
            self->named[self->named_count++] = element;
        else
            settings_mistake(self->settings, element->origin, "out of memory");
    }
    for (const struct setting *child = element->first; child; child = child->next)
        index_names(self, child, is_element(element, "provider") ? element : provider);
}

/* --- Templates ------------------------------------------------------------------------------ */

static size_t find_word(const char *const *words, size_t count, struct text name)
{
    for (size_t i = 1; i < count; i++) {
        if (words[i] && text_alike(local_name(name), text_from(words[i])))
            return i;
    }
    return 0;
}

static void set_types(struct etw_field *field, const struct setting *data)
{
    static const char *const types[] = {
        [ETW_UTF16] = "UnicodeString",
        [ETW_ANSI] = "AnsiString",
        [ETW_I8] = "Int8",
        [ETW_U8] = "UInt8",
        [ETW_I16] = "Int16",
        [ETW_U16] = "UInt16",
        [ETW_I32] = "Int32",
        [ETW_U32] = "UInt32",
        [ETW_I64] = "Int64",
        [ETW_U64] = "UInt64",
        [ETW_FLOAT] = "Float",
        [ETW_DOUBLE] = "Double",
        [ETW_BOOL] = "Boolean",
        [ETW_BINARY] = "Binary",
        [ETW_GUID] = "GUID",
        [ETW_POINTER] = "Pointer",
        [ETW_FILETIME] = "FILETIME",
        [ETW_SYSTEMTIME] = "SYSTEMTIME",
        [ETW_SID] = "SID",
        [ETW_HEX32] = "HexInt32",
        [ETW_HEX64] = "HexInt64",
        [ETW_COUNTED_UTF16] = "CountedUnicodeString",
        [ETW_COUNTED_ANSI] = "CountedAnsiString",
        [ETW_COUNTED_BINARY] = "CountedBinary",
    };
    static const char *const meanings[] = {
        [ETW_AS_TEXT] = "string", [ETW_AS_BOOL] = "boolean",
        [ETW_AS_PORT] = "Port",   [ETW_AS_IPV4] = "IPv4",
        [ETW_AS_IPV6] = "IPv6",   [ETW_AS_SOCKET_ADDRESS] = "SocketAddress",
    };

    field->type = (enum etw_type)find_word(types, COUNT_OF(types), attribute(data, "inType"));
    field->meaning =
        (enum etw_meaning)find_word(meanings, COUNT_OF(meanings), attribute(data, "outType"));
}

static void set_amount(struct etw_draft *draft, struct etw_amount *amount, struct text text)
{
    uint64_t number;

    if (text_to_number(text, &number))
        *amount =
            (struct etw_amount){ETW_FIXED, number < UINT32_MAX ? (uint32_t)number : UINT32_MAX};
    else if (text.size > 0)
        etw_draft_refer(draft, amount, text);
}

static void add_fields(struct reader *self, const struct setting *parent, unsigned depth)
{
    for (const struct setting *data = parent->first; data; data = data->next) {
        bool is_struct = is_element(data, "struct");

        if (!is_struct && !is_element(data, "data"))
            continue;

        struct text name = attribute(data, "name");
        struct etw_field *field =
            etw_draft_add(&self->draft, etw_catalog_keep(self->catalog, name), depth);
        if (!field)
            return;
        if (!is_struct)
            set_types(field, data);
        else if (depth < ETW_MAX_DEPTH)
            field->type = ETW_STRUCT;
        set_amount(&self->draft, &field->count, attribute(data, "count"));
        set_amount(&self->draft, &field->length, attribute(data, "length"));
        if (is_struct && depth == ETW_MAX_DEPTH)
            settings_warning(self->settings, data->origin,
                             "%.*s lies deeper than the limit of %d structures, so its event's "
                             "fields end there",
                             TEXT_ARGS(text_head(name, 80)), ETW_MAX_DEPTH);
        else if (field->type == ETW_UNKNOWN)
            settings_warning(self->settings, data->origin,
                             "the type, count or length of %.*s is unknown, so its event's fields "
                             "end there",
                             TEXT_ARGS(text_head(name, 80)));
        if (field->type == ETW_STRUCT)
            add_fields(self, data, depth + 1);
        etw_draft_end_struct(&self->draft, field);
    }
}

/* --- Events --------------------------------------------------------------------------------- */

/* Its message, or else its name. */
static struct text label_of(const struct reader *self, const struct setting *element,
                            struct text name)
{
    struct text id = attribute(element, "message");
    const struct setting *string =
        text_strip_prefix(&id, "$(string.") && text_strip_suffix(&id, ")")
            ? find_named(self, NULL, "string", id)
            : NULL;

    return string ? attribute(string, "value") : local_name(name);
}

/* A symbol has to differ from version to version: GCStart_V2. */
static struct text without_version(struct text symbol)
{
    size_t mark = text_find_last(symbol, '_');
    struct text version = text_skip(symbol, mark);
    uint64_t number;

    return text_strip_prefix(&version, "_V") && text_to_u64(version, &number)
               ? text_head(symbol, mark)
               : symbol;
}

static const char *name_of(struct reader *self, const struct setting *provider,
                           const struct setting *event)
{
    struct text name = attribute(event, "name");
    struct text task = attribute(event, "task");
    struct text opcode = attribute(event, "opcode");
    const struct setting *own_opcode = find_named(self, provider, "opcode", opcode);

    if (name.size == 0)
        name = without_version(attribute(event, "symbol"));
    if (name.size > 0)
        return etw_catalog_keep(self->catalog, name);
    return etw_catalog_name(self->catalog,
                            label_of(self, find_named(self, provider, "task", task), task),
                            label_of(self, own_opcode, opcode), own_opcode != NULL);
}

static void add_event(struct reader *self, const struct setting *provider,
                      const struct setting *event)
{
    struct etl_record identity = {ETL_EVENT};
    struct text tid = attribute(event, "template");
    struct text version_text = attribute(event, "version");
    const struct setting *template = find_named(self, provider, "template", tid);
    uint64_t id;
    uint64_t version = 0;

    if (!guid_parse(attribute(provider, "guid"), &identity.provider)) {
        settings_mistake(self->settings, provider->origin,
                         "the provider's guid is missing or no GUID");
        return;
    }
    if (!text_to_number(attribute(event, "value"), &id) || id > UINT16_MAX ||
        (version_text.size > 0 && !text_to_number(version_text, &version)) || version > UINT8_MAX) {
        settings_mistake(self->settings, event->origin,
                         "an event needs a value up to 65535, and its version must be at most 255");
        return;
    }
    identity.id = (uint16_t)id;
    identity.version = (uint8_t)version;
    self->draft.provider = etw_catalog_keep(self->catalog, attribute(provider, "name"));
    self->draft.name = name_of(self, provider, event);
    self->draft.count = 0;
    self->draft.passed_limit = NULL;
    if (template)
        add_fields(self, template, 0);
    else if (tid.size > 0)
        settings_warning(self->settings, event->origin,
                         "there is no template %.*s, so the event has no fields",
                         TEXT_ARGS(text_head(tid, 80)));
    if (!etw_catalog_add_event(self->catalog, &identity, &self->draft))
        settings_mistake(self->settings, event->origin,
                         "the manifests need more than the limit of 64 MiB");
    self->event_count++;
}

static void add_events(struct reader *self, const struct setting *element,
                       const struct setting *provider)
{
    if (provider && is_element(element, "event")) {
        add_event(self, provider, element);
        return;
    }
    /* A template's UserData may hold elements of any name. */
    for (const struct setting *child = element->first; child; child = child->next) {
        if (!is_element(child, "templates"))
            add_events(self, child, is_element(element, "provider") ? element : provider);
    }
}

static bool conclude(const struct reader *self, const char *name, struct error *err)
{
    const struct remark *first = settings_remarks(self->settings);

    for (const struct remark *remark = first; remark; remark = remark->next) {
        if (remark->is_mistake)
            return error_set(err, "%s", remark->text);
    }
    if (self->event_count == 0)
        return error_set(err, "%s is no manifest of events: it has no <provider> with an <event>",
                         name);
    error_format(err, "%s", first ? first->text : "");
    return true;
}

bool manifest_add(struct etw_catalog *catalog, const char *name, struct text content,
                  struct error *err)
{
    struct reader self = {catalog, settings_new()};

    if (!self.settings)
        return error_no_memory(err);

    const struct setting *root = xml_file_parse(self.settings, name, content);
    if (root) {
        index_names(&self, root, NULL);
        add_events(&self, root, NULL);
    }

    bool is_done = conclude(&self, name, err);
    free((void *)self.named);
    map_release(&self.by_name);
    settings_free(self.settings);
    return is_done;
}

bool manifest_load(struct etw_catalog *catalog, const char *path, struct error *err)
{
    struct buffer content;
    bool is_done = text_file_read(path, &content, err) &&
                   manifest_add(catalog, path, buffer_text(&content), err);

    buffer_release(&content);
    return is_done;
}
