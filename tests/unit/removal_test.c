/* Removing trees, as a user who is not root, with few descriptors. */
#include "admin/support/removal.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static char scratch[] = "/tmp/atoll-removal-XXXXXX";

static void enter(void)
{
    cr_assert(geteuid() != 0 || (setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0));
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0 && mkdir("tree", 0700) == 0);
    cr_assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
}

static void leave(void)
{
    remove_tree(scratch);
}

TestSuite(removal, .init = enter, .fini = leave);

static void touch(const char *path)
{
    int fd = creat(path, 0600);
    cr_assert(fd >= 0, "%s", path);
    close(fd);
}

static bool exists(const char *path)
{
    return faccessat(AT_FDCWD, path, F_OK, AT_SYMLINK_NOFOLLOW) == 0;
}

Test(removal, a_tree_deeper_than_any_path)
{
    for (int i = 0; i < 3000; i++) {
        cr_assert(mkdir("next", 0700) == 0 && rename("tree", "next/previous") == 0);
        touch("next/file");
        cr_assert(rename("next", "tree") == 0);
    }
    remove_tree("tree");
    cr_assert(!exists("tree"));
}

Test(removal, a_wide_tree_goes_a_little_at_a_time)
{
    enum { FOLDERS = 1000 };
    for (int i = 0; i < FOLDERS; i++) {
        char path[128];
        int length = sprintf(path, "tree/%080d", i);
        cr_assert(mkdir(path, 0700) == 0);
        sprintf(path + length, "/file");
        touch(path);
    }
    Removal removal = {.path = "tree"};
    int steps = 0;
    while (!removal_advance(&removal, 0))
        steps++;
    cr_assert(steps >= FOLDERS && !exists("tree"));
}

Test(removal, closed_folders_go)
{
    const char *folders[] = {"tree/a/b/c", "tree/a/b", "tree/a", "tree"};
    const mode_t modes[] = {0500, 0400, 0300, 0};
    cr_assert(!mkdir(folders[2], 0700) && !mkdir(folders[1], 0700) && !mkdir(folders[0], 0700));
    touch("tree/a/b/c/file");
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        cr_assert(chmod(folders[i], modes[i]) == 0);
    remove_tree("tree");
    cr_assert(!exists("tree"));
}

Test(removal, links_are_not_followed)
{
    cr_assert(mkdir("outside", 0700) == 0);
    touch("outside/file");
    cr_assert(symlink("../outside", "tree/link") == 0 && symlink("outside", "link") == 0);
    remove_tree("tree");
    remove_tree("link");
    cr_assert(!exists("tree") && !exists("link") && exists("outside/file"));
}

Test(removal, a_folder_that_is_moved_out_does_not_lead_there)
{
    cr_assert(!mkdir("tree/a", 0700) && !mkdir("tree/a/b", 0700) && !mkdir("outside", 0700));
    touch("tree/a/b/file");
    touch("outside/b");
    Removal removal = {.path = "tree"};
    while (exists("tree/a/b/file"))
        removal_advance(&removal, 0);
    cr_assert(rename("tree/a/b", "outside/moved") == 0);
    cr_assert(removal_advance(&removal, INT64_MAX));
    cr_assert(!exists("tree") && exists("outside/b") && exists("outside/moved"));
}
