#include "web/gate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

struct gate {
    bool is_loopback;
    uv_mutex_t mutex; /* guards the rest */
    struct gate_token token;
    struct gate_token ticket;
    char location[GATE_MAX_TOKEN_BYTES + 32];
};

bool token_make(struct gate_token *token, struct error *err)
{
    uint8_t bytes[16];
    int status = uv_random(NULL, NULL, bytes, sizeof bytes, 0, NULL);

    *token = (struct gate_token){0};
    if (status != 0)
        return error_set(err, "cannot get random bytes for a token: %s", uv_strerror(status));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool token_parse(struct text text, struct gate_token *token, struct error *err)
{
    bool is_fit = text.size > 0 && text.size <= GATE_MAX_TOKEN_BYTES;

    *token = (struct gate_token){0};
    for (size_t i = 0; is_fit && i < text.size; i++)
        is_fit = text.data[i] > ' ' && text.data[i] <= '~';
    if (!is_fit)
        return error_set(err, "expected 1 to %d ASCII characters without a space",
                         GATE_MAX_TOKEN_BYTES);
    memcpy(token->text, text.data, text.size);
    return true;
}

/* Takes as long wherever they differ, and whatever the token's length. */
static bool token_is(const struct gate_token *token, struct text shown)
{
    volatile uint8_t difference = 0;
    struct gate_token other;
    struct error ignored;

    if (!token_parse(shown, &other, &ignored))
        return false;
    for (size_t i = 0; i < sizeof other.text; i++)
        difference |= (uint8_t)(token->text[i] ^ other.text[i]);
    return difference == 0;
}

static bool is_in_query(const struct gate_token *token, const struct request *request,
                        const char *name)
{
    struct buffer value = {.limit = GATE_MAX_TOKEN_BYTES};
    struct text query = request->query;
    bool is_found = request_next_parameter(&query, name, &value) && !value.failed;

    /* A token has no space, so that was the + of one that was pasted as it is. */
    for (size_t i = 0; i < value.size; i++) {
        if (value.data[i] == ' ')
            value.data[i] = '+';
    }
    is_found = is_found && token_is(token, buffer_text(&value));
    buffer_release(&value);
    return is_found;
}

static bool is_shown(const struct gate_token *token, const struct request *request)
{
    struct text credentials = request_header(request, "Authorization");
    struct text scheme;

    return (text_next_word(&credentials, &scheme) && text_alike(scheme, TEXT_OF("Bearer")) &&
            token_is(token, text_trim(credentials))) ||
           is_in_query(token, request, "token");
}

/* With any port, for a tunnel's sake. Whoever owns another name can make that lead here. */
static bool names_loopback(struct text host)
{
    enum { LOOPBACK_NETWORK = 127 };
    size_t colon = text_find_last(host, ':');
    uint8_t address[4];
    uint64_t port;
    char name[16];

    if (text_to_u64(text_skip(host, colon + 1), &port))
        host = text_head(host, colon);
    if (text_alike(host, TEXT_OF("localhost")) || text_is(host, "[::1]"))
        return true;
    snprintf(name, sizeof name, "%.*s", TEXT_ARGS(host));
    return host.size < sizeof name && uv_inet_pton(AF_INET, name, address) == 0 &&
           address[0] == LOOPBACK_NETWORK;
}

static bool is_from_elsewhere(const struct request *request, bool is_page)
{
    struct text origin = request_header(request, "Origin");
    struct text site = request_header(request, "Sec-Fetch-Site");

    /* What an image or a script of another site asks for has no Origin. */
    if (!is_page && (text_is(site, "cross-site") || text_is(site, "same-site")))
        return true;
    return origin.size > 0 && !(text_strip_prefix(&origin, "http://") &&
                                text_alike(origin, request_header(request, "Host")));
}

static bool refuse(struct response *refusal, struct response response)
{
    *refusal = response;
    return false;
}

bool gate_admits(struct gate *gate, const struct request *request, bool is_page,
                 struct response *refusal)
{
    uv_mutex_lock(&gate->mutex);
    const struct gate_token token = gate->token;
    uv_mutex_unlock(&gate->mutex);

    if (gate->is_loopback && !names_loopback(request_header(request, "Host")))
        return refuse(refusal, RESPONSE_ERROR(STATUS_FORBIDDEN,
                                              "Host must be localhost or a loopback address"));
    if (gate->is_loopback && is_from_elsewhere(request, is_page))
        return refuse(refusal,
                      RESPONSE_ERROR(STATUS_FORBIDDEN, "the request comes from another site"));
    if (token.text[0] != '\0' ? is_shown(&token, request) : gate->is_loopback)
        return true;
    if (token.text[0] == '\0')
        return refuse(refusal, RESPONSE_ERROR(STATUS_FORBIDDEN,
                                              "only /metrics and /healthz are open on this "
                                              "address; the rest needs `token` in the config"));
    *refusal = RESPONSE_ERROR(STATUS_UNAUTHORIZED,
                              "the token is missing or wrong; add ?token= with the one that tacho "
                              "view printed, or that the config gives");
    refusal->headers = "WWW-Authenticate: Bearer\r\n";
    return false;
}

bool gate_redeems(struct gate *gate, const struct request *request, struct response *redirection)
{
    uv_mutex_lock(&gate->mutex);
    bool is_redeemed = is_in_query(&gate->ticket, request, "ticket");
    if (is_redeemed) {
        gate->ticket = (struct gate_token){0};
        snprintf(gate->location, sizeof gate->location, "Location: ./?token=%s\r\n",
                 gate->token.text);
        *redirection = (struct response){STATUS_SEE_OTHER, "", .headers = gate->location};
    }
    uv_mutex_unlock(&gate->mutex);
    return is_redeemed;
}

struct gate *gate_new(bool is_loopback, const struct gate_token *token,
                      const struct gate_token *ticket)
{
    struct gate *gate = malloc(sizeof *gate);

    if (!gate)
        return NULL;
    *gate = (struct gate){is_loopback, .token = *token, .ticket = *ticket};
    if (uv_mutex_init(&gate->mutex) == 0)
        return gate;
    free(gate);
    return NULL;
}

void gate_free(struct gate *gate)
{
    if (gate)
        uv_mutex_destroy(&gate->mutex);
    free(gate);
}

void gate_set_token(struct gate *gate, const struct gate_token *token)
{
    uv_mutex_lock(&gate->mutex);
    gate->token = *token;
    uv_mutex_unlock(&gate->mutex);
}
