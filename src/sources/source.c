#include "sources/source.h"

#include "sources/events/synthetic.h"

#include <string.h>

enum { MAX_FOLDER_BYTES = 1024 };

static const char *const provider_names[] = {
    [PROVIDER_REGISTRY] = "registry",
    [PROVIDER_PDH] = "pdh",
    [PROVIDER_NATIVE] = "native",
    [PROVIDER_AUTO] = "auto",
    NULL,
};

const struct option_def source_option_defs[] = {
    {"proc_root", OPTION_NAME, offsetof(struct source_options, proc_root), 0, MAX_FOLDER_BYTES},
    {"provider", OPTION_CHOICE, offsetof(struct source_options, provider),
     .choices = provider_names},
    {NULL},
};

const struct source_options source_defaults = {
    .proc_root = "/proc", .provider = PROVIDER_AUTO, .synthetic = &synthetic_built_in};

bool source_options_equal(const struct source_options *a, const struct source_options *b)
{
    return strcmp(a->proc_root, b->proc_root) == 0 && a->provider == b->provider &&
           synthetic_equal(a->synthetic, b->synthetic);
}
