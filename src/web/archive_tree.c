#include "web/archive.h"
#include "web/tree.h"
#include "web/visit.h"

bool archive_tree(const struct archive *archive, struct archive_limits limits, struct buffer *json,
                  struct archive_error *err)
{
    struct tree tree = {0};
    struct visit visit;

    if (visit_open(&visit, archive, limits, err))
        visit_walk_series(&visit, tree_add, &tree);
    if (tree.has_failed)
        visit_fail(&visit, ARCHIVE_TOO_MUCH, TREE_TOO_LARGE);
    tree_write(&tree, json);
    tree_release(&tree);
    return visit_close(&visit, json);
}
