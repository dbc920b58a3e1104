/* What an application declares, the counters that are shown for it, and the rules that it must
 * keep. libtacho applies them when it opens an instance, and a reader again, trusting nobody. */
#pragma once
#include "reason.h"
#include "segment.h"

struct declaration {
    const char *object;
    const char *instance;
    const struct tacho_counter *counters;
    size_t count;
};

/* False, with the reason, if it breaks a rule. */
bool tacho_declaration_check(const struct declaration *declaration, struct reason *reason);

/* Whether the name, in any letter case, is kept for an object of the system's or of tacho's own. */
bool tacho_object_is_reserved(const char *name, size_t size);

enum { KIND_MAX_SHOWN = 3, KIND_MAX_SUFFIX = sizeof " +/sec" - 1 };

/* What follows the declared name in each of the counters that a kind is shown as, ended by NULL.
 * There are none for a number that is no kind. */
const char *const *tacho_kind_suffixes(enum tacho_kind kind);
