/* The way back up is "..", checked against the folder that the walk came from. So a level needs no
 * descriptor: only the entries that have been read, and where to read on. If a folder has been
 * moved, the walk finds its old parent by going down from the root instead. */
#include "admin/support/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BATCH_BYTES = 32 << 10, OPEN_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

typedef struct Level Level;
struct Level {
    Level *parent;
    Level *child; /* Valid if the walk is below this level. */
    bool is_lost; /* The folder has been moved or removed, so it counts as finished. */
    dev_t device;
    ino_t inode;
    off_t resume;
    char *batch; /* As getdents64 gives them. */
    size_t size;
    size_t next;
    const char *name; /* In the batch: the entry that was visited last. */
};

struct TreeWalk {
    Level *root;
    int root_fd;
    Level *level;
    int fd; /* -1 in a lost level. */
    size_t depth;
};

static void move_to(TreeWalk *walk, int fd)
{
    if (walk->fd >= 0)
        close(walk->fd);
    walk->fd = fd;
}

static bool give_up(int fd, int cause)
{
    close(fd);
    errno = cause;
    return false;
}

static bool push(TreeWalk *walk, int fd)
{
    struct stat status;
    if (fd < 0)
        return false;
    if (fstat(fd, &status) != 0)
        return give_up(fd, errno);
    if (walk->level && status.st_dev != walk->level->device)
        return give_up(fd, EXDEV);
    Level *level = malloc(sizeof *level);
    if (!level)
        return give_up(fd, ENOMEM);
    *level = (Level){.parent = walk->level, .device = status.st_dev, .inode = status.st_ino};
    walk->depth += walk->level != NULL;
    *(walk->level ? &walk->level->child : &walk->root) = level;
    walk->level = level;
    move_to(walk, fd);
    return true;
}

static void drop_level(TreeWalk *walk)
{
    Level *level = walk->level;
    walk->level = level->parent;
    free(level->batch);
    free(level);
}

/* Fails with ENOENT if the name leads to anything but that level's folder. */
static bool step(TreeWalk *walk, int from, const char *name, const Level *to)
{
    struct stat status;
    int fd = openat(from, name, OPEN_FOLDER);
    if (fd < 0) {
        errno = errno == ENOTDIR || errno == ELOOP ? ENOENT : errno;
        return false;
    }
    if (fstat(fd, &status) != 0 || status.st_dev != to->device || status.st_ino != to->inode)
        return give_up(fd, ENOENT);
    move_to(walk, fd);
    return true;
}

/* Goes to the walk's level by the names that first led there. */
static bool descend(TreeWalk *walk)
{
    const Level *level = walk->root;
    bool ok = step(walk, walk->root_fd, ".", level);
    for (; ok && level != walk->level; level = level->child)
        ok = step(walk, walk->fd, level->name, level->child);
    if (ok || errno != ENOENT)
        return ok;
    for (Level *lost = walk->level; lost != level->parent; lost = lost->parent)
        lost->is_lost = true;
    move_to(walk, -1);
    return true;
}

static bool pop(TreeWalk *walk)
{
    drop_level(walk);
    walk->depth--;
    return walk->level->is_lost || step(walk, walk->fd, "..", walk->level) || descend(walk);
}

/* Leaves the batch empty at the end of the folder, and also if the folder has been removed. */
static bool read_batch(TreeWalk *walk)
{
    Level *level = walk->level;
    char batch[BATCH_BYTES];
    ssize_t size = lseek(walk->fd, level->resume, SEEK_SET) < 0
                       ? -1
                       : getdents64(walk->fd, batch, sizeof batch);
    level->size = level->next = 0;
    if (size <= 0)
        return size == 0 || errno == ENOENT;
    free(level->batch);
    if (!(level->batch = malloc((size_t)size)))
        return false;
    memcpy(level->batch, batch, (size_t)size);
    level->size = (size_t)size;
    level->resume = lseek(walk->fd, 0, SEEK_CUR);
    return true;
}

/* Leaves the level's name NULL if there is no more. */
static bool read_name(TreeWalk *walk)
{
    Level *level = walk->level;
    do {
        level->name = NULL;
        if (level->is_lost)
            return true;
        if (level->next == level->size && !read_batch(walk))
            return false;
        if (level->size == 0)
            return true;
        const struct dirent64 *entry = (const void *)(level->batch + level->next);
        level->next += entry->d_reclen;
        level->name = entry->d_name;
    } while (!strcmp(level->name, ".") || !strcmp(level->name, ".."));
    return true;
}

TreeWalk *walk_begin(const char *path)
{
    TreeWalk *walk = malloc(sizeof *walk);
    if (!walk)
        return NULL;
    *walk = (TreeWalk){.root_fd = open(path, OPEN_FOLDER), .fd = -1};
    if (walk->root_fd >= 0 && push(walk, fcntl(walk->root_fd, F_DUPFD_CLOEXEC, 0)))
        return walk;
    int cause = errno;
    walk_end(walk);
    errno = cause;
    return NULL;
}

bool walk_next(TreeWalk *walk, WalkEntry *entry)
{
    if (!read_name(walk))
        return false;
    bool is_left = !walk->level->name;
    errno = 0;
    if (is_left && (!walk->level->parent || !pop(walk)))
        return false;
    *entry = (WalkEntry){walk->fd, walk->level->name, walk->depth, is_left};
    return true;
}

bool walk_enter(TreeWalk *walk)
{
    /* From a folder that can be listed but not searched, there would be no way back. */
    int fd = openat(walk->fd, walk->level->name, OPEN_FOLDER);
    if (fd >= 0 && faccessat(fd, ".", X_OK, 0) != 0)
        return give_up(fd, errno);
    return push(walk, fd);
}

void walk_end(TreeWalk *walk)
{
    if (!walk)
        return;
    while (walk->level)
        drop_level(walk);
    move_to(walk, -1);
    if (walk->root_fd >= 0)
        close(walk->root_fd);
    free(walk);
}
