#include "sinks/http/http_options.h"

#include "base/utf8.h"
#include "config/variables.h"
#include "os/file.h"

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    MIN_TIMEOUT_MS = 100,
    MAX_TIMEOUT_MS = 600000,
    DEFAULT_QUEUE_SIZE = 1 << 20, /* what libcurl, TLS and the system's CAs leave of 16 MiB */
    MIN_QUEUE_SIZE = 4 << 10,
    MAX_QUEUE_SIZE = 1 << 30,
};

struct given {
    const struct setting *headers;
    const struct setting *header_files;
    /* Only checked to be text here, and with no limit: a mistake would show the value. */
    const char *text;
    uint64_t timeout_ms;
    uint64_t queue_size;
};

static const struct option_def shared_options[] = {
    {"username", OPTION_NAME, offsetof(struct given, text)},
    {"password", OPTION_NAME, offsetof(struct given, text)},
    {"password_file", OPTION_NAME, offsetof(struct given, text)},
    {"token", OPTION_NAME, offsetof(struct given, text)},
    {"token_file", OPTION_NAME, offsetof(struct given, text)},
    {"headers", OPTION_LIST, offsetof(struct given, headers)},
    {"header_files", OPTION_LIST, offsetof(struct given, header_files)},
    {"ca_file", OPTION_NAME, offsetof(struct given, text)},
    {"proxy", OPTION_NAME, offsetof(struct given, text)},
    {"timeout", OPTION_DURATION, offsetof(struct given, timeout_ms), MIN_TIMEOUT_MS,
     MAX_TIMEOUT_MS},
    {"queue_size", OPTION_SIZE, offsetof(struct given, queue_size), MIN_QUEUE_SIZE, MAX_QUEUE_SIZE},
    {NULL},
};

/* Those that frame a request, and ours. */
static const char reserved_headers[] = "Connection:\nContent-Encoding:\nContent-Length:\nExpect:\n"
                                       "Proxy-Authorization:\nTransfer-Encoding:\nUser-Agent:\n";

static const char *keep_and_release(struct settings *settings, struct buffer *buffer)
{
    const char *kept = settings_keep(settings, buffer_text(buffer));

    buffer_release(buffer);
    return kept;
}

/* An option's text, with each ${NAME} replaced if it came from a flag: a config's are replaced
 * already. NULL after a mistake. */
static const char *option_text(struct settings *settings, struct origin origin, struct text text)
{
    struct buffer expanded = {.limit = ENDPOINT_MAX_SECRET};
    struct error err;

    if (!origin_is_flag(origin))
        return settings_keep(settings, text);
    if (variables_expand(text, &expanded, &err))
        return keep_and_release(settings, &expanded);
    settings_mistake(settings, origin, "%s", err.message);
    buffer_release(&expanded);
    return NULL;
}

/* The setting's text is the secret, or else the name of its file. */
static bool read_secret(struct settings *settings, const struct setting *setting, bool is_file,
                        struct secret *secret)
{
    if (is_file) {
        secret->file = settings_path(settings, setting);
        if (secret->file && !file_exists(secret->file))
            settings_warning(settings, setting->origin, "%s: there is no file %s yet", setting->key,
                             secret->file);
        return secret->file != NULL;
    }
    secret->text = option_text(settings, setting->origin, text_trim(text_from(setting->text)));
    return secret->text && (endpoint_value_is_valid(text_from(secret->text)) ||
                            settings_mistake(settings, setting->origin,
                                             "%s: expected one line of text, of at most %d bytes",
                                             setting->key, ENDPOINT_MAX_SECRET));
}

bool http_option_secret(struct settings *settings, const struct setting *map, const char *key,
                        struct secret *secret)
{
    char file_key[64];

    snprintf(file_key, sizeof file_key, "%s_file", key);
    const struct setting *text = setting_find(map, key);
    const struct setting *file = setting_find(map, file_key);

    if (text && file)
        return settings_mistake(settings, file->origin, "%s: %s is given too; keep one", file_key,
                                key);
    return (!text && !file) || read_secret(settings, file ? file : text, file != NULL, secret);
}

static bool is_header_name(struct text name)
{
    for (size_t i = 0; i < name.size; i++) {
        if (!utf8_is_ascii_alphanumeric((uint8_t)name.data[i]) && !strchr("-_.", name.data[i]))
            return false;
    }
    return name.size > 0;
}

static bool lines_have_header(const char *lines, struct text name)
{
    for (struct text rest = text_from(lines), line; text_next_part(&rest, '\n', &line);) {
        if (text_alike(text_head(line, text_find(line, ':')), name))
            return true;
    }
    return false;
}

