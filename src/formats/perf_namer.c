#include "formats/perf_namer.h"

#include "base/array.h"
#include "base/charset.h"
#include "base/encoding.h"
#include "base/utf8.h"
#include "os/code_page.h"

#include <stdlib.h>

enum { ASCII_END = 0x80 };

static void add_wide(struct buffer *utf8, struct bytes bytes, bool is_big_endian)
{
    struct cursor units = {.bytes = bytes, .is_big_endian = is_big_endian};
    char *room = buffer_reserve(utf8, bytes.size / 2);
    size_t plain = 0;
    uint16_t unit;

    /* Nearly every name is ASCII, which needs no decoder. */
    while ((unit = cursor_u16(&units)) != 0 && unit < ASCII_END && room)
        room[plain++] = (char)unit;
    utf8->size += plain;
    if (unit == 0)
        return;

    size_t length = plain + 1;
    while (cursor_u16(&units) != 0)
        length++;
    encoding_add(utf8, bytes_as_text(bytes_skip(bytes_head(bytes, 2 * length), 2 * plain)),
                 is_big_endian ? ENCODING_UTF16_BE : ENCODING_UTF16_LE);
}

static void add_narrow(struct buffer *utf8, struct text text, uint32_t code_page)
{
    text = text_head(text, text_find(text, '\0'));
    if (code_page == CHARSET_UTF8 || utf8_is_ascii(text))
        encoding_add(utf8, text, ENCODING_UTF8);
    else if (code_page == CHARSET_WESTERN || !code_page_add(utf8, text, code_page))
        encoding_add(utf8, text, ENCODING_WINDOWS_1252);
}

void perf_string_add(struct buffer *utf8, struct perf_string string)
{
    struct bytes bytes = bytes_head(string.bytes, PERF_STRING_MAX_SIZE);

    if (string.code_page == 0 || string.code_page == CHARSET_UTF16_LE)
        add_wide(utf8, bytes, string.is_big_endian);
    else
        add_narrow(utf8, bytes_as_text(bytes), string.code_page);
}

void perf_namer_release(struct perf_namer *namer)
{
    buffer_release(&namer->texts);
    map_release(&namer->positions);
    free(namer->strings);
    *namer = (struct perf_namer){0};
}

void perf_namer_begin(struct perf_namer *namer, const struct perf_block *block)
{
    namer->block = *block;
    namer->texts.limit = (size_t)2 * PERF_STRING_MAX_SIZE * UTF8_MAX_SIZE;
    namer->has_directory = false;
}

struct text perf_namer_host(struct perf_namer *namer)
{
    buffer_truncate(&namer->texts, 0);
    perf_string_add(&namer->texts, namer->block.system_name);

    struct text host = buffer_text(&namer->texts);
    text_strip_prefix(&host, "\\\\");
    return host;
}

static uint64_t place_of(uint32_t object, uint32_t position)
{
    return (uint64_t)object << 32 | position;
}

static void list_object(struct perf_namer *namer, struct perf_object *object)
{
    struct perf_instance instance;

    for (uint32_t position = 0; perf_object_next_instance(object, &instance); position++) {
        size_t count = namer->string_count;

        if (!ARRAY_RESERVE(namer->strings, namer->string_capacity, count + 1) ||
            !map_put(&namer->positions, place_of(object->name_index, position), (uint32_t)count))
            return;
        namer->strings[namer->string_count++] = instance.name;
    }
}

/* A parent can lie anywhere in the block, even after its children. */
static void make_directory(struct perf_namer *namer)
{
    struct perf_object object;
    struct error ignored;
    enum perf_step step;

    map_clear(&namer->positions);
    namer->string_count = 0;
    while ((step = perf_block_next(&namer->block, &object, &ignored)) != PERF_STEP_END) {
        if (step == PERF_STEP_OBJECT)
            list_object(namer, &object);
    }
    namer->has_directory = true;
}

static void add_parent(struct perf_namer *namer, const struct perf_instance *child)
{
    uint32_t index;

    if (!namer->has_directory)
        make_directory(namer);
    if (map_get(&namer->positions, place_of(child->parent_object, child->parent_position), &index))
        perf_string_add(&namer->texts, namer->strings[index]);
}

struct perf_instance_name perf_namer_name(struct perf_namer *namer,
                                          const struct perf_instance *instance)
{
    buffer_truncate(&namer->texts, 0);
    if (instance->parent_object != 0)
        add_parent(namer, instance);

    size_t parent_size = namer->texts.size;
    perf_string_add(&namer->texts, instance->name);

    struct text texts = buffer_text(&namer->texts);
    return (struct perf_instance_name){text_skip(texts, parent_size),
                                       text_head(texts, parent_size)};
}
