/* The URL and the options that all outputs over HTTP share. No mistake shows a secret. */
#pragma once
#include "config/options.h"
#include "sinks/delivery/endpoint.h"
#include "sinks/scheme.h"

struct http_options {
    struct endpoint endpoint;
    uint64_t queue_size;
};

/* Reads them together with a protocol's own. `fixed_headers` are the protocol's, as lines. The
 * strings live as long as the settings. False after a mistake. */
bool http_options_read(struct settings *settings, const struct destination *destination,
                       struct option_group own, const char *fixed_headers,
                       struct http_options *options);
/* Then completes them with the URL to post to. */
bool http_options_aim(struct settings *settings, struct origin origin, const struct url *url,
                      struct http_options *options);

/* The options KEY and KEY_file. False after a mistake. */
bool http_option_secret(struct settings *settings, const struct setting *map, const char *key,
                        struct secret *secret);
