/* WinHTTP's blocking calls can neither be cancelled nor share a deadline. So each step of a post
 * is started asynchronously, and then waited for. */
#include "os/http_client.h"

#include "os/windows/authorities.h"

#include <stdlib.h>
#include <winhttp.h>

enum { MAX_HOST = 256, CHUNK_BYTES = 8192, TLS_1_3 = 0x2000 };

#define WINHTTP_FUNCTIONS(X)    \
    X(WinHttpOpen)              \
    X(WinHttpSetOption)         \
    X(WinHttpQueryOption)       \
    X(WinHttpSetTimeouts)       \
    X(WinHttpCrackUrl)          \
    X(WinHttpConnect)           \
    X(WinHttpOpenRequest)       \
    X(WinHttpSetStatusCallback) \
    X(WinHttpSetCredentials)    \
    X(WinHttpSendRequest)       \
    X(WinHttpWriteData)         \
    X(WinHttpReceiveResponse)   \
    X(WinHttpQueryHeaders)      \
    X(WinHttpReadData)          \
    X(WinHttpCloseHandle)

struct http_client {
    struct http_client_options options;
    HANDLE cancelled;
    WINHTTP_FUNCTIONS(WIN32_DECLARE_FUNCTION)
    HINTERNET session; /* holds the connections; NULL until the library is ready */
    struct authorities *authorities;
    bool knows_server;     /* the last exchange had a certificate that they vouch for */
    volatile LONG holders; /* the caller, and each exchange */
};

/* One request. WinHTTP may use it after we have given up, so it has its own copy of everything,
 * and is freed by whichever of us lets go last. */
struct exchange {
    struct http_client *client;
    volatile LONG holders;
    HINTERNET connection;
    HINTERNET request;
    volatile LONG is_closed;
    HANDLE step_done;
    ULONGLONG deadline_ms;
    DWORD step_error;
    DWORD step_size;
    enum { TRUST_UNKNOWN, TRUST_GIVEN, TRUST_REFUSED } trust;
    struct error refusal;
    wchar_t host[MAX_HOST];
    char chunk[CHUNK_BYTES];
    DWORD body_size;
    char body[];
};

struct http_client *http_client_new(const struct http_client_options *options)
{
    struct http_client *self = calloc(1, sizeof *self);

    if (!self || !(self->cancelled = CreateEventW(NULL, TRUE, FALSE, NULL))) {
        free(self);
        return NULL;
    }
    self->options = *options;
    self->holders = 1;
    return self;
}

static void let_client_go(struct http_client *self)
{
    if (InterlockedDecrement(&self->holders) > 0)
        return;
    authorities_close(self->authorities);
    CloseHandle(self->cancelled);
    free(self);
}

/* The library stays loaded, since its threads may still be running. */
void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    if (client->session)
        client->WinHttpCloseHandle(client->session);
    let_client_go(client);
}

void http_client_cancel(struct http_client *client)
{
    SetEvent(client->cancelled);
}

static bool explain(DWORD code, struct error *err)
{
    static const struct {
        DWORD code;
        const char *cause;
    } causes[] = {
        {ERROR_WINHTTP_TIMEOUT, "timed out"},
        {ERROR_WINHTTP_NAME_NOT_RESOLVED, "the host's name is not known"},
        {ERROR_WINHTTP_CANNOT_CONNECT, "cannot connect"},
        {ERROR_WINHTTP_CONNECTION_ERROR, "the connection broke"},
        {ERROR_WINHTTP_OPERATION_CANCELLED, "cancelled"},
        {ERROR_WINHTTP_INVALID_SERVER_RESPONSE, "the reply is not HTTP"},
        {ERROR_WINHTTP_SECURE_FAILURE, "TLS failed, or the server's certificate is not trusted"},
        {ERROR_WINHTTP_SECURE_CHANNEL_ERROR,
         "TLS failed, or the server's certificate is not trusted"},
    };

    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i].code == code)
            return error_set(err, "%s (error %lu)", causes[i].cause, code);
    }
    return error_win32(err, code, "WinHTTP");
}

static bool set_number(const struct http_client *self, HINTERNET handle, DWORD option, DWORD value)
{
    return self->WinHttpSetOption(handle, option, &value, sizeof value);
}