static bool has_header(const struct endpoint *endpoint, struct text name)
{
    for (size_t i = 0; i < endpoint->header_count; i++) {
        if (text_alike(text_from(endpoint->headers[i].name), name))
            return true;
    }
    return false;
}

/* What files hold, and tacho's own headers, are known only when a request is made. */
static size_t header_bytes(const struct endpoint *endpoint)
{
    size_t size = 0;

    for (size_t i = 0; i < endpoint->header_count; i++)
        size += text_from(endpoint->headers[i].name).size +
                text_from(endpoint->headers[i].value.text).size;
    return size;
}

struct header_reader {
    struct settings *settings;
    const char *fixed_headers;
    struct endpoint *endpoint;
    bool is_of_files;
};

static bool read_header(const struct header_reader *reader, const struct setting *header)
{
    struct settings *settings = reader->settings;
    struct endpoint *endpoint = reader->endpoint;
    struct text name = text_from(header->key);

    if (!is_header_name(name) || header->kind != SETTING_TEXT)
        return settings_mistake(settings, header->origin,
                                "headers: expected {NAME: VALUE, …} or NAME=VALUE,…, with names of "
                                "letters, digits and - _ .");
    if (lines_have_header(reader->fixed_headers, name) || lines_have_header(reserved_headers, name))
        return settings_mistake(settings, header->origin, "headers: %s is set by tacho",
                                header->key);
    if (has_header(endpoint, name))
        return settings_mistake(settings, header->origin, "headers: %s is given twice; keep one",
                                header->key);
    if (endpoint->header_count == ENDPOINT_MAX_HEADERS)
        return settings_mistake(settings, header->origin, "headers: more than the limit of %d",
                                ENDPOINT_MAX_HEADERS);

    struct endpoint_header *added = &endpoint->headers[endpoint->header_count++];
    added->name = header->key;
    return read_secret(settings, header, reader->is_of_files, &added->value) &&
           (header_bytes(endpoint) <= ENDPOINT_MAX_HEADER_BYTES ||
            settings_mistake(settings, header->origin,
                             "headers: more than the limit of %d KB in all",
                             ENDPOINT_MAX_HEADER_BYTES >> 10));
}

/* NAME=VALUE,…, which is how a URL can give them. */
static bool read_header_text(const struct header_reader *reader, const struct setting *item)
{
    for (struct text rest = text_from(item->text), pair; text_next_part(&rest, ',', &pair);) {
        size_t equals = text_find(pair, '=');
        struct text name = text_trim(text_head(pair, equals + 1 < pair.size ? equals : 0));
        const struct setting header = {SETTING_TEXT, settings_keep(reader->settings, name),
                                       settings_keep(reader->settings, text_skip(pair, equals + 1)),
                                       item->origin};

        if (!header.key || !header.text || !read_header(reader, &header))
            return false;
    }
    return true;
}

static bool read_headers(const struct header_reader *reader, const struct setting *first)
{
    bool is_right = true;

    for (const struct setting *item = first; item; item = item->next) {
        is_right &= read_header_text(reader, item);
        for (const struct setting *header = item->first; header; header = header->next)
            is_right &= read_header(reader, header);
    }
    return is_right;
}

static const char *read_login_part(struct settings *settings, struct origin origin,
                                   struct text encoded)
{
    struct buffer decoded = {.limit = ENDPOINT_MAX_SECRET};
    const char *part = NULL;

    if (url_add_decoded(&decoded, encoded) && !decoded.failed)
        part = option_text(settings, origin, buffer_text(&decoded));
    else
        settings_mistake(settings, origin,
                         "in a URL's user and password, expected two hex digits after each %%, and "
                         "at most %d bytes; %% itself is %%25",
                         ENDPOINT_MAX_SECRET);
    buffer_release(&decoded);
    return part;
}

/* Leaves the password alone if the URL has only a user. */
static bool read_login(struct settings *settings, struct origin origin, const struct url *url,
                       const char **user, const char **password)
{
    size_t colon = text_find(url->user, ':');

    *user = read_login_part(settings, origin, text_head(url->user, colon));
    if (colon == url->user.size)
        return *user != NULL;
    *password = read_login_part(settings, origin, text_skip(url->user, colon + 1));
    return *user && *password;
}

static const char *keep_origin(struct settings *settings, struct url url)
{
    struct buffer origin = {.limit = HTTP_MAX_URL};

    url.scheme = text_from(url.is_secure ? "https" : "http");
    url.port = url_http_port(&url);
    url_add_address(&origin, &url);
    return keep_and_release(settings, &origin);
}

