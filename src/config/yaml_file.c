/* Builds the tree from libyaml's events rather than from its documents, so that every limit holds
 * before the work is done. */
#include "config/yaml_file.h"

#include "base/utf8.h"
#include "config/variables.h"
#include "config/yaml_slips.h"

#include <string.h>
#include <yaml.h>

struct anchor {
    const char *name;
    const struct setting *value;
};

struct reader {
    struct settings *settings;
    const char *name;
    struct text content;
    struct text unseen; /* the content from the character at unseen_index on */
    size_t unseen_index;
    yaml_parser_t parser;
    yaml_event_t event;
    struct buffer value;
    size_t value_count;
    struct anchor anchors[YAML_FILE_MAX_ANCHORS];
    size_t anchor_count;
};

/* Where the next value goes. */
struct slot {
    struct setting *parent;
    struct text key;
    struct origin origin;
    unsigned depth;
};

static struct origin origin_at(const struct reader *self, yaml_mark_t mark)
{
    return (struct origin){self->name, (unsigned)mark.line + 1};
}

static struct origin here(const struct reader *self)
{
    return origin_at(self, self->event.start_mark);
}

static bool syntax_mistake(struct reader *self)
{
    const yaml_parser_t *parser = &self->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    yaml_mark_t mark = parser->problem_mark;
    struct text rest = self->content;
    struct text line = {0};

    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && i < rest.size; i++)
            mark.line += rest.data[i] == '\n';
    } else if (parser->context &&
               (strstr(parser->context, "simple key") || strstr(problem, "end of stream"))) {
        mark = parser->context_mark; /* these are noticed only some lines later */
    }
    for (size_t i = 0; i <= mark.line && text_next_part(&rest, '\n', &line); i++)
        continue;

    const char *advice = yaml_slip_in_syntax(problem, line);
    return settings_mistake(self->settings, origin_at(self, mark), "not valid YAML: %s%s%s",
                            problem, advice ? "; " : "", advice ? advice : "");
}

static bool advance(struct reader *self)
{
    yaml_event_delete(&self->event);
    return yaml_parser_parse(&self->parser, &self->event) || syntax_mistake(self);
}

static bool is_within(struct reader *self, size_t count, size_t limit, const char *things)
{
    return count <= limit ||
           settings_mistake(self->settings, here(self), "more than the limit of %u %s",
                            (unsigned)limit, things);
}

static bool has_room(struct reader *self, unsigned depth)
{
    return is_within(self, depth, YAML_FILE_MAX_DEPTH, "levels") &&
           is_within(self, ++self->value_count, YAML_FILE_MAX_VALUES, "values");
}

static struct text scalar_text(const struct reader *self)
{
    return (struct text){(const char *)self->event.data.scalar.value,
                         self->event.data.scalar.length};
}

/* libyaml counts characters, not bytes. */
static struct text source_after_event(struct reader *self)
{
    for (; self->unseen_index < self->event.end_mark.index && self->unseen.size > 0;
         self->unseen_index++)
        utf8_next(&self->unseen);
    return self->unseen;
}

static bool is_null(const struct reader *self)
{
    return self->event.type == YAML_SCALAR_EVENT && self->event.data.scalar.plain_implicit &&
           (scalar_text(self).size == 0 || text_is(scalar_text(self), "~") ||
            text_alike(scalar_text(self), TEXT_OF("null")));
}

static const char *find_slip(struct reader *self)
{
    const char *tag = (const char *)self->event.data.scalar.tag;

    if (tag && tag[0] == '!')
        return "a value that starts with ! is a YAML tag, and tacho knows none; put it in "
               "'single quotes'";
    if (self->event.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE)
        return yaml_slip_in_double_quotes(scalar_text(self));
    if (self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE)
        return yaml_slip_in_plain(scalar_text(self), source_after_event(self));
    return NULL;
}

/* A value that is wrong stays out of the tree, where it would cause a second mistake. What is
 * returned stands for it under an anchor. */
static struct setting *leave_out(struct reader *self, struct slot slot)
{
    struct setting *value = settings_allocate(self->settings, sizeof *value);

    if (value)
        *value = (struct setting){SETTING_TEXT, "", "", slot.origin, .is_incomplete = true};
    slot.parent->is_incomplete = true;
    return value;
}

