#include "sinks/url.h"

#include "base/utf8.h"

#include <string.h>
#include <uv.h>

enum { SHOWN_BYTES = 80, MAX_OPTION_BYTES = 4096 };

static bool is_made_of(struct text text, const char *punctuation)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!utf8_is_ascii_alphanumeric((uint8_t)text.data[i]) &&
            !strchr(punctuation, text.data[i]))
            return false;
    }
    return text.size > 0;
}

/* With a zone or without: fe80::1%eth0. */
static bool is_ipv6(struct text host)
{
    char string[URL_MAX_HOST + 1] = "";
    struct in6_addr address;

    if (host.size > URL_MAX_HOST || !is_made_of(host, ":.%-_"))
        return false;
    memcpy(string, host.data, host.size);
    return uv_inet_pton(AF_INET6, string, &address) == 0;
}

/* Returns what should have been there, or NULL when all is well. */
static const char *parse_address(struct text address, struct url *url)
{
    uint64_t port;

    if (text_strip_prefix(&address, "[")) {
        url->host = text_head(address, text_find(address, ']'));
        address = text_skip(address, url->host.size);
        if (!text_strip_prefix(&address, "]") || !is_ipv6(url->host))
            return "an IPv6 address in the brackets, as in [::1]:8125";
    } else {
        if (text_find(address, ':') != text_find_last(address, ':'))
            return "HOST:PORT, with an IPv6 address in brackets, as in [::1]:8125";
        url->host = text_head(address, text_find(address, ':'));
        address = text_skip(address, url->host.size);
        if (url->host.size > URL_MAX_HOST || !is_made_of(url->host, ".-_"))
            return "a host name or an address after ://";
    }
    if (address.size == 0)
        return NULL;
    if (!text_strip_prefix(&address, ":") || !text_to_u64(address, &port) || port == 0 ||
        port > UINT16_MAX)
        return "a port from 1 to 65535 after the host";
    url->port = (uint16_t)port;
    return NULL;
}

/* A password that is not encoded can end up in any part, so none of such a URL is shown. Nor
 * is what may be a connection string. */
static bool wrong_url(struct text whole, const char *expected, struct error *err)
{
    struct text shown = text_head(whole, text_find(whole, '?'));

    shown = text_head(shown, text_find(shown, '#'));
    if (shown.size == 0 || text_find(shown, '=') < shown.size || text_find(whole, '@') < whole.size)
        return error_set(err, "expected %s", expected);
    return error_set(err, "expected %s, found '%.*s'", expected,
                     TEXT_ARGS(text_head(shown, SHOWN_BYTES)));
}

/* Returns what lies between the scheme and the query. */
static struct text split(struct text text, struct url *url)
{
    struct text rest = text_head(text, text_find(text, '?'));
    struct text scheme = text_head(rest, text_find(rest, ':'));
    size_t plus = text_find_last(scheme, '+');
    struct text carrier = plus < scheme.size ? text_skip(scheme, plus + 1) : scheme;

    *url = (struct url){.scheme = scheme, .options = text_skip(text, rest.size + 1)};
    url->is_secure = text_alike(carrier, TEXT_OF("https"));
    url->is_http = url->is_secure || text_alike(carrier, TEXT_OF("http"));
    if (url->is_http) {
        struct text sent = text_head(text, text_find(text, '#'));

        rest = text_head(rest, sent.size);
        url->query = text_skip(sent, rest.size + 1);
        url->options = text_skip(text, sent.size + 1);
    }
    return text_skip(rest, scheme.size);
}

