#include "config/xml_file.h"

#include <expat.h>

struct reader {
    struct settings *settings;
    const char *name;
    struct text content;
    XML_Parser parser;
    struct setting *open[XML_FILE_MAX_DEPTH + 1]; /* the document, then its unclosed elements */
    size_t depth;
    bool has_stopped; /* expat may still call a handler or two */
};

static struct origin here(const struct reader *self)
{
    return (struct origin){self->name, (unsigned)XML_GetCurrentLineNumber(self->parser)};
}

static void stop(struct reader *self)
{
    self->has_stopped = true;
    XML_StopParser(self->parser, XML_FALSE);
}

/* Moves past the next byte that is one of the two, and returns it. */
static char skip_past(struct text *rest, char one, char other, unsigned *line)
{
    while (rest->size > 0) {
        char byte = rest->data[0];

        *rest = text_skip(*rest, 1);
        *line += byte == '\n';
        if (byte == one || byte == other)
            return byte;
    }
    return one;
}

/* expat knows only the line where the tag starts. It gives attributes in their order, so their
 * own lines are found by following the quotes. */
static void add_attributes(struct reader *self, struct setting *element, const char **attributes)
{
    struct text tag = text_skip(self->content, (size_t)XML_GetCurrentByteIndex(self->parser));
    struct origin origin = element->origin;

    for (; attributes[0]; attributes += 2) {
        char quote = skip_past(&tag, '"', '\'', &origin.line);

        settings_add_text(self->settings, element, text_from(attributes[0]),
                          text_trim(text_from(attributes[1])), origin);
        skip_past(&tag, quote, quote, &origin.line);
    }
}

static void XMLCALL on_start(void *context, const char *name, const char **attributes)
{
    struct reader *self = context;
    struct setting *element = NULL;

    if (self->depth == XML_FILE_MAX_DEPTH)
        settings_mistake(self->settings, here(self), "more than the limit of %d levels",
                         XML_FILE_MAX_DEPTH);
    else
        element = settings_add_group(self->settings, self->open[self->depth], text_from(name),
                                     SETTING_MAP, here(self));
    if (!element) {
        stop(self);
        return;
    }
    add_attributes(self, element, attributes);
    self->open[++self->depth] = element;
}

static void XMLCALL on_end(void *context, const char *name)
{
    struct reader *self = context;

    (void)name;
    if (!self->has_stopped)
        self->depth--;
}

static void XMLCALL on_text(void *context, const char *data, int size)
{
    struct reader *self = context;
    struct text text = {data, (size_t)size};
    const struct setting *last = self->open[self->depth]->last;
    /* Between two references, such as &#228; &#246;, a space is a piece of its own. */
    bool is_inner_space = text_is(text, " ") && last && text_is(TEXT_OF(XML_FILE_TEXT), last->key);

    if (text_trim(text).size > 0 || is_inner_space)
        settings_add_text(self->settings, self->open[self->depth], TEXT_OF(XML_FILE_TEXT), text,
                          here(self));
}

static void XMLCALL on_doctype(void *context, const char *name, const char *system_id,
                               const char *public_id, int has_subset)
{
    struct reader *self = context;

    (void)name, (void)system_id, (void)public_id, (void)has_subset;
    settings_mistake(self->settings, here(self), "this file cannot have a DOCTYPE; remove it");
    stop(self);
}

static void syntax_mistake(struct reader *self)
{
    enum XML_Error code = XML_GetErrorCode(self->parser);
    const struct setting *element = self->open[self->depth];
    const char *advice = code == XML_ERROR_INVALID_TOKEN || code == XML_ERROR_UNDEFINED_ENTITY
                             ? "; put values in straight quotes, write & as &amp; and < as &lt;, "
                               "and keep -- out of comments"
                             : "";

    if (self->depth > 0 && (code == XML_ERROR_TAG_MISMATCH || code == XML_ERROR_NO_ELEMENTS))
        settings_mistake(self->settings, here(self),
                         "not valid XML: <%.80s> on line %u is not closed", element->key,
                         element->origin.line);
    else
        settings_mistake(self->settings, here(self), "not valid XML: %s%s", XML_ErrorString(code),
                         advice);
}

const struct setting *xml_file_parse(struct settings *settings, const char *name,
                                     struct text content)
{
    struct setting document = {.kind = SETTING_MAP};
    struct reader self = {settings, name, content, XML_ParserCreate("UTF-8"), {&document}};

    if (!self.parser) {
        settings_mistake(settings, (struct origin){name}, "out of memory");
        return NULL;
    }
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    XML_SetStartDoctypeDeclHandler(self.parser, on_doctype);

    bool is_whole = XML_Parse(self.parser, content.data, (int)content.size, true) == XML_STATUS_OK;
    if (!is_whole && !self.has_stopped)
        syntax_mistake(&self);
    XML_ParserFree(self.parser);
    return is_whole ? document.first : NULL;
}
