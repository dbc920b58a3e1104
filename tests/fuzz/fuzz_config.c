/* YAML, PerfTap's XML, collector templates and counter files, as far as a plan, which is never run.
 * A second part is the file `a.counters` beside it. */
#include "agent/plan.h"
#include "harness.h"
#include "web/site.h"

void fuzz_one(struct bytes input)
{
    struct bytes config = {0};

    fuzz_next_part(&input, &config);
    fuzz_write("a.counters", input);
    plan_free(
        plan_load(&(struct plan_request){fuzz_write("config", config), .read_server = site_read}));
}