static bool read_proxy(struct settings *settings, const struct setting *setting,
                       struct http_proxy *proxy)
{
    const char *text = option_text(settings, setting->origin, text_from(setting->text));
    struct url url;
    struct error ignored;

    if (!text || text_alike(text_from(text), TEXT_OF("none"))) {
        proxy->url = "";
        return text != NULL;
    }
    if (!url_parse(text_from(text), &url, &ignored) || !text_alike(url.scheme, TEXT_OF("http")) ||
        url.host.size == 0 || url.path.size > 1)
        return settings_mistake(settings, setting->origin,
                                "proxy: expected http://[USER:PASSWORD@]HOST[:PORT], or none");
    proxy->url = keep_origin(settings, url);
    /* Its variables are replaced already. */
    struct origin origin =
        origin_is_flag(setting->origin) ? (struct origin){"proxy"} : setting->origin;
    return !url.has_user || read_login(settings, origin, &url, &proxy->user, &proxy->password);
}

static bool read_client(struct settings *settings, const struct setting *map,
                        struct http_client_options *client)
{
    const struct setting *ca_file = setting_find(map, "ca_file");
    const struct setting *proxy = setting_find(map, "proxy");
    bool is_right = !proxy || read_proxy(settings, proxy, &client->proxy);

    client->ca_file = ca_file ? settings_path(settings, ca_file) : NULL;
    if (client->ca_file && !file_exists(client->ca_file))
        return settings_mistake(settings, ca_file->origin, "ca_file: there is no file %s",
                                client->ca_file);
    return is_right;
}

bool http_options_read(struct settings *settings, const struct destination *destination,
                       struct option_group own, const char *fixed_headers,
                       struct http_options *options)
{
    const struct setting *map = destination->options;
    struct endpoint *endpoint = &options->endpoint;
    struct given given = {.timeout_ms = DEFAULT_TIMEOUT_MS, .queue_size = DEFAULT_QUEUE_SIZE};
    const struct option_group groups[] = {{shared_options, &given}, own};
    struct header_reader reader = {settings, fixed_headers, endpoint};
    struct secret user = {0};

    if (!options_read(settings, map, groups, own.options ? 2 : 1))
        return false;
    options->queue_size = given.queue_size;
    endpoint->client.timeout_ms = given.timeout_ms;

    bool is_right = read_client(settings, map, &endpoint->client);
    is_right &= http_option_secret(settings, map, "username", &user);
    is_right &= http_option_secret(settings, map, "password", &endpoint->password);
    is_right &= http_option_secret(settings, map, "token", &endpoint->token);
    endpoint->user = user.text;
    is_right &= read_headers(&reader, given.headers);
    reader.is_of_files = true;
    return read_headers(&reader, given.header_files) && is_right;
}

/* Returns what is wrong, or NULL. */
static const char *check_endpoint(const struct endpoint *endpoint, const struct url *url)
{
    const struct secret *password = &endpoint->password;
    int logins = url->has_user + (endpoint->user != NULL) +
                 (endpoint->token.text || endpoint->token.file) +
                 has_header(endpoint, TEXT_OF("Authorization"));
    bool has_password = password->text || password->file;

    if (logins > 1 || (has_password && text_find(url->user, ':') < url->user.size))
        return "give only one of a user in the URL, username, token and an Authorization header";
    if (has_password && !endpoint->user && !url->has_user)
        return "a password needs a username";
    if (endpoint->client.ca_file && !url->is_secure)
        return "ca_file needs a URL with https";
    if (strlen(endpoint->target) > HTTP_MAX_URL || !url_is_encoded(text_from(endpoint->target)))
        return "url: expected a path and a query of at most 4096 bytes, with spaces and all that "
               "is not ASCII percent-encoded";
    return NULL;
}

bool http_options_aim(struct settings *settings, struct origin origin, const struct url *url,
                      struct http_options *options)
{
    struct endpoint *endpoint = &options->endpoint;
    struct buffer target = {.limit = SETTINGS_MAX_BYTES};

    url_add_target(&target, url);
    endpoint->origin = keep_origin(settings, *url);
    endpoint->target = option_text(settings, origin, buffer_text(&target));
    buffer_release(&target);
    if (!endpoint->origin || !endpoint->target)
        return false;

    const char *fault = check_endpoint(endpoint, url);
    if (fault)
        return settings_mistake(settings, origin, "%s", fault);
    return !url->has_user ||
           read_login(settings, origin, url, &endpoint->user, &endpoint->password.text);
}
