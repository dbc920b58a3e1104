#include "web/request.h"

#include <limits.h>

enum { FULL_WEIGHT = 1000 };

static int on_target(http_parser *parser, const char *data, size_t size)
{
    struct request *request = parser->data;

    buffer_add(&request->texts, (struct text){data, size});
    return 0;
}

/* A name or a value may come in pieces. */
static int on_piece(struct request *request, bool is_name, struct text piece)
{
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

static int on_head_end(http_parser *parser)
{
    enum { SKIP_BODY = 1 };
    struct request *request = parser->data;
    bool has_body = (parser->flags & F_CHUNKED) ||
                    (parser->content_length != 0 && parser->content_length != ULLONG_MAX);

    request->method = http_method_str((enum http_method)parser->method);
    request->wants_more = parser->http_major == 1 && parser->http_minor > 0 &&
                          http_should_keep_alive(parser) && !has_body;
    return SKIP_BODY;
}

static int on_end(http_parser *parser)
{
    struct request *request = parser->data;

    request->is_whole = true;
    http_parser_pause(parser, 1);
    return 0;
}

static const http_parser_settings callbacks = {
    .on_url = on_target,
    .on_header_field = on_name,
    .on_header_value = on_value,
    .on_headers_complete = on_head_end,
    .on_message_complete = on_end,
};

void request_begin(struct request *request)
{
    *request = (struct request){.texts = request->texts};
    request->texts.limit = REQUEST_MAX_BYTES;
    buffer_truncate(&request->texts, 0);
    http_parser_init(&request->parser, HTTP_REQUEST);
    request->parser.data = request;
}

void request_release(struct request *request)
{
    buffer_release(&request->texts);
}

/* Through a proxy, the target is a whole URL. */
static struct text path_of(struct text target)
{
    struct http_parser_url url = {0};

    if (http_parser_parse_url(target.data, target.size, false, &url) != 0)
        return target;
    return text_head(text_skip(target, url.field_data[UF_PATH].off), url.field_data[UF_PATH].len);
}

enum request_state request_read(struct request *request, struct text bytes)
{
    struct text allowed = text_head(bytes, REQUEST_MAX_BYTES - request->size);
    size_t used = http_parser_execute(&request->parser, &callbacks, allowed.data, allowed.size);
    struct text texts = buffer_text(&request->texts);

    request->size += used;
    if (request->texts.failed)
        return REQUEST_TOO_LARGE;
    if (request->is_whole) {
        request->path = path_of(text_head(texts, text_find(texts, '\0')));
        request->wants_more &= used == bytes.size;
        return REQUEST_WHOLE;
    }
    if (request->parser.http_errno != HPE_OK)
        return REQUEST_MALFORMED;
    return request->size == REQUEST_MAX_BYTES ? REQUEST_TOO_LARGE : REQUEST_PARTIAL;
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
    struct text rest = buffer_text(&request->texts);
    struct text name;
    struct text value;
    int best = -1;

    text_next_part(&rest, '\0', &value); /* the target */
    while (text_next_part(&rest, '\0', &name) && text_next_part(&rest, '\0', &value)) {
        int weight = text_alike(name, text_from(header)) ? weight_in_list(value, choice) : -1;

        if (weight > best)
            best = weight;
    }
    return best;
}
