#include "config/flags.h"

/* A config may have left the group empty, or written a list of one as its only item. */
static struct setting *group_for(struct settings *settings, struct flag_target target,
                                 struct origin origin)
{
    enum setting_kind kind = target.is_list ? SETTING_LIST : SETTING_MAP;
    struct setting *root = settings_root(settings);
    struct setting *found = setting_find(root, target.group);

    if (found && found->kind == kind)
        return found;

    bool is_blank = !found || (found->kind == SETTING_TEXT && found->text[0] == '\0');
    if (!is_blank && !target.is_list)
        return NULL; /* a mistake, for whoever reads the tree to name */
    setting_remove(root, target.group);

    struct setting *group =
        settings_add_group(settings, root, text_from(target.group), kind, origin);
    if (group && !is_blank) {
        found->next = NULL;
        group->first = group->last = found;
    }
    return group;
}

void flags_apply(struct settings *settings, const struct flag_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct flag_target target = values[i].target;
        struct origin origin = {values[i].flag};
        struct setting *parent =
            target.group ? group_for(settings, target, origin) : settings_root(settings);

        if (target.is_list && target.key)
            parent = settings_add_group(settings, parent, TEXT_OF(""), SETTING_MAP, origin);
        else if (!target.is_list && parent)
            setting_remove(parent, target.key);
        settings_add_text(settings, parent, text_from(target.key), text_from(values[i].text),
                          origin);
    }
}
