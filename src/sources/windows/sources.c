#include "sources/source.h"

const struct source_class *const source_classes[] = {
    NULL,
};