static struct setting *read_scalar(struct reader *self, struct slot slot)
{
    struct text key = slot.key.size > 0 ? slot.key : text_from(slot.parent->key);
    const char *slip = find_slip(self);
    struct error err;

    buffer_truncate(&self->value, 0);
    if (slip || (!is_null(self) && !variables_expand(scalar_text(self), &self->value, &err))) {
        settings_mistake(self->settings, here(self), "%.*s: %s", TEXT_ARGS(key),
                         slip ? slip : err.message);
        return leave_out(self, slot);
    }
    return settings_add_text(self->settings, slot.parent, slot.key, buffer_text(&self->value),
                             slot.origin);
}

/* NOLINTBEGIN(misc-no-recursion): has_room bounds the depth. */

static struct setting *copy(struct reader *self, const struct setting *value, struct slot slot)
{
    if (!has_room(self, slot.depth))
        return NULL;
    if (value->kind == SETTING_TEXT && value->is_incomplete)
        return leave_out(self, slot);
    if (value->kind == SETTING_TEXT)
        return settings_add_text(self->settings, slot.parent, slot.key, text_from(value->text),
                                 slot.origin);

    struct setting *group =
        settings_add_group(self->settings, slot.parent, slot.key, value->kind, slot.origin);
    if (group)
        group->is_incomplete = value->is_incomplete;
    for (const struct setting *part = value->first; part && group; part = part->next) {
        if (!copy(self, part,
                  (struct slot){group, text_from(part->key), part->origin, slot.depth + 1}))
            return NULL;
    }
    return group;
}

static struct setting *read_alias(struct reader *self, struct slot slot)
{
    const char *name = (const char *)self->event.data.alias.anchor;

    for (size_t i = self->anchor_count; i-- > 0;) {
        if (strcmp(self->anchors[i].name, name) == 0)
            return copy(self, self->anchors[i].value, slot);
    }
    /* The name is not shown, since it may be a password that starts with a star. */
    settings_mistake(self->settings, here(self),
                     "a value that starts with * refers to no anchor that ends above it; if it is "
                     "meant as text, put it in 'single quotes'");
    return NULL;
}

/* Gives the map what it lacks from the value of a `<<` key: a map, or a list of them. */
static bool merge(struct reader *self, struct setting *map, const struct setting *from,
                  unsigned depth)
{
    if (from->kind == SETTING_TEXT)
        return settings_mistake(self->settings, from->origin,
                                "<<: expected keys to merge, as in '<<: *name'");
    map->is_incomplete |= from->is_incomplete;
    for (const struct setting *part = from->first; part; part = part->next) {
        struct slot slot = {map, text_from(part->key), part->origin, depth};

        if (from->kind == SETTING_LIST ? !merge(self, map, part, depth)
                                       : !setting_find(map, part->key) && !copy(self, part, slot))
            return false;
    }

    size_t count = 0;
    for (const struct setting *entry = map->first; entry; entry = entry->next)
        count++;
    return is_within(self, count, YAML_FILE_MAX_KEYS, "keys in one place");
}

static bool read_value(struct reader *self, struct slot slot);

static const char *read_key(struct reader *self)
{
    const char *slip =
        self->event.type == YAML_SCALAR_EVENT
            ? yaml_slip_in_key(scalar_text(self))
            : "expected a key; put a value that starts with { or [ in 'single quotes'";

    if (!slip)
        return settings_keep(self->settings, scalar_text(self));
    settings_mistake(self->settings, here(self), "%s", slip);
    return NULL;
}

static bool read_entries(struct reader *self, struct setting *map, unsigned depth)
{
    struct setting merges = {.kind = SETTING_LIST, .key = "<<"};

    for (size_t count = 1; advance(self); count++) {
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return merge(self, map, &merges, depth);

        struct origin origin = here(self);
        const char *key = read_key(self);
        if (!key || !is_within(self, count, YAML_FILE_MAX_KEYS, "keys in one place") ||
            !advance(self))
            return false;

        struct setting *parent = strcmp(key, merges.key) == 0 ? &merges : map;
        if (!read_value(self, (struct slot){parent, text_from(key), origin, depth}))
            return false;
    }
    return false;
}

static bool read_items(struct reader *self, struct setting *list, unsigned depth)
{
    while (advance(self)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_value(self, (struct slot){list, {0}, here(self), depth}))
            return false;
    }
    return false;
}

