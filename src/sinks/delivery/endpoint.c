#include "sinks/delivery/endpoint.h"

#include "base/base64.h"
#include "base/encoding.h"
#include "base/quantity.h"
#include "os/file.h"
#include "sinks/delivery/secrets.h"
#include "sinks/url.h"

#include <stdlib.h>

enum { MAX_STRINGS = 11 + 3 * ENDPOINT_MAX_HEADERS };

static size_t list_strings(struct endpoint *self, const char **strings[MAX_STRINGS])
{
    struct http_proxy *proxy = &self->client.proxy;
    const char **fixed[] = {
        &self->origin,        &self->target,     &self->user,       &self->password.text,
        &self->password.file, &self->token.text, &self->token.file, &self->client.ca_file,
        &proxy->url,          &proxy->user,      &proxy->password,
    };
    size_t count = COUNT_OF(fixed);

    memcpy(strings, fixed, sizeof fixed);
    for (size_t i = 0; i < self->header_count; i++) {
        strings[count++] = &self->headers[i].name;
        strings[count++] = &self->headers[i].value.text;
        strings[count++] = &self->headers[i].value.file;
    }
    return count;
}

struct endpoint *endpoint_copy(const struct endpoint *endpoint)
{
    struct endpoint moved = *endpoint;
    const char **strings[MAX_STRINGS];
    size_t count = list_strings(&moved, strings);
    size_t size = sizeof moved;

    for (size_t i = 0; i < count; i++)
        size += text_from(*strings[i]).size + 1;

    struct endpoint *copy = malloc(size);
    if (!copy)
        return NULL;

    char *room = (char *)(copy + 1);
    for (size_t i = 0; i < count; i++) {
        size = text_from(*strings[i]).size + 1;
        if (*strings[i])
            *strings[i] = memcpy(room, *strings[i], size);
        room += size;
    }
    *copy = moved;
    return copy;
}

bool endpoint_value_is_valid(struct text value)
{
    for (size_t i = 0; i < value.size; i++) {
        if (((uint8_t)value.data[i] < ' ' && value.data[i] != '\t') || value.data[i] == '\x7F')
            return false;
    }
    return text_trim(value).size > 0 && value.size <= ENDPOINT_MAX_SECRET;
}

bool secret_read(struct secret secret, struct buffer *value, struct error *err)
{
    struct buffer bytes = {.limit = ENDPOINT_MAX_SECRET};
    struct buffer content = {.limit = ENDPOINT_MAX_SECRET};

    if (!secret.file) {
        buffer_add_string(value, secret.text);
        return true;
    }
    /* PowerShell saves as UTF-16, and Notepad may put a byte order mark in front. */
    bool is_read = file_read(secret.file, &bytes, err) &&
                   ((encoding_add_file(&content, buffer_text(&bytes), err) &&
                     endpoint_value_is_valid(text_trim(buffer_text(&content)))) ||
                    error_set(err, "%s: expected a secret on one line", secret.file));
    buffer_add(value, text_trim(buffer_text(&content)));
    buffer_release(&bytes);
    buffer_release(&content);
    return is_read;
}

/* Adds what follows "Basic ", and keeps it secret with both its parts. */
static bool add_login(struct buffer *encoded, const char *user, struct secret password,
                      struct buffer *secrets, struct error *err)
{
    struct buffer login = {.limit = 2 * ENDPOINT_MAX_SECRET + 1};
    size_t start = encoded->size;

    buffer_add_format(&login, "%s:", user);
    bool is_read = secret_read(password, &login, err);
    base64_add(encoded, buffer_text(&login));
    secrets_add(secrets, text_from(user));
    secrets_add(secrets, text_skip(buffer_text(&login), strlen(user) + 1));
    secrets_add(secrets, text_skip(buffer_text(encoded), start));
    buffer_release(&login);
    return is_read;
}

static bool add_header(struct buffer *headers, struct endpoint_header header, const char *prefix,
                       struct buffer *secrets, struct error *err)
{
    buffer_add_format(headers, "%s: %s", header.name, prefix);
    size_t start = headers->size;
    bool is_read = secret_read(header.value, headers, err);

    /* Word by word, since a receiver may quote "Bearer x" as "x". */
    for (struct text rest = text_skip(buffer_text(headers), start), word;
         text_next_word(&rest, &word);)
        secrets_add(secrets, word);
    buffer_add_string(headers, "\r\n");
    return is_read;
}

/* A receiver's 404 quotes the path. Only a long part of it can be a token. */
static void hide_path(struct text target, struct buffer *secrets)
{
    enum { SHORTEST_TOKEN = 16 };
    struct text path = text_head(target, text_find(target, '?'));

    for (struct text part; text_next_part(&path, '/', &part);) {
        if (part.size >= SHORTEST_TOKEN)
            secrets_add(secrets, part);
    }
}

static void hide_query(struct text target, struct buffer *secrets)
{
    struct text rest = text_skip(target, text_find(target, '?') + 1);

    for (struct text part; text_next_part(&rest, '&', &part);) {
        size_t equals = text_find(part, '=');
        struct text value = equals < part.size ? text_skip(part, equals + 1) : part;

        secrets_add(secrets, value);
        url_add_decoded(secrets, value);
        secrets_add(secrets, TEXT_OF(""));
    }
}

/* libcurl quotes a proxy's URL when it cannot parse it. */
static void hide_proxies(const struct http_proxy *proxy, struct buffer *secrets)
{
    static const char *const variables[] = {"http_proxy", "https_proxy", "HTTPS_PROXY", "all_proxy",
                                            "ALL_PROXY"};
    struct buffer encoded = {.limit = 4 * ENDPOINT_MAX_SECRET};
    struct error never;

    if (proxy->user)
        add_login(&encoded, proxy->user, (struct secret){proxy->password}, secrets, &never);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        struct text url = text_from(getenv(variables[i])); /* NOLINT(concurrency-mt-unsafe) */
        struct text login = text_head(url, text_find_last(url, '@'));

        if (login.size == url.size)
            continue;
        if (!text_strip_prefix(&login, "http://"))
            text_strip_prefix(&login, "https://");
        buffer_truncate(&encoded, 0);
        url_add_decoded(&encoded, login);
        base64_add(secrets, buffer_text(&encoded));
        secrets_add(secrets, TEXT_OF(""));
        for (struct text part; text_next_part(&login, ':', &part);)
            secrets_add(secrets, part);
    }
    buffer_release(&encoded);
}

bool endpoint_add_headers(const struct endpoint *endpoint, struct buffer *headers,
                          struct buffer *secrets, struct error *err)
{
    const struct endpoint_header bearer = {"Authorization", endpoint->token};

    hide_path(text_from(endpoint->target), secrets);
    hide_query(text_from(endpoint->target), secrets);
    hide_proxies(&endpoint->client.proxy, secrets);
    if (endpoint->user) {
        buffer_add_string(headers, "Authorization: Basic ");
        if (!add_login(headers, endpoint->user, endpoint->password, secrets, err))
            return false;
        buffer_add_string(headers, "\r\n");
    }
    if ((bearer.value.text || bearer.value.file) &&
        !add_header(headers, bearer, "Bearer ", secrets, err))
        return false;
    for (size_t i = 0; i < endpoint->header_count; i++) {
        if (!add_header(headers, endpoint->headers[i], "", secrets, err))
            return false;
    }
    return (!headers->failed && !secrets->failed) ||
           error_set(err, "the headers are larger than the limit of %s",
                     quantity_size(headers->limit).string);
}
