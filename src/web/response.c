#include "web/response.h"

#include <http_parser.h>
#include <stdlib.h>

#define ALL_HEADERS "Cache-Control: no-store\r\nX-Content-Type-Options: nosniff\r\n"
/* No other site may embed the API's answers, and a browser runs nothing in them. */
#define DATA_HEADERS                                \
    "Cross-Origin-Resource-Policy: same-origin\r\n" \
    "Content-Security-Policy: default-src 'none'; frame-ancestors 'none'\r\n"

struct body *body_new(size_t max_bytes)
{
    struct body *body = malloc(sizeof *body);

    if (body)
        *body = (struct body){{.limit = max_bytes}, .holders = 1};
    return body;
}

struct body *body_hold(struct body *body)
{
    body->holders++;
    return body;
}

void body_release(struct body *body)
{
    if (!body || --body->holders > 0)
        return;
    buffer_release(&body->bytes);
    free(body);
}

struct text response_content(const struct response *response)
{
    return response->body ? buffer_text(&response->body->bytes) : text_from(response->message);
}

void response_add_head(struct buffer *head, const struct response *response, bool is_last)
{
    buffer_add_format(head, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\n",
                      (int)response->status, http_status_str((enum http_status)response->status),
                      response->type ? response->type : "text/plain; charset=utf-8",
                      response_content(response).size);
    buffer_add_string(head, ALL_HEADERS);
    if (text_is(text_from(response->type), RESPONSE_JSON))
        buffer_add_string(head, DATA_HEADERS);
    if (response->is_gzipped)
        buffer_add_string(head, "Content-Encoding: gzip\r\n");
    if (is_last)
        buffer_add_string(head, "Connection: close\r\n");
    buffer_add(head, text_from(response->headers));
    buffer_add_string(head, "\r\n");
}

void response_add_stream_head(struct buffer *head)
{
    buffer_add_string(
        head, "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n" ALL_HEADERS DATA_HEADERS
              "X-Accel-Buffering: no\r\n" /* or nginx would hold events back */
              "Connection: close\r\n\r\n");
}
