#include "os/service.h"

#include "os/disk.h"
#include "os/file.h"
#include "os/linux/command.h"
#include "os/quote.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ACCOUNT "tacho"
#define UNIT "tacho.service"
#define UNIT_FILE "/etc/systemd/system/" UNIT
#define CONFIG_FOLDER "/etc/tacho"
#define PACKAGED_PROGRAM "/usr/bin/tacho"
#define PACKAGED_UNIT_FILE "/lib/systemd/system/" UNIT
#define COPY_FOLDER "/usr/local/lib/tacho"
#define COPY COPY_FOLDER "/tacho"

#define RUN(err, ...) run((const char *const[]){__VA_ARGS__, NULL}, err)

enum { MAX_OUTPUT_BYTES = 4096, MAX_UNIT_BYTES = 16 << 10 };

/* packaging/linux/tacho.service */
static const char unit_text[] =
#include "unit.inc"
    ;

static bool run(const char *const *words, struct error *err)
{
    struct buffer output = {.limit = MAX_OUTPUT_BYTES};
    bool is_done = command_run(words, &output, err);

    buffer_release(&output);
    return is_done;
}

/* Whether only root can change what the path leads to, and the service can get there. */
static bool is_safe(const char *path)
{
    char part[SERVICE_MAX_PATH];
    struct stat status;

    for (struct text rest = text_from(path); rest.size > 0; rest = file_folder(part)) {
        snprintf(part, sizeof part, "%.*s", (int)rest.size, path);
        if (stat(part, &status) != 0 || status.st_uid != 0 ||
            (status.st_mode & (S_IWGRP | S_IWOTH | S_IXOTH)) != S_IXOTH)
            return false;
    }
    return true;
}

static bool can_run_in_place(struct buffer *program)
{
    struct buffer quoted = {.limit = MAX_UNIT_BYTES};
    bool can = file_add_program(program) && is_safe(buffer_string(program)) &&
               quote_add_systemd(&quoted, buffer_text(program));

    buffer_release(&quoted);
    return can;
}

bool service_find_places(struct service_places *places, struct error *err)
{
    struct buffer program = {.limit = sizeof places->program - 1};

    (void)err; /* they are fixed */
    *places = (struct service_places){
        COPY, CONFIG_FOLDER "/tacho.yaml", "/var/log/tacho", "/var/lib/tacho",
        "",   "'journalctl -u tacho'"};
    if (can_run_in_place(&program))
        snprintf(places->program, sizeof places->program, "%s", buffer_string(&program));
    buffer_release(&program);
    return true;
}

static bool check_systemd(struct error *err)
{
    return access("/run/systemd/system", F_OK) == 0 ||
           error_set(err, "systemd is not running on this machine; have its init system or "
                          "container start 'tacho run CONFIG' instead");
}

bool service_check_rights(struct error *err)
{
    return check_systemd(err) &&
           (geteuid() == 0 || error_set(err, "only root can change the service; use sudo"));
}

static enum service_state read_state(const char *properties)
{
    /* The first that is found counts. */
    static const struct {
        const char *line;
        enum service_state state;
    } signs[] = {
        {"ActiveState=active\n", SERVICE_IS_RUNNING},
        {"ActiveState=reloading\n", SERVICE_IS_RUNNING},
        {"LoadState=not-found\n", SERVICE_IS_ABSENT},
        {"ActiveState=failed\n", SERVICE_HAS_FAILED},
        {"SubState=auto-restart", SERVICE_HAS_FAILED},
        {"ActiveState=inactive\n", SERVICE_IS_STOPPED},
    };

    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(properties, signs[i].line))
            return signs[i].state;
    }
    return SERVICE_IS_CHANGING;
}

bool service_query(enum service_state *state, struct error *err)
{
    const char *const words[] = {"systemctl", "show",
                                 "--property=LoadState,ActiveState,SubState,UnitFileState", (UNIT),
                                 NULL};
    struct buffer output = {.limit = MAX_OUTPUT_BYTES};
    bool is_known = check_systemd(err) && command_run(words, &output, err);

    *state = read_state(buffer_string(&output));
    /* The package's unit stays when the service is uninstalled. */
    if (*state == SERVICE_IS_STOPPED && !file_exists(UNIT_FILE) &&
        strstr(buffer_string(&output), "UnitFileState=disabled\n"))
        *state = SERVICE_IS_ABSENT;
    buffer_release(&output);
    return is_known;
}

