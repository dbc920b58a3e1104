#include "sinks/warned.h"

void warned_release(struct warned *warned)
{
    map_release(&warned->paths);
}

bool warned_add(struct warned *warned, struct path path)
{
    if (warned->paths.count == WARNED_MAX)
        return false;
    if (path.instance.size > 0)
        path.counter = (struct text){0};

    uint64_t key = path_hash(path);
    return !map_get(&warned->paths, key, NULL) && map_put(&warned->paths, key, 0);
}

const char *warned_ending(const struct warned *warned)
{
    return warned->paths.count == WARNED_MAX ? " (later ones are not named)" : "";
}
