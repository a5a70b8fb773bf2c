#include "admin/support/mark.h"

#include "admin/support/walk.h"
#include "config/units.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static const char *const prefixes[] = {
    [MARK_UNLOADED] = "unloaded-",
    [MARK_IDS_BELOW] = "ids-below-",
    [MARK_CRASHED] = "crashed-",
    [MARK_PASSED] = "passed-",
};

Path mark_path(const DataDir *dir, MarkKind kind, int64_t number)
{
    return data_dir_path(dir, "%s%" PRId64, prefixes[kind], number);
}

bool mark_set(const DataDir *dir, MarkKind kind, int64_t number)
{
    Path path = mark_path(dir, kind, number);
    int fd = open(path.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    close(fd);
    if (folder_sync(path.text))
        return true;
    unlink(path.text);
    return false;
}

bool mark_is_set(const DataDir *dir, MarkKind kind, int64_t number)
{
    return access(mark_path(dir, kind, number).text, F_OK) == 0;
}

void mark_clear(const DataDir *dir, MarkKind kind, int64_t number)
{
    unlink(mark_path(dir, kind, number).text);
}

int64_t mark_number(const char *name, MarkKind kind)
{
    size_t length = strlen(prefixes[kind]);
    int64_t number;
    bool is_mark =
        !strncmp(name, prefixes[kind], length) && unit_parse(UNIT_COUNT, name + length, &number);
    return is_mark ? number : 0;
}

int64_t mark_highest(const DataDir *dir, MarkKind kind)
{
    int64_t highest = 0;
    TreeWalk *walk = walk_begin(dir->root.text);
    for (WalkEntry entry; walk && walk_next(walk, &entry);)
        highest = MAX(highest, mark_number(entry.name, kind));
    walk_end(walk);
    return highest;
}