static bool open_session(struct http_client *self, struct error *err)
{
    HMODULE library = win32_load_system_library("winhttp.dll", err);
    struct text proxy = text_from(self->options.proxy.url);
    DWORD access = proxy.size > 0            ? WINHTTP_ACCESS_TYPE_NAMED_PROXY
                   : self->options.proxy.url ? WINHTTP_ACCESS_TYPE_NO_PROXY
                                             : WINHTTP_ACCESS_TYPE_DEFAULT_PROXY;
    int timeout_ms = (int)self->options.timeout_ms;

    if (!library)
        return false;
#define FIND(name) &&win32_find_function(library, #name, &self->name)
    if (!(true WINHTTP_FUNCTIONS(FIND)))
        return error_win32(err, GetLastError(), "cannot use winhttp.dll");
#undef FIND

    wchar_t *name = text_strip_prefix(&proxy, "http://") ? win32_widen(proxy) : NULL;
    self->session = self->WinHttpOpen(NULL, access, name, NULL, WINHTTP_FLAG_ASYNC);
    DWORD code = GetLastError();
    free(name);
    if (!self->session)
        return explain(code, err);
    self->WinHttpSetTimeouts(self->session, timeout_ms, timeout_ms, timeout_ms, timeout_ms);
    if (!set_number(self, self->session, WINHTTP_OPTION_SECURE_PROTOCOLS,
                    WINHTTP_FLAG_SECURE_PROTOCOL_TLS1_2 | TLS_1_3))
        set_number(self, self->session, WINHTTP_OPTION_SECURE_PROTOCOLS,
                   WINHTTP_FLAG_SECURE_PROTOCOL_TLS1_2);
    return true;
}

static void let_exchange_go(struct exchange *exchange)
{
    if (InterlockedDecrement(&exchange->holders) > 0)
        return;
    if (exchange->step_done)
        CloseHandle(exchange->step_done);
    let_client_go(exchange->client);
    free(exchange);
}

static void close_request(struct exchange *exchange)
{
    if (exchange->request && !InterlockedExchange(&exchange->is_closed, true))
        exchange->client->WinHttpCloseHandle(exchange->request);
}

/* The handshake is over and the request is about to go, unless it is closed now. There is no
 * certificate yet when this is only the CONNECT to a proxy. */
static void check_server(struct exchange *exchange)
{
    const struct http_client *client = exchange->client;
    PCCERT_CONTEXT certificate = NULL;
    DWORD size = sizeof(PCCERT_CONTEXT);

    if (!client->authorities ||
        !client->WinHttpQueryOption(exchange->request, WINHTTP_OPTION_SERVER_CERT_CONTEXT,
                                    &certificate, &size))
        return;
    if (authorities_vouch(client->authorities, certificate, exchange->host, &exchange->refusal)) {
        exchange->trust = TRUST_GIVEN;
        return;
    }
    exchange->trust = TRUST_REFUSED;
    SetEvent(exchange->step_done);
    close_request(exchange);
}

static void CALLBACK on_status(HINTERNET handle, DWORD_PTR context, DWORD status, void *detail,
                               DWORD size)
{
    struct exchange *exchange = (struct exchange *)context; /* NOLINT(performance-no-int-to-ptr) */

    (void)handle;
    if (status == WINHTTP_CALLBACK_STATUS_HANDLE_CLOSING) {
        let_exchange_go(exchange);
    } else if (status == WINHTTP_CALLBACK_STATUS_SENDING_REQUEST) {
        check_server(exchange);
    } else if (status & WINHTTP_CALLBACK_FLAG_ALL_COMPLETIONS) {
        if (status == WINHTTP_CALLBACK_STATUS_REQUEST_ERROR)
            exchange->step_error = ((const WINHTTP_ASYNC_RESULT *)detail)->dwError;
        exchange->step_size = size;
        SetEvent(exchange->step_done);
    }
}

/* Takes the result of the call that started the step. */
static bool await(struct exchange *exchange, BOOL has_started, struct error *err)
{
    if (!has_started)
        return explain(GetLastError(), err);

    const HANDLE events[] = {exchange->client->cancelled, exchange->step_done};
    ULONGLONG now_ms = GetTickCount64();
    DWORD woken = now_ms >= exchange->deadline_ms
                      ? WAIT_TIMEOUT
                      : WaitForMultipleObjects(COUNT_OF(events), events, FALSE,
                                               (DWORD)(exchange->deadline_ms - now_ms));
    if (woken != WAIT_OBJECT_0 + 1)
        return explain(
            woken == WAIT_TIMEOUT ? ERROR_WINHTTP_TIMEOUT : ERROR_WINHTTP_OPERATION_CANCELLED, err);
    if (exchange->trust == TRUST_REFUSED)
        return error_set(err, "%s", exchange->refusal.message);
    return exchange->step_error == 0 || explain(exchange->step_error, err);
}