static struct setting *read_group(struct reader *self, struct slot slot)
{
    bool is_map = self->event.type == YAML_MAPPING_START_EVENT;
    struct setting *group = settings_add_group(self->settings, slot.parent, slot.key,
                                               is_map ? SETTING_MAP : SETTING_LIST, slot.origin);

    return group && (is_map ? read_entries : read_items)(self, group, slot.depth + 1) ? group
                                                                                      : NULL;
}

static const char *keep_anchor(struct reader *self)
{
    const yaml_event_t *event = &self->event;
    const yaml_char_t *name = event->type == YAML_SCALAR_EVENT ? event->data.scalar.anchor
                              : event->type == YAML_MAPPING_START_EVENT
                                  ? event->data.mapping_start.anchor
                                  : event->data.sequence_start.anchor;

    return name ? settings_keep(self->settings, text_from((const char *)name)) : NULL;
}

/* Reads the value that the current event starts, and stops on its last event. */
static bool read_value(struct reader *self, struct slot slot)
{
    if (self->event.type == YAML_ALIAS_EVENT)
        return read_alias(self, slot) != NULL;
    if (!has_room(self, slot.depth))
        return false;

    const char *anchor = keep_anchor(self);
    const struct setting *value =
        self->event.type == YAML_SCALAR_EVENT ? read_scalar(self, slot) : read_group(self, slot);
    if (!value || !anchor)
        return value != NULL;
    /* An anchor counts only from its end, so nothing can contain itself. */
    if (!is_within(self, self->anchor_count + 1, YAML_FILE_MAX_ANCHORS, "anchors"))
        return false;
    self->anchors[self->anchor_count++] = (struct anchor){anchor, value};
    return true;
}

/* NOLINTEND(misc-no-recursion) */

static bool refuse_document(struct reader *self)
{
    bool is_text = self->event.type == YAML_SCALAR_EVENT;
    const char *slip = is_text ? find_slip(self) : NULL;

    return settings_mistake(self->settings, here(self),
                            "expected YAML keys such as 'collect:', a PerfTap config, or counter "
                            "paths; found %s%s%s",
                            is_text ? "other text" : "a list", slip ? "; " : "", slip ? slip : "");
}

/* Empty documents do not count, so a stray --- does no harm. */
static bool read_stream(struct reader *self)
{
    bool has_document = false;

    while (advance(self)) {
        yaml_event_type_t type = self->event.type;

        if (type == YAML_STREAM_END_EVENT)
            return true;
        if (type == YAML_STREAM_START_EVENT || type == YAML_DOCUMENT_START_EVENT ||
            type == YAML_DOCUMENT_END_EVENT || is_null(self))
            continue;
        if (has_document)
            return settings_mistake(self->settings, here(self),
                                    "a config is one YAML document; remove the --- above this");
        if (type != YAML_MAPPING_START_EVENT)
            return refuse_document(self);
        if (!read_entries(self, settings_root(self->settings), 1))
            return false;
        has_document = true;
    }
    return false;
}

/* Before it gives an event, libyaml compares each directive with all others, and copies a prefix
 * for each use. It also ends a line at three characters outside ASCII. */
static bool has_few_directives(const struct reader *self)
{
    struct text rest = self->content, line;
    size_t total = 0;

    for (unsigned number = 1; text_next_part(&rest, '\n', &line); number++) {
        for (size_t at = 0; at < line.size; at++) {
            struct text tail = text_skip(line, at);

            if ((at == 0 || (unsigned char)line.data[at - 1] > 0x7F) &&
                text_strip_prefix(&tail, "%TAG"))
                total += line.size - at;
            if (total > YAML_FILE_MAX_TAG_BYTES)
                return settings_mistake(self->settings, (struct origin){self->name, number},
                                        "more than the limit of %d KB of %%TAG directives",
                                        YAML_FILE_MAX_TAG_BYTES >> 10);
        }
    }
    return true;
}

bool yaml_file_load(struct settings *settings, const char *name, struct text content)
{
    struct reader self = {settings, name, content, .unseen = content,
                          .value = {.limit = YAML_FILE_MAX_VALUE_BYTES}};

    if (content.size == 0)
        return true;
    if (!has_few_directives(&self))
        return false;
    if (!yaml_parser_initialize(&self.parser))
        return settings_mistake(settings, (struct origin){name}, "out of memory");
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)content.data, content.size);

    bool is_whole = read_stream(&self);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    buffer_release(&self.value);
    return is_whole;
}
