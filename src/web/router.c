#include "web/router.h"

#include "web/page.h"

#include <string.h>

enum { MAX_PAGE_BYTES = 16 << 20, MAX_HEADERS_BYTES = 768 };

#define NO_MEMORY RESPONSE_ERROR(STATUS_UNAVAILABLE, "out of memory")

static const struct route {
    const char *path;
    const char *method;
    enum topic topic;
} routes[] = {
    {"/api/v1/info", "GET", TOPIC_INFO},     {"/api/v1/tree", "GET", TOPIC_TREE},
    {"/api/v1/series", "GET", TOPIC_SERIES}, {"/api/v1/live", "GET", TOPIC_LIVE},
    {"/api/v1/query", "POST", TOPIC_QUERY},  {"/api/v1/status", "GET", TOPIC_STATUS},
};

void router_release(struct router *router)
{
    body_release(router->page);
    body_release(router->gzipped_page);
    buffer_release(&router->page_headers);
}

static bool only_reads(const struct request *request)
{
    return strcmp(request->method, "GET") == 0 || strcmp(request->method, "HEAD") == 0;
}

static struct response refuse_method(void)
{
    return (struct response){STATUS_METHOD_NOT_ALLOWED, "only GET and HEAD are allowed\n",
                             .headers = "Allow: GET, HEAD\r\n"};
}

/* NULL when out of memory. */
static struct body *page_body(struct router *self, bool is_gzipped)
{
    struct body **body = is_gzipped ? &self->gzipped_page : &self->page;

    if (*body || !(*body = body_new(MAX_PAGE_BYTES)))
        return *body;
    if (is_gzipped)
        gzip_add(self->gzip, &(*body)->bytes, page_html(), true);
    else
        buffer_add(&(*body)->bytes, page_html());
    if ((*body)->bytes.failed) {
        body_release(*body);
        *body = NULL;
    }
    return *body;
}

static struct response answer_page(struct router *self, const struct request *request)
{
    bool is_gzipped = self->gzip && request_accepts_gzip(request);
    struct buffer *headers = &self->page_headers;

    if (!only_reads(request))
        return refuse_method();
    if (page_html().size == 0)
        return (struct response){STATUS_NOT_FOUND, "this tacho was built without the page\n"};
    headers->limit = MAX_HEADERS_BYTES;
    buffer_truncate(headers, 0);
    buffer_add_format(headers,
                      "Content-Security-Policy: %.*s\r\n"
                      "Referrer-Policy: same-origin\r\n" /* its address has the token */
                      "Cross-Origin-Resource-Policy: same-origin\r\n"
                      "X-Frame-Options: DENY\r\n",
                      TEXT_ARGS(page_policy()));

    struct body *body = page_body(self, is_gzipped);
    if (!body || headers->failed)
        return NO_MEMORY;
    return (struct response){STATUS_OK, .body = body, .type = "text/html; charset=utf-8",
                             .is_gzipped = is_gzipped, .headers = buffer_string(headers)};
}

static struct response answer_api(struct router *self, const struct request *request)
{
    const struct route *route = NULL;

    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        if (text_is(request->path, routes[i].path))
            route = &routes[i];
    }
    if (!route)
        return RESPONSE_ERROR(STATUS_NOT_FOUND, "not found; /api/v1/ has info, tree, series, live, "
                                                "query and status");
    if (strcmp(request->method, route->method) != 0) {
        struct response refusal =
            RESPONSE_ERROR(STATUS_METHOD_NOT_ALLOWED, "query takes POST, and the others GET");

        refusal.headers = route->topic == TOPIC_QUERY ? "Allow: POST\r\n" : "Allow: GET\r\n";
        return refusal;
    }
    if (request->has_unread_body)
        return (struct response){STATUS_CONTINUE};

    struct dialog *dialog = dialog_new(request, (int)route->topic);
    if (!dialog)
        return NO_MEMORY;
    api_submit(self->api, dialog);
    return (struct response){.dialog = dialog};
}

static struct response answer_scrape(struct scrapes *scrapes, const struct request *request)
{
    bool is_metrics = text_is(request->path, "/metrics");

    if (!is_metrics && !text_is(request->path, "/healthz"))
        return (struct response){STATUS_NOT_FOUND, "not found; try /, /metrics or /healthz\n"};
    if (!only_reads(request))
        return refuse_method();
    return is_metrics ? scrapes_answer_metrics(scrapes, request) : scrapes_answer_health(scrapes);
}

struct response router_answer(void *context, const struct request *request)
{
    struct router *self = context;
    struct text path = request->path;
    bool is_page = text_is(path, "/");
    struct response response;

    if (self->scrapes && !is_page && !text_strip_prefix(&path, "/api/"))
        return answer_scrape(self->scrapes, request);
    if ((is_page && gate_redeems(self->gate, request, &response)) ||
        !gate_admits(self->gate, request, is_page, &response))
        return response;
    return is_page ? answer_page(self, request) : answer_api(self, request);
}
