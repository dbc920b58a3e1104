/* The two larger actions of `tacho service`, and what they share with the others. */
#pragma once
#include "cli/arguments.h"
#include "os/service.h"

extern const struct flag perftap_flag;

enum outcome service_install_action(const struct arguments *arguments,
                                    const struct service_places *places, struct logbook *logbook);
/* What the service manager starts. */
enum outcome service_run_action(const struct arguments *arguments,
                                const struct service_places *places, struct logbook *logbook);

/* What the service loads. It borrows from the places. */
struct plan_request service_plan_request(const struct service_places *places);
/* Starts the service, and fails if it does not keep running. */
bool service_start_and_watch(const struct service_places *places, struct error *err);
