/* One blocking POST at a time, by libcurl on Linux and by WinHTTP on Windows. Either is loaded by
 * the first post. Connections are kept between posts, certificates and their names are always
 * checked, and no redirect is followed. */
#pragma once
#include "base/buffer.h"
#include "base/bytes.h"
#include "base/error.h"

enum { HTTP_MAX_URL = 4096 };

struct http_proxy {
    const char *url;  /* http://HOST:PORT; NULL for the system's choice, and empty for none */
    const char *user; /* NULL if it wants no login */
    const char *password;
};

/* The strings are borrowed for the client's life. */
struct http_client_options {
    const char *ca_file; /* PEM; if not NULL, only these authorities are trusted */
    struct http_proxy proxy;
    uint64_t timeout_ms; /* for a whole exchange */
};

struct http_request {
    const char *url;     /* without a user */
    const char *headers; /* "Name: value\r\n" for each */
    struct bytes body;
};

/* Start one as `{.body = {.limit = N}}`, and release the body in the end. */
struct http_reply {
    unsigned status;
    char retry_after[64]; /* both are empty if the header is missing or too long */
    char location[HTTP_MAX_URL];
    struct buffer body;
    bool is_cut;     /* the body passed its limit, broke off or did not end in time */
    bool is_garbage; /* something came, but not HTTP, and so the post failed */
};

struct http_client;

/* Loads nothing and does not block. NULL when out of memory or handles. */
struct http_client *http_client_new(const struct http_client_options *options);
/* Not during a post. */
void http_client_free(struct http_client *client);

/* For a worker. True once a status has come, whichever it is. The error may quote the proxy or the
 * receiver. */
bool http_client_post(struct http_client *client, const struct http_request *request,
                      struct http_reply *reply, struct error *err);
/* Any thread. The post under way fails at once, and so do all later ones. */
void http_client_cancel(struct http_client *client);