bool url_parse(struct text text, struct url *url, struct error *err)
{
    struct text rest = split(text, url);
    bool has_address = rest.size > 0;
    if (!is_made_of(url->scheme, "+-.") || (has_address && !text_strip_prefix(&rest, "://")))
        return wrong_url(text, "a URL such as statsd://127.0.0.1:8125", err);
    if (!has_address)
        return true;

    size_t user_size = text_find_last(rest, '@');
    url->has_user = user_size < rest.size;
    if (url->has_user) {
        url->user = text_head(rest, user_size);
        rest = text_skip(rest, user_size + 1);
    }
    url->path = text_skip(rest, text_find(rest, '/'));
    /* Or else a part of a password could be taken for the host. */
    bool has_late_at = text_find(url->query, '@') < url->query.size ||
                       text_find(url->options, '@') < url->options.size;
    if (url->is_http &&
        (text_find(url->user, '/') < url->user.size || (has_late_at && url->path.size == 0)))
        return wrong_url(text, "%2F, %3F and %23 for / ? # in a password, and %40 for a later @",
                         err);

    const char *expected = parse_address(text_head(rest, rest.size - url->path.size), url);
    return !expected || wrong_url(text, expected, err);
}

void url_add_address(struct buffer *buffer, const struct url *url)
{
    bool needs_brackets = text_find(url->host, ':') < url->host.size;

    buffer_add_format(buffer, "%.*s://%s%.*s%s:%u", TEXT_ARGS(url->scheme),
                      needs_brackets ? "[" : "", TEXT_ARGS(url->host), needs_brackets ? "]" : "",
                      url->port);
}

static int hex_digit(char digit)
{
    struct text digits = TEXT_OF("0123456789abcdef");
    size_t value = text_find(digits, (char)utf8_lower((uint8_t)digit));

    return value < digits.size ? (int)value : -1;
}

bool url_add_decoded(struct buffer *buffer, struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];

        if (byte == '%') {
            int high = i + 2 < text.size ? hex_digit(text.data[++i]) : -1;
            int low = high >= 0 ? hex_digit(text.data[++i]) : -1;

            if (low < 0 || high + low == 0)
                return false;
            byte = (char)(high << 4 | low);
        }
        buffer_add_byte(buffer, byte);
    }
    return true;
}

static bool read_option(struct text option, struct settings *settings, struct setting *map,
                        struct origin origin)
{
    struct text key = text_head(option, text_find(option, '='));
    struct buffer decoded = {.limit = MAX_OPTION_BYTES};
    bool is_right = url_add_decoded(&decoded, key);
    size_t key_size = decoded.size;

    key = text_head(key, SHOWN_BYTES);
    /* It is not shown, since it may be a secret after a wrong sign, or the rest of one. */
    if (text_find(option, '=') == option.size || !is_made_of(key, "%-_"))
        is_right = settings_mistake(settings, origin,
                                    "url: expected its options as KEY=VALUE&…; & itself is %%26");
    else if (!is_right || !url_add_decoded(&decoded, text_skip(option, text_find(option, '=') + 1)))
        is_right = settings_mistake(settings, origin,
                                    "%.*s: expected two hex digits from 01 after each %% in a URL; "
                                    "%% itself is %%25",
                                    TEXT_ARGS(key));
    else if (decoded.failed)
        is_right = settings_mistake(settings, origin, "%.*s: expected at most %d bytes",
                                    TEXT_ARGS(key), MAX_OPTION_BYTES);
    else
        is_right = settings_add_text(settings, map, text_head(buffer_text(&decoded), key_size),
                                     text_skip(buffer_text(&decoded), key_size), origin) != NULL;
    buffer_release(&decoded);
    return is_right;
}

bool url_read_options(const struct url *url, struct settings *settings, struct setting *map,
                      struct origin origin)
{
    bool is_right = true;

    for (struct text rest = url->options, option; text_next_part(&rest, '&', &option);)
        is_right &= option.size == 0 || read_option(option, settings, map, origin);
    return is_right;
}

uint16_t url_http_port(const struct url *url)
{
    return url->port != 0 ? url->port : url->is_secure ? 443 : 80;
}

void url_add_target(struct buffer *buffer, const struct url *url)
{
    buffer_add_format(buffer, "%s%.*s%s%.*s", url->path.size == 0 ? "/" : "", TEXT_ARGS(url->path),
                      url->query.size > 0 ? "?" : "", TEXT_ARGS(url->query));
}

bool url_is_encoded(struct text text)
{
    for (size_t i = 0; i < text.size; i++) {
        if ((uint8_t)text.data[i] <= ' ' || (uint8_t)text.data[i] > '~')
            return false;
    }
    return true;
}