static bool claim_folder(const char *path, gid_t group, mode_t mode, struct error *err)
{
    struct stat status;

    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return error_errno(err, errno, "cannot make %s", path);
    if (!S_ISDIR(status.st_mode) || status.st_uid != 0)
        return error_set(err, "%s is not a folder of root's; look at what it holds, and remove it",
                         path);
    if (status.st_mode & (S_IWGRP | S_IWOTH))
        return error_set(
            err, "others than root can write in %s; look at what it holds, then 'chmod go-w' it",
            path);
    return (chown(path, 0, group) == 0 && chmod(path, mode) == 0) ||
           error_errno(err, errno, "cannot set who may use %s", path);
}

/* One that was put there by other means may be for root's eyes only. */
static bool share_config(const char *path, gid_t group, struct error *err)
{
    return (chown(path, 0, group) == 0 && chmod(path, 0640) == 0) || errno == ENOENT ||
           error_errno(err, errno, "cannot let the service read %s", path);
}

static bool prepare_copy(struct error *err)
{
    return claim_folder(COPY_FOLDER, 0, 0755, err) &&
           (is_safe(COPY_FOLDER) ||
            error_set(err, "others than root can change both this program and " COPY_FOLDER
                           ", or the service cannot reach them; put it at " PACKAGED_PROGRAM));
}

bool service_prepare(const struct service_places *places, struct error *err)
{
    if ((strcmp(places->program, COPY) == 0 && !prepare_copy(err)) ||
        !RUN(err, "systemd-sysusers", "--inline", ("u " ACCOUNT " - \"tacho agent\"")))
        return false;

    const struct group *group = getgrnam(ACCOUNT);
    if (!group)
        return error_set(err, "systemd-sysusers did not make the group " ACCOUNT);

    /* With set-group-ID, a file that an editor writes anew is still the service's to read. */
    return claim_folder(CONFIG_FOLDER, group->gr_gid, S_ISGID | 0750, err) &&
           share_config(places->config, group->gr_gid, err);
}

static bool write_unit(const struct service_places *places, struct error *err)
{
    struct buffer unit = {.limit = MAX_UNIT_BYTES};
    const char *program = strstr(unit_text, PACKAGED_PROGRAM);

    buffer_add(&unit, (struct text){unit_text, (size_t)(program - unit_text)});
    quote_add_systemd(&unit, text_from(places->program));
    buffer_add_string(&unit, program + strlen(PACKAGED_PROGRAM));

    bool is_written =
        unit.failed ? error_no_memory(err) : disk_replace(UNIT_FILE, buffer_text(&unit), 0644, err);
    buffer_release(&unit);
    return is_written;
}

bool service_register(const struct service_places *places, struct log *log, struct error *err)
{
    /* A unit in /etc would hide the package's, and so its upgrades. */
    bool is_packaged =
        strcmp(places->program, PACKAGED_PROGRAM) == 0 && file_exists(PACKAGED_UNIT_FILE);
    bool is_ready = is_packaged ? !file_exists(UNIT_FILE) || service_unregister(log, err)
                                : write_unit(places, err);

    return is_ready && RUN(err, "systemctl", "daemon-reload") &&
           RUN(err, "systemctl", "enable", UNIT);
}

bool service_unregister(struct log *log, struct error *err)
{
    if (!RUN(err, "systemctl", "disable", UNIT))
        return false;
    if (unlink(UNIT_FILE) != 0 && errno != ENOENT)
        return error_errno(err, errno, "cannot remove " UNIT_FILE);
    if ((unlink(COPY) != 0 || rmdir(COPY_FOLDER) != 0) && errno != ENOENT) {
        error_format_errno(err, errno, "cannot remove " COPY_FOLDER);
        log_say(log, LOG_LEVEL_WARNING, "%s", err->message);
    }
    return RUN(err, "systemctl", "daemon-reload");
}

bool service_start(struct error *err)
{
    return RUN(err, "systemctl", "start", UNIT);
}

bool service_stop(struct error *err)
{
    return RUN(err, "systemctl", "stop", UNIT);
}

/* systemd talks in signals, and keeps what is written to standard error. */

bool service_host(int (*work)(void *context), void *context, int *status, struct error *err)
{
    (void)err;
    *status = work(context);
    return true;
}

void service_report_failure(const char *cause)
{
    (void)cause;
}
