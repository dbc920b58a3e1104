#include "support/config_rig.h"

static struct buffer shown = {.limit = 1 << 20};

/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_tree(const struct setting *setting)
{
    static const char *const opening[] = {"", "[", "{"};
    static const char *const closing[] = {"", "]", "}"};

    buffer_add_format(&shown, "%s%s", opening[setting->kind], setting->text);
    for (const struct setting *part = setting->first; part; part = part->next) {
        if (setting->kind == SETTING_MAP)
            buffer_add_format(&shown, "%s: ", part->key);
        add_tree(part);
        buffer_add_string(&shown, part->next ? ", " : "");
    }
    buffer_add_string(&shown, closing[setting->kind]);
}

const char *config_rig_tree(const struct setting *setting)
{
    buffer_truncate(&shown, 0);
    add_tree(setting);
    return buffer_string(&shown);
}

const char *config_rig_remarks(const struct settings *settings)
{
    buffer_truncate(&shown, 0);
    for (const struct remark *remark = settings_remarks(settings); remark; remark = remark->next)
        buffer_add_format(&shown, "%s%s%s", remark->is_mistake ? "" : "warning: ", remark->text,
                          remark->next ? "\n" : "");
    return buffer_string(&shown);
}
