/* What the paths of a selection need of one application, which is as little as will do. */
#pragma once
#include "model/selection.h"
#include "sources/dotnet/target.h"

/* Each has a session, so that a change in one does not interrupt the others. */
enum { DOTNET_RUNTIME_SESSION, DOTNET_COUNTERS_SESSION, DOTNET_METERS_SESSION };

struct dotnet_needs {
    bool collector;
    bool counts; /* of collections */
    bool allocations;
    bool meters;
};

/* Whether the path can select anything of .NET's own objects. */
bool dotnet_path_is_ours(struct path path);
/* Only a path that spells out the colon is. */
bool dotnet_path_is_for_event_counters(struct path path);

/* Makes the wishes of all sessions anew, for the instance of that name. With `takes_census`, what
 * tells the counts of collections is among the meters if those counts are needed. */
struct dotnet_needs dotnet_make_wishes(struct dotnet_target *target,
                                       const struct selection *selection, struct text name,
                                       bool takes_census);
/* For a single read: wishes for the names of all instruments, which turns none of them on, if a
 * path outside the built-in sets is one for meters. */
void dotnet_wish_for_names(struct dotnet_target *target, const struct selection *selection,
                           struct text name);
/* Whether any session would be wished for. */
bool dotnet_needs_port(const struct selection *selection, struct text name);