static bool log_in_to_proxy(const struct exchange *exchange)
{
    const struct http_client *client = exchange->client;
    wchar_t *user = win32_widen(text_from(client->options.proxy.user));
    wchar_t *password = win32_widen(text_from(client->options.proxy.password));
    bool is_set = user && password &&
                  client->WinHttpSetCredentials(exchange->request, WINHTTP_AUTH_TARGET_PROXY,
                                                WINHTTP_AUTH_SCHEME_BASIC, user, password, NULL);

    free(user);
    free(password);
    return is_set;
}

/* With no path, it is the bare question of meet_server. */
static bool open_request(struct exchange *exchange, const URL_COMPONENTS *url, const wchar_t *path)
{
    const struct http_client *client = exchange->client;
    HINTERNET connection = client->WinHttpConnect(client->session, exchange->host, url->nPort, 0);
    DWORD flags = WINHTTP_FLAG_ESCAPE_DISABLE | WINHTTP_FLAG_ESCAPE_DISABLE_QUERY |
                  (url->nScheme == INTERNET_SCHEME_HTTPS ? WINHTTP_FLAG_SECURE : 0);

    exchange->connection = connection;
    exchange->request = connection
                            ? client->WinHttpOpenRequest(connection, path ? L"POST" : L"HEAD", path,
                                                         NULL, NULL, NULL, flags)
                            : NULL;
    if (!exchange->request ||
        !client->WinHttpSetOption(exchange->request, WINHTTP_OPTION_CONTEXT_VALUE, &exchange,
                                  sizeof(DWORD_PTR)) ||
        client->WinHttpSetStatusCallback(exchange->request, on_status,
                                         WINHTTP_CALLBACK_FLAG_ALL_NOTIFICATIONS,
                                         0) == WINHTTP_INVALID_STATUS_CALLBACK)
        return false;
    InterlockedIncrement(&exchange->holders);
    return set_number(client, exchange->request, WINHTTP_OPTION_DISABLE_FEATURE,
                      WINHTTP_DISABLE_REDIRECTS | WINHTTP_DISABLE_COOKIES) &&
           set_number(client, exchange->request, WINHTTP_OPTION_AUTOLOGON_POLICY,
                      WINHTTP_AUTOLOGON_SECURITY_LEVEL_HIGH) &&
           (!client->authorities ||
            set_number(client, exchange->request, WINHTTP_OPTION_SECURITY_FLAGS,
                       SECURITY_FLAG_IGNORE_UNKNOWN_CA)) &&
           (!client->options.proxy.user || log_in_to_proxy(exchange));
}

static bool send_request(struct exchange *exchange, const wchar_t *headers, struct error *err)
{
    const struct http_client *client = exchange->client;
    HINTERNET request = exchange->request;

    if (!await(exchange,
               client->WinHttpSendRequest(request, headers, headers ? (DWORD)-1 : 0, NULL, 0,
                                          exchange->body_size, (DWORD_PTR)exchange),
               err))
        return false;
    if (client->authorities && exchange->trust != TRUST_GIVEN)
        return error_set(err, "the server showed no certificate");
    return (exchange->body_size == 0 ||
            await(exchange,
                  client->WinHttpWriteData(request, exchange->body, exchange->body_size, NULL),
                  err)) &&
           await(exchange, client->WinHttpReceiveResponse(request, NULL), err);
}

static void read_header(const struct exchange *exchange, DWORD which, char *string, size_t size)
{
    wchar_t wide[HTTP_MAX_URL];
    DWORD wide_size = sizeof wide;

    if (!exchange->client->WinHttpQueryHeaders(exchange->request, which, NULL, wide, &wide_size,
                                               NULL) ||
        !WideCharToMultiByte(CP_UTF8, 0, wide, -1, string, (int)size, NULL, NULL))
        string[0] = '\0';
}

