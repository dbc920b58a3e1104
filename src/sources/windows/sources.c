#include "sources/source.h"
#include "sources/windows/counters.h"

const struct source_class *const source_classes[] = {
    &windows_counters,
    NULL,
};
