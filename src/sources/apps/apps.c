#include "sources/apps/apps.h"

#include "declaration.h"
#include "sources/apps/app_reader.h"

static void *open_apps(const struct source_options *options, struct error *err)
{
    (void)options;
    return app_reader_new(NULL, err);
}

static void close_apps(void *source)
{
    app_reader_free(source);
}

static struct frame *frame_for(void *reading, const struct schema *schema)
{
    return reading_frame(reading, schema);
}

static void retire(void *reading, const struct schema *schema)
{
    reading_retire(reading, schema);
}

static void report(void *reading, const char *subject, const struct error *cause)
{
    reading_problem(reading, cause, "%s", subject);
}

static bool read_apps(void *source, struct reading *reading, struct error *err)
{
    return app_reader_read(source, &(struct app_listener){frame_for, retire, report, reading}, err);
}

/* Whoever forces one of these gets the objects that Windows has, by way of the provider DLL. */
static bool is_left_to_windows(enum provider provider)
{
#ifdef _WIN32
    return provider == PROVIDER_REGISTRY || provider == PROVIDER_PDH;
#else
    (void)provider;
    return false;
#endif
}

/* A pattern is taken for a name. That is reserved only if all that it matches is: `.NET *` is, and
 * `Proc*` is not. */
static bool may_have(const struct source_options *options, struct path path)
{
    uint64_t index;

    return !is_left_to_windows((enum provider)options->provider) &&
           !tacho_object_is_reserved(path.object.data, path.object.size) &&
           !text_to_u64(path.object, &index);
}

const struct source_class apps_source = {
    .name = "apps",
    .open = open_apps,
    .read = read_apps,
    .close = close_apps,
    .may_have = may_have,
};
