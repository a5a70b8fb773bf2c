#include "admin/support/removal.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Removing entries can renumber the rest of a folder, so one pass may miss some. The passes are
 * limited, since a process that outlived its isolate could add new entries for ever. */
enum { MAX_PASSES = 64 };

static bool remove_entry(int folder, const char *name)
{
    return unlinkat(folder, name, 0) == 0 ||
           (errno == EISDIR && unlinkat(folder, name, AT_REMOVEDIR) == 0);
}

/* Whether remove_entry has just failed only because the folder is not empty, and not, say, because
 * it is a mount point. If so, makes the folder accessible. */
static bool open_up(int folder, const char *name)
{
    if (errno != ENOTEMPTY && errno != EEXIST)
        return false;
    fchmodat(folder, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
    return true;
}

/* False if there is nothing more to be done. */
static bool begin_pass(Removal *removal)
{
    if (remove_entry(AT_FDCWD, removal->path) || errno == ENOENT)
        return false;
    bool may_help = removal->passes == 0 || removal->has_progressed;
    if (may_help && removal->passes++ < MAX_PASSES && open_up(AT_FDCWD, removal->path))
        removal->walk = walk_begin(removal->path);
    removal->has_progressed = false;
    if (!removal->walk)
        log_line("cannot remove all of %s: %s", removal->path, strerror(errno));
    return removal->walk != NULL;
}

static void take_step(Removal *removal)
{
    WalkEntry entry;
    if (!walk_next(removal->walk, &entry))
        removal_abandon(removal);
    else if (remove_entry(entry.folder, entry.name))
        removal->has_progressed = true;
    else if (!entry.is_left && open_up(entry.folder, entry.name))
        walk_enter(removal->walk);
}

bool removal_advance(Removal *removal, int64_t ns)
{
    int64_t start_ns = clock_now_ns();
    do {
        if (!removal->walk && !begin_pass(removal))
            return true;
        take_step(removal);
    } while (clock_now_ns() - start_ns < ns);
    return false;
}

void removal_abandon(Removal *removal)
{
    walk_end(removal->walk);
    removal->walk = NULL;
}

void remove_tree(const char *path)
{
    removal_advance(&(Removal){.path = path}, INT64_MAX);
}
