#include "setup/registration.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TABLE_VERSION = 1, MAX_NAME_LETTERS = 40, MAX_KEY_SIZE = 64 };

#define OBJECT_HELP "Counters that an application publishes with libtacho."

static void add_bytes(struct page *page, const char *bytes, size_t size)
{
    if (!page->failed && page->capacity - page->size <= size) {
        size_t capacity = 2 * (page->size + size + 1);
        char *data = realloc(page->data, capacity);

        page->failed = !data;
        if (data)
            *page = (struct page){data, page->size, capacity};
    }
    if (page->failed)
        return;
    memcpy(page->data + page->size, bytes, size);
    page->size += size;
    page->data[page->size] = '\0';
}

static void add_string(struct page *page, const char *string)
{
    add_bytes(page, string, strlen(string));
}

void tacho_registration_name(const char *object, char name[REGISTRATION_NAME_SIZE])
{
    char letters[MAX_NAME_LETTERS];
    int count = 0;
    uint32_t hash = 2166136261u; /* FNV-1a */

    for (; *object; object++) {
        char byte = *object;

        if (byte >= 'A' && byte <= 'Z')
            byte = (char)(byte - 'A' + 'a');
        hash = (hash ^ (unsigned char)byte) * 16777619u;
        if (count < MAX_NAME_LETTERS &&
            ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9')))
            letters[count++] = byte;
    }
    snprintf(name, REGISTRATION_NAME_SIZE, "tacho-%.*s-%08lx", count, count ? letters : "",
             (unsigned long)hash);
}

void tacho_registration_add_table(struct page *page, const struct declaration *declaration)
{
    add_bytes(page, &(char){TABLE_VERSION}, 1);
    add_bytes(page, declaration->object, strlen(declaration->object) + 1);
    for (size_t i = 0; i < declaration->count; i++) {
        const struct tacho_counter *counter = &declaration->counters[i];
        const char *help = counter->help ? counter->help : "";

        add_bytes(page, &(char){(char)counter->kind}, 1);
        add_bytes(page, counter->name, strlen(counter->name) + 1);
        add_bytes(page, help, strlen(help) + 1);
    }
}

/* NULL if the text does not end before the table does. */
static const char *take_text(const char **at, const char *end)
{
    const char *text = *at;
    const char *nul = memchr(text, '\0', (size_t)(end - text));

    if (!nul)
        return NULL;
    *at = nul + 1;
    return text;
}

bool tacho_registration_parse(const char *table, size_t size, struct declaration *declaration,
                              struct tacho_counter counters[SEGMENT_MAX_COUNTERS])
{
    struct reason ignored;

    if (size == 0 || table[0] != TABLE_VERSION)
        return false;

    const char *at = table + 1, *end = table + size;
    *declaration = (struct declaration){take_text(&at, end), "any", counters, 0};
    if (!declaration->object)
        return false;
    while (at < end && declaration->count < SEGMENT_MAX_COUNTERS) {
        struct tacho_counter *counter = &counters[declaration->count++];

        counter->kind = (enum tacho_kind)(unsigned char)*at++;
        if (!(counter->name = take_text(&at, end)) || !(counter->help = take_text(&at, end)))
            return false;
    }
    return at == end && tacho_declaration_check(declaration, &ignored);
}

/* The object is text 0 and the shown counters follow. Each text has its offset as its symbol. */

void tacho_registration_add_symbols(struct page *page, const struct declaration *declaration)
{
    char line[MAX_KEY_SIZE];
    unsigned count = 1;

    for (size_t i = 0; i < declaration->count; i++) {
        for (const char *const *suffix = tacho_kind_suffixes(declaration->counters[i].kind);
             *suffix; suffix++)
            count++;
    }
    for (unsigned offset = 0; offset < 2 * count; offset += 2) {
        snprintf(line, sizeof line, "#define TEXT%04u %u\r\n", offset, offset);
        add_string(page, line);
    }
}

/* Windows takes a pair of quotes off a value, so one that starts with a quote gets a pair. */
static void add_entry(struct page *page, unsigned offset, const char *language, const char *what,
                      const char *text, const char *suffix)
{
    char key[MAX_KEY_SIZE];
    char first = text[strspn(text, " ")];
    const char *quote = first == '"' || first == '\'' ? "\"" : "";

    snprintf(key, sizeof key, "TEXT%04u_%.3s_%s=%s", offset, language, what, quote);
    add_string(page, key);
    add_string(page, text);
    add_string(page, suffix);
    add_string(page, quote);
    add_string(page, "\r\n");
}

static void add_texts(struct page *page, const struct declaration *declaration,
                      const char *language)
{
    unsigned offset = 0;

    add_entry(page, offset, language, "NAME", declaration->object, "");
    add_entry(page, offset, language, "HELP", OBJECT_HELP, "");
    for (size_t i = 0; i < declaration->count; i++) {
        const struct tacho_counter *counter = &declaration->counters[i];
        bool has_help = counter->help && counter->help[strspn(counter->help, " ")];

        for (const char *const *suffix = tacho_kind_suffixes(counter->kind); *suffix; suffix++) {
            offset += 2;
            add_entry(page, offset, language, "NAME", counter->name, *suffix);
            add_entry(page, offset, language, "HELP", has_help ? counter->help : counter->name, "");
        }
    }
}

void tacho_registration_add_ini(struct page *page, const struct declaration *declaration,
                                const struct languages *languages)
{
    char name[REGISTRATION_NAME_SIZE];
    char line[4 * REGISTRATION_NAME_SIZE];

    tacho_registration_name(declaration->object, name);
    snprintf(line, sizeof line, "[info]\r\ndrivername=%s\r\nsymbolfile=%s.h\r\n", name, name);
    add_string(page, line);
    /* With this section Windows runs the DLL only for queries that include the object. */
    add_string(page, "\r\n[objects]\r\n");
    add_entry(page, 0, languages->ids[0], "NAME", declaration->object, "");
    add_string(page, "\r\n[languages]\r\n");
    for (size_t i = 0; i < languages->count; i++) {
        snprintf(line, sizeof line, "%.3s=%.3s\r\n", languages->ids[i], languages->ids[i]);
        add_string(page, line);
    }
    add_string(page, "\r\n[text]\r\n");
    for (size_t i = 0; i < languages->count; i++)
        add_texts(page, declaration, languages->ids[i]);
}
