#include "model/event.h"

void event_warn_if_cut(const struct event *event, struct log *log, bool *is_said)
{
    struct text name = event->name.size > 0 ? event->name : event->provider;

    if (event->passed_limit)
        log_warn_once(log, is_said,
                      "some events have fields that are not read, past the limit of %s%s%.*s",
                      event->passed_limit, name.size > 0 ? "; the first is " : "", TEXT_ARGS(name));
}
