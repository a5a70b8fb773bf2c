/* What a restore does to files, with the checks that the program itself would meet. */
#include "runtime/library_snapshots.h"

#include "jdk/io/path.h"
#include "jdk/io/system.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

int library_open_file(Thread *t, const char *path, int flags, mode_t mode)
{
    HANDLE_SCOPE(t);
    return path_open(t, AT_FDCWD, path, flags, mode);
}

int library_make_folder(Thread *t, const char *path, mode_t mode)
{
    HANDLE_SCOPE(t);
    return PATH_CALL(t, held, AT_FDCWD, path, TO_CREATE, mkdir(held.name, mode));
}

int library_make_link(Thread *t, const char *target, const char *path)
{
    HANDLE_SCOPE(t);
    return PATH_CALL(t, held, AT_FDCWD, path, TO_CREATE, symlink(target, held.name));
}

int library_remove_file(Thread *t, const char *path)
{
    HANDLE_SCOPE(t);
    return PATH_CALL(t, held, AT_FDCWD, path, TO_ALTER_ENTRY, remove(held.name));
}

int library_set_file_mode(Thread *t, const char *path, mode_t mode)
{
    HANDLE_SCOPE(t);
    return PATH_CALL(t, held, AT_FDCWD, path, TO_ALTER, chmod(held.name, mode));
}

int library_watch_file(Thread *t, int watcher, const char *path, uint32_t mask)
{
    HANDLE_SCOPE(t);
    return PATH_CALL(t, held, AT_FDCWD, path, TO_READ, inotify_add_watch(watcher, held.name, mask));
}
