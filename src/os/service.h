/* tacho as a service of the system: of Windows' service manager, or of systemd. Every call can
 * block. */
#pragma once
#include "base/error.h"
#include "base/log.h"

enum { SERVICE_MAX_PATH = 1024 };

struct service_places {
    char program[SERVICE_MAX_PATH]; /* where the service runs it from; only administrators write */
    char config[SERVICE_MAX_PATH];
    char log_folder[SERVICE_MAX_PATH];   /* it may write only here, */
    char state_folder[SERVICE_MAX_PATH]; /* and here */
    char log_file[SERVICE_MAX_PATH];     /* by default; empty where the system keeps the log */
    const char *system_log;              /* where a failure to start is told, for a person */
};

enum service_state {
    SERVICE_IS_ABSENT,
    SERVICE_IS_STOPPED,
    SERVICE_HAS_FAILED,
    SERVICE_IS_CHANGING,
    SERVICE_IS_RUNNING,
};

/* Neither needs any rights. */
bool service_find_places(struct service_places *places, struct error *err);
bool service_query(enum service_state *state, struct error *err);

/* Whether there is a service manager, and this process may do what follows. */
bool service_check_rights(struct error *err);

/* Makes the service's account and the places' folders, or checks those that are there, and sets
 * who may read and write them. Afterwards only an administrator can change the config. */
bool service_prepare(const struct service_places *places, struct error *err);

/* Has the service start with the system; it may be registered already. What goes wrong and still
 * leaves it able to run is logged. */
bool service_register(const struct service_places *places, struct log *log, struct error *err);
/* Stop it first. The config and the logs stay. */
bool service_unregister(struct log *log, struct error *err);

/* Both wait for the change, and succeed if there is none to make. */
bool service_start(struct error *err);
bool service_stop(struct error *err);

/* For the process that the service manager starts: runs `work`, perhaps on another thread, and
 * passes the manager's requests on to os/signals.h. `work` returns the exit status. */
bool service_host(int (*work)(void *context), void *context, int *status, struct error *err);
/* Tells the system's log why the service ends, unless standard error goes there anyway. */
void service_report_failure(const char *cause);