static bool read_reply(struct exchange *exchange, struct http_reply *reply, struct error *err)
{
    const struct http_client *client = exchange->client;
    struct buffer *body = &reply->body;
    DWORD status = 0;
    DWORD size = sizeof status;

    if (!client->WinHttpQueryHeaders(exchange->request,
                                     WINHTTP_QUERY_STATUS_CODE | WINHTTP_QUERY_FLAG_NUMBER, NULL,
                                     &status, &size, NULL) ||
        status < 200)
        return explain(ERROR_WINHTTP_INVALID_SERVER_RESPONSE, err);
    reply->status = status;
    read_header(exchange, WINHTTP_QUERY_RETRY_AFTER, reply->retry_after, sizeof reply->retry_after);
    read_header(exchange, WINHTTP_QUERY_LOCATION, reply->location, sizeof reply->location);
    while (await(exchange,
                 client->WinHttpReadData(exchange->request, exchange->chunk, CHUNK_BYTES, NULL),
                 err)) {
        struct text chunk = {exchange->chunk, exchange->step_size};
        struct text fitting = text_head(chunk, body->limit - body->size);

        if (chunk.size == 0)
            return true;
        buffer_add(body, fitting);
        if (fitting.size < chunk.size || body->failed)
            break;
    }
    reply->is_cut = true;
    return true;
}

/* What one exchange is made of. */
struct errand {
    const wchar_t *url;
    const wchar_t *headers; /* NULL for the bare question of meet_server */
    struct bytes body;
    ULONGLONG deadline_ms;
};

static bool run_exchange(struct http_client *self, const struct errand *errand,
                         struct http_reply *reply, struct error *err)
{
    struct exchange *exchange = calloc(1, sizeof *exchange + errand->body.size);

    buffer_truncate(&reply->body, 0);
    *reply = (struct http_reply){.body = reply->body};
    if (!exchange)
        return error_no_memory(err);
    InterlockedIncrement(&self->holders);
    exchange->client = self;
    exchange->holders = 1;
    exchange->deadline_ms = errand->deadline_ms;
    exchange->step_done = CreateEventW(NULL, FALSE, FALSE, NULL);
    exchange->body_size = (DWORD)errand->body.size;
    if (errand->body.size > 0)
        memcpy(exchange->body, errand->body.data, errand->body.size);

    URL_COMPONENTS url = {.dwStructSize = sizeof url,
                          .lpszHostName = exchange->host,
                          .dwHostNameLength = MAX_HOST,
                          .dwUrlPathLength = (DWORD)-1};
    bool is_open = exchange->step_done && self->WinHttpCrackUrl(errand->url, 0, 0, &url) &&
                   open_request(exchange, &url, errand->headers ? url.lpszUrlPath : NULL);
    bool has_status =
        is_open ? send_request(exchange, errand->headers, err) && read_reply(exchange, reply, err)
                : explain(GetLastError(), err);

    reply->is_garbage = !has_status && errand->headers &&
                        (exchange->step_error == ERROR_WINHTTP_INVALID_SERVER_RESPONSE ||
                         exchange->step_error == ERROR_WINHTTP_HEADER_SIZE_OVERFLOW);
    self->knows_server = (has_status || !errand->headers) && exchange->trust == TRUST_GIVEN;
    close_request(exchange);
    if (exchange->connection)
        self->WinHttpCloseHandle(exchange->connection);
    let_exchange_go(exchange);
    return has_status;
}

/* Closing a request in check_server stops its headers on Windows, but not on Wine. So a server
 * that is not yet known first gets a question that gives nothing away: HEAD /. */
static bool meet_server(struct http_client *self, const struct errand *post,
                        struct http_reply *reply, struct error *err)
{
    if (self->authorities && !self->knows_server)
        run_exchange(self, &(struct errand){post->url, .deadline_ms = post->deadline_ms}, reply,
                     err);
    return !self->authorities || self->knows_server;
}

bool http_client_post(struct http_client *client, const struct http_request *request,
                      struct http_reply *reply, struct error *err)
{
    const char *ca_file = client->options.ca_file;

    if (WaitForSingleObject(client->cancelled, 0) == WAIT_OBJECT_0)
        return explain(ERROR_WINHTTP_OPERATION_CANCELLED, err);
    if (!client->session && !open_session(client, err))
        return false;
    if (ca_file && !client->authorities && !(client->authorities = authorities_open(ca_file, err)))
        return false;

    wchar_t *url = win32_widen(text_from(request->url));
    wchar_t *headers = win32_widen(text_from(request->headers));
    const struct errand post = {url, headers, request->body,
                                GetTickCount64() + client->options.timeout_ms};
    bool has_status = url && headers ? meet_server(client, &post, reply, err) &&
                                           run_exchange(client, &post, reply, err)
                                     : error_no_memory(err);

    free(url);
    free(headers);
    return has_status;
}
