#include "sinks/delivery/poster.h"

#include "base/quantity.h"
#include "os/clock.h"
#include "sinks/delivery/pause.h"
#include "sinks/delivery/secrets.h"
#include "sinks/url.h"

#include <stdlib.h>

enum {
    MAX_BODY_BYTES = 16 << 20,
    QUOTED_BYTES = 300,
    TEMPORARY_REDIRECT = 307,
    PERMANENT_REDIRECT = 308,
};

struct poster {
    struct endpoint *endpoint;
    const struct posting_rules *rules;
    struct http_client *client;
    struct buffer secrets;
    size_t lasting_secrets_size; /* the others are gathered for each post */

    /* Kept only for their memory. */
    struct buffer url;
    struct buffer headers;
    struct buffer packed;
    struct buffer again;
    struct buffer remark;
    struct http_reply reply;
};

struct poster *poster_new(const struct endpoint *endpoint, const struct posting_rules *rules)
{
    struct poster *self = calloc(1, sizeof *self);

    if (!self)
        return NULL;
    self->rules = rules;
    self->url.limit = (size_t)2 * HTTP_MAX_URL;
    self->headers.limit = ENDPOINT_MAX_HEADER_BYTES;
    self->secrets.limit = (size_t)4 * ENDPOINT_MAX_HEADER_BYTES;
    self->packed.limit = self->again.limit = MAX_BODY_BYTES;
    self->remark.limit = self->reply.body.limit = POSTER_MAX_REPLY;
    self->endpoint = endpoint_copy(endpoint);
    self->client = self->endpoint ? http_client_new(&self->endpoint->client) : NULL;
    if (self->client)
        return self;
    poster_free(self);
    return NULL;
}

void poster_free(struct poster *poster)
{
    if (!poster)
        return;
    http_client_free(poster->client);
    free(poster->endpoint);
    buffer_release(&poster->secrets);
    buffer_release(&poster->url);
    buffer_release(&poster->headers);
    buffer_release(&poster->packed);
    buffer_release(&poster->again);
    buffer_release(&poster->remark);
    buffer_release(&poster->reply.body);
    free(poster);
}

void poster_hide(struct poster *poster, struct text secret)
{
    secrets_add(&poster->secrets, secret);
    poster->lasting_secrets_size = poster->secrets.size;
}

void poster_cancel(struct poster *poster)
{
    http_client_cancel(poster->client);
}

/* All that others said gets into a cause through here. The caller wraps it. */
static void quote(const struct poster *self, struct text foreign, struct error *cause)
{
    struct buffer line = {.limit = sizeof cause->message};

    secrets_quote(&line, buffer_text(&self->secrets), foreign, QUOTED_BYTES);
    error_format(cause, "%s", line.size > 0 ? buffer_string(&line) : "no reason given");
    buffer_release(&line);
}

static bool is_same_origin(const struct poster *self, const struct url *url)
{
    struct url own;
    struct error never;

    return url_parse(text_from(self->endpoint->origin), &own, &never) && !url->has_user &&
           text_alike(url->scheme, own.scheme) && text_alike(url->host, own.host) &&
           url_http_port(url) == own.port;
}

/* The next URL is always built on our own origin, so no way of writing a location leads away. */
static bool follow_redirect(struct poster *self)
{
    struct text location = text_from(self->reply.location);
    struct url url;
    struct error ignored;

    if ((self->reply.status != TEMPORARY_REDIRECT && self->reply.status != PERMANENT_REDIRECT) ||
        !url_is_encoded(location))
        return false;
    buffer_truncate(&self->url, 0);
    buffer_add_string(&self->url, self->endpoint->origin);
    if (location.size > 0 && location.data[0] == '/' && self->reply.location[1] != '/')
        buffer_add(&self->url, text_head(location, text_find(location, '#')));
    else if (url_parse(location, &url, &ignored) && is_same_origin(self, &url))
        url_add_target(&self->url, &url);
    else
        return false;
    return !self->url.failed;
}

