#include "sinks/delivery/spool_key.h"

#include "base/hash.h"
#include "sinks/url.h"

/* Options and headers that change neither what is sent nor whose it is. */
static const char *const passed_over[] = {
    "*password*", "*token*", "*secret*", "*key*",      "*authorization",     "cookie",
    "proxy",      "ca_file", "timeout",  "queue_size", "connection_string*",
};

static uint64_t hash_option(struct text key, struct text value)
{
    for (size_t i = 0; i < COUNT_OF(passed_over); i++) {
        if (text_matches(key, text_from(passed_over[i])))
            return 0;
    }
    return hash_pair(hash_text_lower(key), hash_text(value));
}

/* KEY=VALUE, with the separator between them. */
static uint64_t hash_list(struct text list, char separator,
                          uint64_t (*hash)(struct text key, struct text value))
{
    uint64_t sum = 0;

    for (struct text pair; text_next_part(&list, separator, &pair);) {
        size_t key_size = text_find(pair, '=');

        sum += hash(text_trim(text_head(pair, key_size)), text_skip(pair, key_size + 1));
    }
    return sum;
}

static uint64_t hash_text_option(struct text key, struct text value)
{
    return text_is(key, "headers") ? hash_list(value, ',', hash_option) : hash_option(key, value);
}

/* The name covers the address. */
static uint64_t hash_url(struct text text)
{
    struct url url;
    struct error never;

    url_parse(text_trim(text), &url, &never);
    return hash_list(url.query, '&', hash_option) + hash_list(url.options, '&', hash_text_option);
}

/* A sum, so that the order of the options does not count. */
static uint64_t hash_options(const struct setting *entry, const struct setting *setting)
{
    uint64_t sum = 0;

    if (setting->kind == SETTING_TEXT)
        return setting == entry || setting == setting_find(entry, "url")
                   ? hash_url(text_from(setting->text))
                   : hash_text_option(text_from(setting->key), text_from(setting->text));
    for (const struct setting *child = setting->first; child; child = child->next)
        sum += hash_options(entry, child);
    return sum;
}

static uint64_t hash_name(const struct sink_plan *plan)
{
    uint64_t hash = hash_text(text_from(plan->name));

    return plan->account.size > 0 ? hash_pair(hash, hash_text(plan->account)) : hash;
}

uint64_t spool_key(const struct sink_plan *plans, size_t count, size_t index)
{
    const struct sink_plan *plan = &plans[index];
    uint64_t key = hash_name(plan);
    uint64_t options = hash_options(plan->entry, plan->entry);
    size_t namesakes = 0, earlier_twins = 0;

    for (size_t i = 0; i < count; i++) {
        if (i == index || hash_name(&plans[i]) != key)
            continue;
        namesakes++;
        earlier_twins += i < index && hash_options(plans[i].entry, plans[i].entry) == options;
    }
    return namesakes == 0 ? key : hash_pair(hash_pair(key, options), earlier_twins);
}
