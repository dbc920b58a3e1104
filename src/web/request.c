#include "web/request.h"

#include "sinks/url.h"

#include <limits.h>

enum {
    FULL_WEIGHT = 1000,
    MAX_CHUNKED_BYTES = 8 * REQUEST_MAX_BODY_BYTES, /* of a whole request, with the chunks' sizes */
};

static int on_target(http_parser *parser, const char *data, size_t size)
{
    struct request *request = parser->data;

    buffer_add(&request->texts, (struct text){data, size});
    return 0;
}

/* A name or a value may come in pieces. */
static int on_piece(struct request *request, bool is_name, struct text piece)
{
    if (request->method)
        return 0; /* a trailer, which must not pass for a header */
    if (request->is_in_name != is_name)
        buffer_add_byte(&request->texts, '\0');
    request->is_in_name = is_name;
    buffer_add(&request->texts, piece);
    return 0;
}

static int on_name(http_parser *parser, const char *data, size_t size)
{
    return on_piece(parser->data, true, (struct text){data, size});
}

static int on_value(http_parser *parser, const char *data, size_t size)
{
    return on_piece(parser->data, false, (struct text){data, size});
}

static int on_end(http_parser *parser)
{
    struct request *request = parser->data;

    request->is_whole = true;
    request->wants_more = parser->http_major == 1 && parser->http_minor > 0 &&
                          http_should_keep_alive(parser) && !request->has_unread_body;
    http_parser_pause(parser, 1);
    return 0;
}

static int on_head_end(http_parser *parser)
{
    enum { SKIP_BODY = 1 };
    struct request *request = parser->data;

    request->method = http_method_str((enum http_method)parser->method);
    request->has_unread_body =
        (parser->flags & F_CHUNKED) ||
        (parser->content_length != 0 && parser->content_length != ULLONG_MAX);
    return request->has_unread_body ? on_end(parser) : SKIP_BODY;
}

static int on_body(http_parser *parser, const char *data, size_t size)
{
    struct request *request = parser->data;

    buffer_add(&request->body, (struct text){data, size});
    return 0;
}

static const http_parser_settings callbacks = {
    .on_url = on_target,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_headers_complete = on_head_end,
    .on_body = on_body,
    .on_message_complete = on_end,
};

void request_begin(struct request *request)
{
    buffer_release(&request->body);
    *request = (struct request){.body = {.limit = REQUEST_MAX_BODY_BYTES}, .texts = request->texts};
    request->texts.limit = REQUEST_MAX_BYTES;
    buffer_truncate(&request->texts, 0);
    http_parser_init(&request->parser, HTTP_REQUEST);
    request->parser.data = request;
}

void request_release(struct request *request)
{
    buffer_release(&request->texts);
    buffer_release(&request->body);
}

static struct text part_of(struct text target, const struct http_parser_url *url, int field)
{
    return text_head(text_skip(target, url->field_data[field].off), url->field_data[field].len);
}

/* Through a proxy, the target is a whole URL. */
static void split_target(struct request *request)
{
    struct text texts = buffer_text(&request->texts);
    struct text target = text_head(texts, text_find(texts, '\0'));
    struct http_parser_url url = {0};

    request->path = target;
    if (http_parser_parse_url(target.data, target.size, false, &url) != 0)
        return;
    request->path = part_of(target, &url, UF_PATH);
    request->query = part_of(target, &url, UF_QUERY);
}

enum request_state request_read(struct request *request, struct text bytes)
{
    bool is_in_body = request->method != NULL;
    size_t limit = is_in_body ? MAX_CHUNKED_BYTES : REQUEST_MAX_BYTES;
    struct text allowed = text_head(bytes, limit - request->size);
    size_t used = http_parser_execute(&request->parser, &callbacks, allowed.data, allowed.size);

    request->size += used;
    request->rest = text_skip(bytes, used);
    if (request->texts.failed || request->body.failed ||
        (!request->is_whole && request->size == limit))
        return is_in_body ? REQUEST_BODY_TOO_LARGE : REQUEST_TOO_LARGE;
    if (!request->is_whole)
        return request->parser.http_errno == HPE_OK ? REQUEST_PARTIAL : REQUEST_MALFORMED;
    split_target(request);
    request->wants_more &= request->rest.size == 0;
    return REQUEST_WHOLE;
}

enum request_state request_continue(struct request *request)
{
    if (!(request->parser.flags & F_CHUNKED) &&
        request->parser.content_length > REQUEST_MAX_BODY_BYTES)
        return REQUEST_BODY_TOO_LARGE;
    request->has_unread_body = request->is_whole = false;
    http_parser_pause(&request->parser, 0);
    /* The parser paused before the last byte of the head, so there is a rest. */
    return request_read(request, request->rest);
}

static struct text headers_of(const struct request *request)
{
    struct text texts = buffer_text(&request->texts);

    return text_skip(texts, text_find(texts, '\0') + 1);
}

static bool next_header(struct text *headers, const char *wanted, struct text *value)
{
    for (struct text name;
         text_next_part(headers, '\0', &name) && text_next_part(headers, '\0', value);) {
        if (text_alike(name, text_from(wanted)))
            return true;
    }
    return false;
}

struct text request_header(const struct request *request, const char *name)
{
    struct text headers = headers_of(request);
    struct text value;

    return next_header(&headers, name, &value) ? text_trim(value) : (struct text){0};
}

bool request_next_parameter(struct text *query, const char *name, struct buffer *value)
{
    for (struct text pair, key; text_next_part(query, '&', &pair);) {
        if (!text_next_part(&pair, '=', &key) || !text_is(key, name))
            continue;
        for (size_t plus = 0; pair.size > 0; pair = text_skip(pair, plus + 1)) {
            plus = text_find(pair, '+');
            if (!url_add_decoded(value, text_head(pair, plus)))
                value->failed = true;
            if (plus < pair.size)
                buffer_add_byte(value, ' ');
        }
        return true;
    }
    return false;
}

/* Of parameters such as `version=1.0.0;q=0.75`. */
static int weight_of(struct text parameters)
{
    for (struct text q; text_next_part(&parameters, ';', &q);) {
        int weight = 0;

        q = text_trim(q);
        if (!text_strip_prefix(&q, "q=0") && !text_strip_prefix(&q, "Q=0"))
            continue;
        text_strip_prefix(&q, ".");
        for (size_t i = 0; i < 3; i++) {
            bool is_digit = i < q.size && q.data[i] >= '0' && q.data[i] <= '9';

            weight = weight * 10 + (is_digit ? q.data[i] - '0' : 0);
        }
        return weight;
    }
    return FULL_WEIGHT;
}

static int weight_in_list(struct text list, const char *choice)
{
    int best = -1;

    for (struct text item, name; text_next_part(&list, ',', &item);) {
        if (text_next_part(&item, ';', &name) && text_alike(text_trim(name), text_from(choice)) &&
            weight_of(item) > best)
            best = weight_of(item);
    }
    return best;
}

int request_weight(const struct request *request, const char *header, const char *choice)
{
    struct text headers = headers_of(request);
    int best = -1;

    for (struct text value; next_header(&headers, header, &value);) {
        int weight = weight_in_list(value, choice);

        if (weight > best)
            best = weight;
    }
    return best;
}

bool request_accepts_gzip(const struct request *request)
{
    return request_weight(request, "Accept-Encoding", "gzip") > 0;
}