static bool prepare(struct poster *self, struct bytes *body, struct error *err)
{
    buffer_truncate(&self->url, 0);
    buffer_truncate(&self->headers, 0);
    buffer_truncate(&self->packed, 0);
    buffer_truncate(&self->secrets, self->lasting_secrets_size);
    buffer_add_format(&self->url, "%s%s", self->endpoint->origin, self->endpoint->target);
    buffer_add_format(&self->headers, "User-Agent: tacho/" TACHO_VERSION "\r\n%s",
                      self->rules->headers);
    if (self->rules->compress) {
        self->rules->compress(&self->packed, *body);
        *body = bytes_from_text(buffer_text(&self->packed));
    }
    if (self->url.failed || self->packed.failed)
        return error_no_memory(err);
    return endpoint_add_headers(self->endpoint, &self->headers, &self->secrets, err);
}

static bool exchange(struct poster *self, struct bytes body, struct error *err)
{
    for (int redirects = 0;; redirects++) {
        const struct http_request request = {buffer_string(&self->url),
                                             buffer_string(&self->headers), body};
        struct error raw;

        if (!http_client_post(self->client, &request, &self->reply, &raw)) {
            quote(self, text_from(raw.message), err);
            return error_wrap(err, "cannot send");
        }
        if (redirects == POSTER_MAX_REDIRECTS || !follow_redirect(self))
            return true;
    }
}

static void refuse_redirect(const struct poster *self, struct error *cause)
{
    struct text location = text_from(self->reply.location);

    quote(self, text_head(location, text_find(location, '?')), cause);
    error_prefix(cause, "HTTP %u, but only 307 and 308 within the origin are followed, %d at most",
                 self->reply.status, POSTER_MAX_REDIRECTS);
}

static void judge(struct poster *self, struct buffer *body, struct receipt *receipt)
{
    const struct http_reply *reply = &self->reply;
    struct verdict *verdict = &receipt->verdict;

    buffer_truncate(&self->again, 0);
    buffer_truncate(&self->remark, 0);
    *verdict = self->rules->judge(
        &(struct hearing){reply, bytes_from_text(buffer_text(body)), &self->again, &self->remark});
    if (self->again.failed)
        *verdict = (struct verdict){VERDICT_RETRY};
    if (verdict->kind == VERDICT_DELIVERED && verdict->values_again > 0) {
        buffer_truncate(body, 0);
        buffer_add(body, buffer_text(&self->again));
    }

    bool is_partial = verdict->values_refused > 0 || verdict->values_again > 0;
    if (verdict->kind == VERDICT_DELIVERED && !is_partial && self->remark.size == 0)
        return;
    quote(self, buffer_text(self->remark.size > 0 ? &self->remark : &reply->body), &receipt->cause);
    error_prefix(&receipt->cause, "HTTP %u%s", reply->status,
                 verdict->kind == VERDICT_REFUSED ? ", so the values are dropped"
                 : is_partial                     ? ", but not all values were taken"
                                                  : "");
    receipt->pause_ms = pause_asked_for(text_from(reply->retry_after), clock_utc_ns());
}

void poster_post(struct poster *poster, struct buffer *body, struct receipt *receipt)
{
    struct bytes posted = bytes_from_text(buffer_text(body));
    const struct http_reply *reply = &poster->reply;

    *receipt = (struct receipt){{VERDICT_RETRY}};
    if (!prepare(poster, &posted, &receipt->cause))
        return;

    bool has_status = exchange(poster, posted, &receipt->cause);
    receipt->bytes_posted = posted.size;
    receipt->verdict.kind = has_status || reply->is_garbage ? VERDICT_REFUSED : VERDICT_RETRY;
    if (!has_status)
        return;
    receipt->may_be_stored = reply->status / 100 == 2 || reply->status / 100 == 5;
    if (reply->status / 100 == 3) {
        refuse_redirect(poster, &receipt->cause);
    } else if (reply->status / 100 == 2 && reply->is_cut) {
        quote(poster, buffer_text(&reply->body), &receipt->cause);
        error_prefix(&receipt->cause, "HTTP %u, but the reply did not end within %s and %s",
                     reply->status, quantity_size(POSTER_MAX_REPLY).string,
                     quantity_duration(poster->endpoint->client.timeout_ms).string);
    } else {
        judge(poster, body, receipt);
    }
}
