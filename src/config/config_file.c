#include "config/config_file.h"

#include "config/counters_file.h"
#include "config/perftap.h"
#include "config/template.h"
#include "config/text_file.h"
#include "config/xml_file.h"
#include "config/yaml_file.h"

/* By the name of the root element. Without `load`, a kind is only known so as to be named. */
static const struct xml_kind {
    const char *root;
    const char *title;
    bool (*load)(struct settings *settings, const struct setting *root);
} xml_kinds[] = {
    {"configuration", "a .NET config", perftap_load},
    {"DataCollectorSet", "a Data Collector Set template", template_load},
    {"*", "XML", NULL},
};

static bool is_named(const char *name, const char *pattern)
{
    return text_matches(text_from(name), text_from(pattern));
}

static bool is_xml(const char *name, struct text content)
{
    content = text_trim(content);
    return content.size > 0
               ? content.data[0] == '<' && !text_is(text_head(content, 2), "<<") /* YAML's merge */
               : is_named(name, "*.config") || is_named(name, "*.xml");
}

static bool load_xml(struct settings *settings, const char *name, struct text content)
{
    const struct setting *root = xml_file_parse(settings, name, content);
    const struct xml_kind *kind = xml_kinds;

    if (!root)
        return false;
    while (!text_matches(text_from(root->key), text_from(kind->root)))
        kind++;
    if (kind->load)
        return kind->load(settings, root);
    return settings_mistake(settings, root->origin,
                            "this is %s with the root <%.80s>, not a config that tacho reads; it "
                            "takes YAML, PerfTap's <configuration>, a <DataCollectorSet> or a "
                            ".counters file",
                            kind->title, root->key);
}

static bool is_counters(const char *name, struct text content)
{
    struct counters_file file = {content};
    struct text first;

    return counters_file_next(&file, &first) ? text_strip_prefix(&first, "\\")
                                             : is_named(name, "*.counters");
}

static bool load_counters(struct settings *settings, const char *name, struct text content)
{
    struct counters_file file = {content};
    struct setting *list = settings_add_group(settings, settings_root(settings), TEXT_OF("collect"),
                                              SETTING_LIST, (struct origin){name, 1});

    for (struct text path; counters_file_next(&file, &path);) {
        if (!settings_add_text(settings, list, TEXT_OF(""), path, (struct origin){name, file.line}))
            return false;
    }
    return (list && list->first) ||
           settings_mistake(settings, (struct origin){name}, "it names no counters");
}

/* The first that fits is taken, and the last fits all. Where there is no content to go by
 * the name decides, lest a file that was emptied pass for YAML and select the default set. */
static const struct kind {
    bool (*fits)(const char *name, struct text content);
    bool (*load)(struct settings *settings, const char *name, struct text content);
} kinds[] = {
    {is_xml, load_xml},
    {is_counters, load_counters},
    {NULL, yaml_file_load},
};

bool config_file_load(struct settings *settings, const char *path)
{
    const char *name = settings_keep(settings, text_from(path));
    struct setting *root = settings_root(settings);
    const struct kind *kind = kinds;
    struct buffer content;
    struct error err;
    bool is_whole;

    if (!name)
        return false;
    if (text_file_read(path, &content, &err)) {
        while (kind->fits && !kind->fits(name, buffer_text(&content)))
            kind++;
        is_whole = kind->load(settings, name, buffer_text(&content));
    } else {
        is_whole = settings_mistake(settings, (struct origin){""}, "%s", err.message);
    }
    buffer_release(&content);

    /* Half a tree would be blamed for lacking what the other half holds. */
    if (!is_whole)
        root->first = root->last = NULL;
    return is_whole;
}
