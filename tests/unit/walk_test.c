/* Walking a tree whose program moves its folders meanwhile. */
#include "admin/support/removal.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIBLINGS = 20 };

static char scratch[] = "/tmp/atoll-walk-XXXXXX";

static void enter(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    const char *folders[] = {"outside",  "tree",       "tree/a",
                             "tree/a/b", "tree/a/b/c", "tree/a/b/c/deepest"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        cr_assert(mkdir(folders[i], 0700) == 0);
    const char *parents[] = {"outside", "tree", "tree/a"};
    for (size_t i = 0; i < SIBLINGS * (sizeof parents / sizeof *parents); i++) {
        char path[64];
        snprintf(path, sizeof path, "%s/sibling%zu", parents[i / SIBLINGS], i);
        cr_assert(mkdir(path, 0700) == 0);
    }
}

static void leave(void)
{
    remove_tree(scratch);
}

TestSuite(walk, .init = enter, .fini = leave);

/* Makes the moves, each a pair of paths, once it is at the bottom. */
static void expect_whole_walk(const char *const *moves)
{
    TreeWalk *walk = walk_begin("tree");
    int siblings = 0;
    size_t depth = 0;
    for (WalkEntry entry; walk_next(walk, &entry);) {
        depth -= entry.is_left;
        cr_assert_eq(entry.depth, depth);
        if (entry.is_left)
            continue;
        siblings += !strncmp(entry.name, "sibling", strlen("sibling"));
        for (; *moves && !strcmp(entry.name, "deepest"); moves += 2)
            cr_assert(rename(moves[0], moves[1]) == 0);
        depth += walk_enter(walk);
    }
    cr_assert_eq(errno, 0);
    walk_end(walk);
    cr_assert(!*moves && depth == 0 && siblings == 2 * SIBLINGS);
}

Test(walk, goes_on_from_where_a_moved_folder_was)
{
    expect_whole_walk((const char *[]){"tree/a/b/c", "outside/c", NULL});
}

Test(walk, goes_on_from_above_if_that_has_moved_too)
{
    expect_whole_walk((const char *[]){"tree/a/b/c", "outside/c", "tree/a/b", "outside/b", NULL});
}
