#include "sinks/appinsights/connection_string.h"

#include "sinks/url.h"

static struct text find_value(struct text text, const char *key)
{
    for (struct text value, name; text_next_part(&text, ';', &value);) {
        if (text_next_part(&value, '=', &name) && text_alike(text_trim(name), text_from(key)))
            return text_trim(value);
    }
    return (struct text){0};
}

static void add_endpoint(struct buffer *url, struct text text)
{
    struct text endpoint = find_value(text, "IngestionEndpoint");
    struct text suffix = find_value(text, "EndpointSuffix");
    struct text location = find_value(text, "Location");

    text_strip_suffix(&endpoint, "/");
    text_strip_suffix(&suffix, "/");
    text_strip_prefix(&suffix, ".");
    if (endpoint.size > 0)
        buffer_add(url, endpoint);
    else if (suffix.size > 0)
        buffer_add_format(url, "https://%.*s%sdc.%.*s", TEXT_ARGS(location),
                          location.size > 0 ? "." : "", TEXT_ARGS(suffix));
    else
        buffer_add_string(url, "https://dc.services.visualstudio.com");
}

bool connection_string_parse(struct text text, struct text *key, struct buffer *url,
                             struct error *err)
{
    if (text.size > CONNECTION_STRING_MAX_SIZE)
        return error_set(err, "expected at most %d bytes", CONNECTION_STRING_MAX_SIZE);
    *key = find_value(text, "InstrumentationKey");
    if (key->size == 0 || key->size > CONNECTION_STRING_MAX_KEY || !url_is_encoded(*key))
        return error_set(err, "expected InstrumentationKey=KEY;IngestionEndpoint=URL, as the "
                              "resource's overview in the Azure portal shows it");
    add_endpoint(url, text);
    buffer_add_string(url, "/v2/track");
    return !url->failed || error_no_memory(err);
}
