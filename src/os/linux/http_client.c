/* libcurl and what it brings along weigh more than all of tacho, so it is never linked. */
#include "os/http_client.h"

#include "os/linux/library.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { LONGEST_WAIT_MS = 1000, MAX_HEADER_BYTES = 64 << 10 };

#define CURL_FUNCTIONS(X)  \
    X(global_init)         \
    X(easy_init)           \
    X(easy_setopt)         \
    X(easy_getinfo)        \
    X(easy_strerror)       \
    X(easy_cleanup)        \
    X(multi_init)          \
    X(multi_add_handle)    \
    X(multi_perform)       \
    X(multi_wait)          \
    X(multi_info_read)     \
    X(multi_remove_handle) \
    X(multi_cleanup)       \
    X(slist_append)        \
    X(slist_free_all)

struct curl {
#define DECLARE(name) __typeof__(curl_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    CURL_FUNCTIONS(DECLARE)
#undef DECLARE
};

struct http_client {
    struct http_client_options options;
    int cancel_event;
    struct curl curl;
    CURLM *multi; /* holds the connections; NULL until the library is ready */
    CURL *easy;

    /* Of the post under way. */
    struct http_reply *reply;
    size_t header_bytes;
    char cause[CURL_ERROR_SIZE];
};

struct http_client *http_client_new(const struct http_client_options *options)
{
    struct http_client *self = calloc(1, sizeof *self);

    if (!self || (self->cancel_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0) {
        free(self);
        return NULL;
    }
    self->options = *options;
    return self;
}

/* The library stays loaded: its TLS library has left handlers with the threads that used it. */
void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    if (client->easy)
        client->curl.easy_cleanup(client->easy);
    if (client->multi)
        client->curl.multi_cleanup(client->multi);
    close(client->cancel_event);
    free(client);
}

void http_client_cancel(struct http_client *client)
{
    eventfd_write(client->cancel_event, 1);
}

#define FUNCTION(name) {"curl_" #name, offsetof(struct curl, name)},

static const struct library_function functions[] = {CURL_FUNCTIONS(FUNCTION){0}};

static bool load(struct curl *curl, struct error *err)
{
    /* Before 7.84, two threads must not start the library at once. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    uv_lib_t handle;

    if (!library_load(&handle, "libcurl.so.4", functions, curl, err))
        return error_wrap(err, "this output needs libcurl (Debian's libcurl4)");

    pthread_mutex_lock(&starting);
    CURLcode code = curl->global_init(CURL_GLOBAL_DEFAULT);
    pthread_mutex_unlock(&starting);
    return code == CURLE_OK ||
           error_set(err, "cannot start libcurl: %s", curl->easy_strerror(code));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static size_t on_body(char *data, size_t size, size_t count, void *context)
{
    struct buffer *body = context;
    struct text fitting = text_head((struct text){data, size * count}, body->limit - body->size);

    buffer_add(body, fitting);
    return body->failed ? 0 : fitting.size; /* less than was given ends the exchange */
}

