#include "cli/arguments.h"
#include "setup/registration.h"
#include "setup/setup.h"
#include "sources/apps/app_reader.h"

#include <stdlib.h>

enum { MAX_LIST_BYTES = 300 };

/* Looks for an object's table among the applications that are running. */
struct search {
    struct text object;
    struct text instance; /* empty for any */

    struct page table;     /* of the first instance that fits */
    struct buffer first;   /* which that is, for a person */
    struct buffer other;   /* one whose table differs */
    struct buffer running; /* the instances that do not fit */
};

static void describe(struct buffer *text, const struct declaration *declaration, const char *owner)
{
    size_t size = text->size;

    buffer_add_format(text, "%s%s(%s) of %s", size > 0 ? ", " : "", declaration->object,
                      declaration->instance, owner);
    if (text->failed)
        buffer_truncate(text, size);
}

static struct text page_text(struct page page)
{
    return (struct text){page.data, page.size};
}

static void consider(void *context, const struct declaration *declaration, const char *owner)
{
    struct search *search = context;
    struct page table = {0};

    if (!text_alike(text_from(declaration->object), search->object) ||
        (search->instance.size > 0 &&
         !text_alike(text_from(declaration->instance), search->instance))) {
        describe(&search->running, declaration, owner);
    } else if (search->table.size == 0) {
        tacho_registration_add_table(&search->table, declaration);
        describe(&search->first, declaration, owner);
    } else if (search->other.size == 0) {
        tacho_registration_add_table(&table, declaration);
        if (!text_equal(page_text(table), page_text(search->table)))
            describe(&search->other, declaration, owner);
        free(table.data);
    }
}

static struct frame *want_no_frame(void *context, const struct schema *schema)
{
    (void)context;
    (void)schema;
    return NULL;
}

static bool find_table(struct search *search, struct error *err)
{
    const struct app_listener listener = {
        .frame_for = want_no_frame, .newcomer = consider, .context = search};
    struct app_reader *reader = app_reader_new(NULL, err);
    bool is_read = reader && app_reader_read(reader, &listener, err);

    app_reader_free(reader);
    if (!is_read)
        return false;
    if (search->table.failed)
        return error_no_memory(err);
    if (search->table.size == 0)
        return error_set(err,
                         "no such instance of '%.*s' is running, so its counters are not known; "
                         "start the application first. Running now: %s",
                         TEXT_ARGS(search->object),
                         search->running.size > 0 ? buffer_string(&search->running) : "nothing");
    if (search->other.size > 0)
        return error_set(err, "%s and %s have different counters; name the instance to go by",
                         buffer_string(&search->first), buffer_string(&search->other));
    return true;
}

static enum outcome install_found(struct search *search, struct log *log)
{
    struct tacho_counter counters[SEGMENT_MAX_COUNTERS];
    struct declaration declaration;
    struct reason reason;

    if (!tacho_registration_parse(search->table.data, search->table.size, &declaration, counters))
        return command_fail(log, "the application's table of counters is damaged");

    enum setup_result result = tacho_setup_install(&declaration, &reason);
    if (result == SETUP_FAILED)
        return command_fail(log, reason.text);
    log_say(log, LOG_LEVEL_INFO, "%s is %s with the counters of %s", declaration.object,
            result == SETUP_UNCHANGED ? "already installed" : "installed",
            buffer_string(&search->first));
    if (result == SETUP_UNNAMED)
        log_say(log, LOG_LEVEL_WARNING,
                "the system gave its names no indexes, so nothing can show it. Wine never does");
    return OUTCOME_FINE;
}

static enum outcome install(const struct arguments *arguments, struct log *log)
{
    struct search search = {
        .object = text_from(arguments->operands[1]),
        .instance = text_from(arguments->operand_count > 2 ? arguments->operands[2] : NULL),
        .first = {.limit = 2 * MAX_LIST_BYTES},
        .other = {.limit = 2 * MAX_LIST_BYTES},
        .running = {.limit = MAX_LIST_BYTES},
    };
    struct error err;
    enum outcome outcome =
        find_table(&search, &err) ? install_found(&search, log) : command_fail(log, err.message);

    buffer_release(&search.running);
    buffer_release(&search.other);
    buffer_release(&search.first);
    free(search.table.data);
    return outcome;
}

static enum outcome uninstall(const struct arguments *arguments, struct log *log)
{
    const char *object = arguments->operands[1];
    struct reason reason;

    if (arguments->operand_count > 2)
        return arguments_refuse(arguments, log,
                                "uninstall takes only the object; quote a name that has spaces");

    enum setup_result result = tacho_setup_uninstall(object, &reason);
    if (result == SETUP_FAILED)
        return command_fail(log, reason.text);
    log_say(log, LOG_LEVEL_INFO, "%s is %s", object,
            result == SETUP_UNCHANGED ? "not installed" : "uninstalled");
    return OUTCOME_FINE;
}

static enum outcome provider(const struct arguments *arguments, struct logbook *logbook)
{
    struct text action = text_from(arguments->operands[0]);
    struct log *log = &logbook->log;
    struct reason reason;

    if (!text_is(action, "install") && !text_is(action, "uninstall"))
        return arguments_refuse(arguments, log, "expected install or uninstall");
    if (!tacho_setup_is_possible(&reason))
        return command_fail(log, reason.text);
    if (arguments->operand_count < 2 || !*arguments->operands[1])
        return arguments_refuse(arguments, log,
                                "name the application's object, as in "
                                "`tacho provider install \"Echo Server\"`");
    return text_is(action, "install") ? install(arguments, log) : uninstall(arguments, log);
}

static const struct flag *const flags[] = {NULL};

const struct command provider_command = {
    .name = "provider",
    .operands = "install|uninstall OBJECT [INSTANCE]",
    .max_operands = 3,
    .summary = "show an application's counters in PerfMon",
    .description =
        "install     registers the object with Windows, once for the machine, with the counters\n"
        "            of an instance that is running. Repeat it when they have changed. INSTANCE\n"
        "            says which to go by, if those that run differ.\n"
        "uninstall   removes the object. The application need not be running.\n"
        "\n"
        "Both ask for an administrator's rights if there is something to change. tacho itself\n"
        "reads an application's counters without this, on Windows as on Linux.\n",
    .examples = "tacho provider install \"Echo Server\"\n"
                "tacho provider uninstall \"Echo Server\"\n",
    .flags = flags,
    .run = provider,
};
