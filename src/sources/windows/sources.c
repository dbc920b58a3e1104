#include "sources/apps/apps.h"
#include "sources/source.h"
#include "sources/windows/counters.h"

const struct source_class *const source_classes[] = {
    &windows_counters,
    &apps_source, /* last, since its objects give way to the others' */
    NULL,
};
