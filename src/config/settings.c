#include "config/settings.h"

#include "os/file.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REMARK_BYTES = 1024 };

struct block {
    struct block *next;
    max_align_t bytes[];
};

struct settings {
    struct setting root;
    struct block *blocks;
    size_t bytes;
    struct remark *remarks;
    struct remark **remarks_end;
    size_t mistake_count;
    size_t warning_count;
    struct remark exhausted; /* the one remark that needs no memory */
};

struct settings *settings_new(void)
{
    struct settings *settings = calloc(1, sizeof *settings);

    if (settings) {
        settings->root = (struct setting){.kind = SETTING_MAP, .key = "", .text = ""};
        settings->remarks_end = &settings->remarks;
    }
    return settings;
}

void settings_free(struct settings *settings)
{
    if (!settings)
        return;
    while (settings->blocks) {
        struct block *block = settings->blocks;

        settings->blocks = block->next;
        free(block);
    }
    free(settings);
}

struct setting *settings_root(struct settings *settings)
{
    return &settings->root;
}

static void append_remark(struct settings *settings, struct remark *remark)
{
    *settings->remarks_end = remark;
    settings->remarks_end = &remark->next;
}

void *settings_allocate(struct settings *settings, size_t size)
{
    size_t cost = sizeof(struct block) + size;
    bool fits = size < SETTINGS_MAX_BYTES && cost <= SETTINGS_MAX_BYTES - settings->bytes;
    struct block *block = fits ? calloc(1, cost) : NULL;

    if (block) {
        block->next = settings->blocks;
        settings->blocks = block;
        settings->bytes += cost;
        return block->bytes;
    }
    if (!settings->exhausted.text) {
        settings->exhausted = (struct remark){
            true, fits ? "out of memory" : "the settings take more than the limit of 64MB"};
        settings->mistake_count++;
        append_remark(settings, &settings->exhausted);
    }
    return NULL;
}

const char *settings_keep(struct settings *settings, struct text text)
{
    char *copy = settings_allocate(settings, text.size + 1);

    if (copy && text.size > 0)
        memcpy(copy, text.data, text.size);
    return copy;
}

static struct setting *add(struct settings *settings, struct setting *parent, struct text key,
                           struct setting content)
{
    if (!parent || !content.text)
        return NULL;
    content.key = parent->kind == SETTING_LIST ? parent->key : settings_keep(settings, key);

    struct setting *setting = content.key ? settings_allocate(settings, sizeof *setting) : NULL;
    if (setting) {
        *setting = content;
        *(parent->first ? &parent->last->next : &parent->first) = setting;
        parent->last = setting;
    }
    return setting;
}

struct setting *settings_add_text(struct settings *settings, struct setting *parent,
                                  struct text key, struct text text, struct origin origin)
{
    return add(settings, parent, key,
               (struct setting){SETTING_TEXT, NULL, settings_keep(settings, text), origin});
}

struct setting *settings_add_group(struct settings *settings, struct setting *parent,
                                   struct text key, enum setting_kind kind, struct origin origin)
{
    return add(settings, parent, key, (struct setting){kind, NULL, "", origin});
}

bool setting_is_named(const struct setting *setting, const char *key)
{
    return text_alike(text_from(setting->key), text_from(key));
}

struct setting *setting_find(const struct setting *map, const char *key)
{
    if (!map || map->kind != SETTING_MAP)
        return NULL;
    for (struct setting *entry = map->first; entry; entry = entry->next) {
        if (setting_is_named(entry, key))
            return entry;
    }
    return NULL;
}

void setting_remove(struct setting *map, const char *key)
{
    const struct setting *found = setting_find(map, key);
    struct setting *before = NULL;

    if (!found)
        return;
    for (struct setting *entry = map->first; entry != found; entry = entry->next)
        before = entry;
    *(before ? &before->next : &map->first) = found->next;
    if (map->last == found)
        map->last = before;
}

/* NOLINTNEXTLINE(misc-no-recursion): the readers bound the depth. */
bool setting_equal(const struct setting *a, const struct setting *b)
{
    if (!a || !b)
        return a == b;
    if (a->kind != b->kind || strcmp(a->key, b->key) != 0 || strcmp(a->text, b->text) != 0)
        return false;
    for (a = a->first, b = b->first; a && b; a = a->next, b = b->next) {
        if (!setting_equal(a, b))
            return false;
    }
    return a == b;
}

/* A service's working directory is nothing that its config could know, so a file that a config
 * names lies beside it. */
const char *settings_path(struct settings *settings, const struct setting *setting)
{
    struct buffer path = {.limit = SETTINGS_MAX_BYTES};

    if (origin_is_flag(setting->origin) || file_is_absolute(setting->text))
        return setting->text;
    buffer_add_format(&path, "%.*s/%s", TEXT_ARGS(file_folder(setting->origin.file)),
                      setting->text);
    const char *kept = settings_keep(settings, buffer_text(&path));
    buffer_release(&path);
    return kept;
}

bool origin_is_flag(struct origin origin)
{
    return origin.line == 0 && origin.file && origin.file[0] == '-';
}

void origin_add(struct buffer *buffer, struct origin origin)
{
    buffer_add_string(buffer, origin.file);
    if (origin.line > 0)
        buffer_add_format(buffer, ":%u", origin.line);
}

PRINTF_LIKE(4, 0)
static void add_remark(struct settings *settings, bool is_mistake, struct origin origin,
                       const char *format, va_list args)
{
    size_t *count = is_mistake ? &settings->mistake_count : &settings->warning_count;
    struct buffer line = {.limit = SETTINGS_MAX_BYTES};
    char message[MAX_REMARK_BYTES];

    if (++*count > SETTINGS_MAX_REMARKS)
        return;
    vsnprintf(message, sizeof message, format, args);
    origin_add(&line, origin);
    buffer_add_string(&line, line.size > 0 ? ": " : "");
    buffer_add_printable(&line, text_from(message), '?');

    const char *text = settings_keep(settings, buffer_text(&line));
    struct remark *remark = text ? settings_allocate(settings, sizeof *remark) : NULL;
    if (remark) {
        *remark = (struct remark){is_mistake, text, origin};
        append_remark(settings, remark);
    }
    buffer_release(&line);
}

bool settings_mistake(struct settings *settings, struct origin origin, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_remark(settings, true, origin, format, args);
    va_end(args);
    return false;
}

void settings_warning(struct settings *settings, struct origin origin, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_remark(settings, false, origin, format, args);
    va_end(args);
}

size_t settings_mistake_count(const struct settings *settings)
{
    return settings->mistake_count;
}

const struct remark *settings_remarks(const struct settings *settings)
{
    return settings->remarks;
}