static void keep_value(char *string, size_t size, struct text value)
{
    snprintf(string, size, "%.*s", TEXT_ARGS(text_head(value, value.size < size ? size : 0)));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is libcurl's */
static size_t on_header(char *data, size_t size, size_t count, void *context)
{
    struct http_client *self = context;
    struct http_reply *reply = self->reply;
    struct text value = {data, size * count};
    struct text name = {0};

    text_next_part(&value, ':', &name);
    if (text_alike(name, TEXT_OF("Retry-After")))
        keep_value(reply->retry_after, sizeof reply->retry_after, text_trim(value));
    else if (text_alike(name, TEXT_OF("Location")))
        keep_value(reply->location, sizeof reply->location, text_trim(value));
    self->header_bytes += size * count;
    return self->header_bytes <= MAX_HEADER_BYTES ? size * count : 0;
}

/* False if an option that decides whom we talk to did not take. */
static bool set_lasting_options(struct http_client *self)
{
    const struct http_client_options *options = &self->options;
    __typeof__(curl_easy_setopt) *set = self->curl.easy_setopt;
    CURL *easy = self->easy;

    set(easy, CURLOPT_ERRORBUFFER, self->cause);
    set(easy, CURLOPT_WRITEFUNCTION, on_body);
    set(easy, CURLOPT_HEADERFUNCTION, on_header);
    set(easy, CURLOPT_HEADERDATA, self);
    set(easy, CURLOPT_NOSIGNAL, 1L);
    set(easy, CURLOPT_TCP_KEEPALIVE, 1L);
    set(easy, CURLOPT_TIMEOUT_MS, (long)options->timeout_ms);
    /* With one post at a time, HTTP/2 would bring nothing but its memory. */
    set(easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    set(easy, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
#if LIBCURL_VERSION_NUM >= 0x075700
    set(easy, CURLOPT_QUICK_EXIT, 1L); /* or else giving up waits for the name server */
#endif
    if (options->ca_file)
        set(easy, CURLOPT_CAPATH, NULL);
    if (options->proxy.url)
        set(easy, CURLOPT_NOPROXY, "");
    return (!options->ca_file || set(easy, CURLOPT_CAINFO, options->ca_file) == CURLE_OK) &&
           set(easy, CURLOPT_PROXY, options->proxy.url) == CURLE_OK &&
           set(easy, CURLOPT_PROXYUSERNAME, options->proxy.user) == CURLE_OK &&
           set(easy, CURLOPT_PROXYPASSWORD, options->proxy.password) == CURLE_OK;
}

static bool prepare(struct http_client *self, struct error *err)
{
    if (!self->easy && !load(&self->curl, err))
        return false;
    if (!self->easy)
        self->easy = self->curl.easy_init();
    if (self->easy && !set_lasting_options(self))
        return error_set(err, "this machine's libcurl does not take the CA file or the proxy");
    self->multi = self->easy ? self->curl.multi_init() : NULL;
    return self->multi || error_no_memory(err);
}

/* NULL when out of memory. */
static struct curl_slist *list_headers(const struct curl *curl, const char *headers)
{
    struct buffer string = {.limit = MAX_HEADER_BYTES};
    /* Or else a large body waits for a "100 Continue" that few receivers send. */
    struct curl_slist *list = curl->slist_append(NULL, "Expect:");

    for (struct text rest = text_from(headers), line; list && text_next_part(&rest, '\n', &line);) {
        buffer_truncate(&string, 0);
        buffer_add(&string, text_trim(line));
        if (string.failed || !curl->slist_append(list, buffer_string(&string))) {
            curl->slist_free_all(list);
            list = NULL;
        }
    }
    buffer_release(&string);
    return list;
}

/* As curl_easy_perform, but for listening to the event too. */
static CURLcode perform(struct http_client *self)
{
    const struct curl *curl = &self->curl;
    struct curl_waitfd cancel = {self->cancel_event, CURL_WAIT_POLLIN};
    CURLMcode code = curl->multi_add_handle(self->multi, self->easy);
    int count = 1;

    while (code == CURLM_OK && count > 0) {
        code = curl->multi_wait(self->multi, &cancel, 1, LONGEST_WAIT_MS, NULL);
        if (cancel.revents != 0)
            break;
        if (code == CURLM_OK)
            code = curl->multi_perform(self->multi, &count);
    }

    const CURLMsg *end = curl->multi_info_read(self->multi, &count);
    CURLcode result = end                ? end->data.result
                      : code == CURLM_OK ? CURLE_ABORTED_BY_CALLBACK
                                         : CURLE_OUT_OF_MEMORY;
    curl->multi_remove_handle(self->multi, self->easy);
    return result;
}

static bool explain(struct http_client *self, CURLcode code, struct error *err)
{
    long system_code = 0;

    self->curl.easy_getinfo(self->easy, CURLINFO_OS_ERRNO, &system_code);
    if (code == CURLE_COULDNT_CONNECT && system_code != 0)
        return error_errno(err, (int)system_code, "%s", self->cause);
    self->reply->is_garbage = code == CURLE_UNSUPPORTED_PROTOCOL ||
                              code == CURLE_WEIRD_SERVER_REPLY || code == CURLE_WRITE_ERROR;
    if (self->reply->is_garbage)
        return error_set(err, "the reply is not HTTP (%s)", self->cause);
    return error_set(err, "%s", self->cause[0] ? self->cause : self->curl.easy_strerror(code));
}

bool http_client_post(struct http_client *client, const struct http_request *request,
                      struct http_reply *reply, struct error *err)
{
    const struct curl *curl = &client->curl;
    long status = 0;

    buffer_truncate(&reply->body, 0);
    *reply = (struct http_reply){.body = reply->body};
    if (!client->multi && !prepare(client, err))
        return false;

    struct curl_slist *headers = list_headers(curl, request->headers);
    if (!headers || curl->easy_setopt(client->easy, CURLOPT_URL, request->url) != CURLE_OK) {
        curl->slist_free_all(headers);
        return error_no_memory(err);
    }
    curl->easy_setopt(client->easy, CURLOPT_HTTPHEADER, headers);
    curl->easy_setopt(client->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
    curl->easy_setopt(client->easy, CURLOPT_POSTFIELDS,
                      request->body.data ? (const char *)request->body.data : "");
    curl->easy_setopt(client->easy, CURLOPT_WRITEDATA, &reply->body);
    client->reply = reply;
    client->header_bytes = 0;
    client->cause[0] = '\0';

    CURLcode code = perform(client);
    curl->slist_free_all(headers);
    /* A post that was cancelled before it began still has the status of the last one. */
    if (code != CURLE_ABORTED_BY_CALLBACK)
        curl->easy_getinfo(client->easy, CURLINFO_RESPONSE_CODE, &status);
    reply->status = (unsigned)status;
    reply->is_cut = code != CURLE_OK;
    return status >= 200 || explain(client, code, err);
}
