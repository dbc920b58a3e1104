#include "formats/nettrace_kind.h"

#include <stdlib.h>

enum {
    MAX_DEPTH = 8,
    MAX_NAME_BYTES = 512,
    MAX_TEXT_BYTES = 2 * EVENT_MAX_FIELDS * MAX_NAME_BYTES,
    TAG_FIELDS = 2, /* a second form of the list, which can hold arrays */
};

#define DEPTH_LIMIT "8 levels"

/* Until the kind is built, a member's name has only its size. The names follow one another in
 * texts, after those of the provider and the event. */
struct draft {
    struct nettrace_member members[EVENT_MAX_FIELDS];
    size_t count;
    struct buffer texts;
    const char *passed_limit;
};

static bool is_within(struct draft *draft, bool condition, const char *limit)
{
    if (!condition)
        draft->passed_limit = limit;
    return condition;
}

static size_t take_name(struct cursor *cursor, struct buffer *texts)
{
    size_t start = texts->size;

    nettrace_take_string(cursor, texts);
    return texts->size - start;
}

static bool add_member(struct draft *draft, struct text name, uint32_t type)
{
    if (!is_within(draft, draft->count < EVENT_MAX_FIELDS, EVENT_FIELDS_LIMIT))
        return false;
    draft->members[draft->count++] = (struct nettrace_member){{NULL, name.size}, type};
    buffer_add(&draft->texts, name);
    return !draft->texts.failed;
}

/* Adds the next name to a path of them. Structures without a name leave no trace. */
static void extend_path(struct cursor *cursor, struct buffer *path)
{
    size_t start = path->size;

    if (start > 0)
        buffer_add_byte(path, '.');
    if (take_name(cursor, path) == 0 && !path->failed)
        buffer_truncate(path, start);
}

/* In the first form a structure's name follows its members, so they are walked twice. */
static void skip_members(struct draft *draft, struct cursor *list, int depth)
{
    list->failed |= !is_within(draft, depth <= MAX_DEPTH, DEPTH_LIMIT);
    for (uint32_t left = cursor_u32(list); left > 0 && !list->failed; left--) {
        if (cursor_u32(list) == NETTRACE_STRUCT)
            skip_members(draft, list, depth + 1);
        cursor_utf16(list);
    }
}

static bool read_first_form(struct draft *draft, struct cursor *list, struct buffer *path)
{
    size_t outer = path->size;

    for (uint32_t left = cursor_u32(list); left > 0; left--) {
        uint32_t type = cursor_u32(list);
        struct cursor inner = *list;

        if (type == NETTRACE_STRUCT)
            skip_members(draft, list, 1);
        extend_path(list, path);
        if (list->failed || path->failed || type == NETTRACE_ARRAY ||
            !(type == NETTRACE_STRUCT ? read_first_form(draft, &inner, path)
                                      : add_member(draft, buffer_text(path), type)))
            return false;
        buffer_truncate(path, outer);
    }
    return true;
}

static bool read_second_form(struct draft *draft, struct cursor *list, struct buffer *path,
                             int depth);

static bool read_type(struct draft *draft, struct cursor *field, struct buffer *path, int depth)
{
    uint32_t type = cursor_u32(field);
    size_t at = draft->count;

    if (field->failed || !is_within(draft, depth <= MAX_DEPTH, DEPTH_LIMIT))
        return false;
    if (type == NETTRACE_STRUCT)
        return read_second_form(draft, field, path, depth + 1);
    if (!add_member(draft, buffer_text(path), type))
        return false;
    if (type != NETTRACE_ARRAY)
        return true;

    bool is_read = read_type(draft, field, path, depth + 1);
    draft->members[at].span = (uint32_t)(draft->count - at - 1);
    return is_read && draft->members[at].span > 0;
}

static bool read_second_form(struct draft *draft, struct cursor *list, struct buffer *path,
                             int depth)
{
    size_t outer = path->size;

    for (uint32_t left = cursor_u32(list); left > 0; left--) {
        uint32_t size = cursor_u32(list);
        struct cursor field = cursor_part(list, size - (uint32_t)sizeof size);

        extend_path(&field, path);
        if (path->failed || !read_type(draft, &field, path, depth))
            return false;
        buffer_truncate(path, outer);
    }
    return true;
}

static void read_members(struct draft *draft, struct cursor *metadata)
{
    struct buffer path = {.limit = MAX_NAME_BYTES};
    size_t names_end = draft->texts.size;
    bool is_read = read_first_form(draft, metadata, &path);

    while (is_read && !metadata->failed && cursor_left(metadata) > 0) {
        uint32_t size = cursor_u32(metadata);
        uint8_t tag = cursor_u8(metadata);
        struct cursor list = cursor_part(metadata, size);

        if (!list.failed && tag == TAG_FIELDS) {
            draft->count = 0;
            buffer_truncate(&draft->texts, names_end);
            is_read = read_second_form(draft, &list, &path, 0);
        }
    }
    is_within(draft, !path.failed, "512 bytes of a field's name");
    if (!is_read) {
        draft->count = 0;
        buffer_truncate(&draft->texts, names_end);
    }
    buffer_release(&path);
}

static void place(struct text *name, const char **texts)
{
    name->data = *texts;
    *texts += name->size;
}

static struct nettrace_kind *build(struct nettrace_kind head, const struct draft *draft)
{
    head.size = sizeof head + draft->count * sizeof *head.members + draft->texts.size;

    struct nettrace_kind *kind = malloc(head.size);
    if (!kind)
        return NULL;

    struct nettrace_member *members = (struct nettrace_member *)(kind + 1);
    const char *texts = memcpy(members + draft->count, draft->texts.data, draft->texts.size);
    place(&head.provider, &texts);
    place(&head.name, &texts);
    for (size_t i = 0; i < draft->count; i++) {
        members[i] = draft->members[i];
        place(&members[i].name, &texts);
    }
    head.members = members;
    head.member_count = draft->count;
    head.passed_limit = draft->passed_limit;
    head.is_of_runtime = text_is(head.provider, NETTRACE_RUNTIME_PROVIDER);
    *kind = head;
    nettrace_kind_look_up(kind);
    return kind;
}

struct nettrace_kind *nettrace_kind_read(struct cursor *metadata, uint32_t pointer_size,
                                         struct error *err)
{
    enum { KEYWORDS_VERSION_AND_LEVEL = 16 };
    struct draft draft = {.texts = {.limit = MAX_TEXT_BYTES}};
    struct nettrace_kind head = {.pointer_size = pointer_size};
    struct nettrace_kind *kind = NULL;

    head.provider.size = take_name(metadata, &draft.texts);
    head.id = cursor_u32(metadata);
    head.name.size = take_name(metadata, &draft.texts);
    cursor_skip(metadata, KEYWORDS_VERSION_AND_LEVEL);
    if (metadata->failed || draft.texts.failed || head.provider.size == 0) {
        error_format(err, "the description of an event makes no sense");
    } else {
        read_members(&draft, metadata);
        if (!(kind = build(head, &draft)))
            error_no_memory(err);
    }
    buffer_release(&draft.texts);
    return kind;
}
