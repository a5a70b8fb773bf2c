#include "admin/support/data_dir.h"

#include "admin/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make_directories(Path path)
{
    for (char *slash = path.text; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(path.text, 0700) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return mkdir(path.text, 0700) == 0 || errno == EEXIST;
}

bool data_dir_open(DataDir *dir, const char *path, AtollError *error)
{
    dir->lock_fd = -1;
    if (!*path)
        return error_set(error, "HOME is not set, so give a data directory with --data-dir");
    Path given;
    snprintf(given.text, sizeof given.text, "%s", path);
    if (!make_directories(given) || !realpath(path, dir->root.text))
        return error_set(error, "cannot create the data directory %s: %s", path, strerror(errno));
    if (strlen(dir->root.text) > PATH_MAX - 2 * NAME_MAX)
        return error_set(error, "the data directory's path is too long");

    dir->lock_fd = open(data_dir_path(dir, "atoll.lock").text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (dir->lock_fd < 0 || access(path, W_OK) != 0 ||
        !make_directories(data_dir_path(dir, "work")) ||
        !make_directories(data_dir_path(dir, "artifacts")))
        return error_set(error, "cannot write to the data directory %s: %s", path, strerror(errno));
    if (flock(dir->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(error, "the data directory %s is in use by another server", path);
    return error_set(error, "cannot lock the data directory %s: %s", path, strerror(errno));
}

void data_dir_close(DataDir *dir)
{
    if (dir->lock_fd >= 0)
        close(dir->lock_fd);
}

Path data_dir_path(const DataDir *dir, const char *format, ...)
{
    Path path;
    char *end = stpcpy(stpcpy(path.text, dir->root.text), "/");
    va_list args;
    va_start(args, format);
    vsnprintf(end, sizeof path.text - (size_t)(end - path.text), format, args);
    va_end(args);
    return path;
}

bool file_replace(const char *path, const void *data, size_t size)
{
    Path draft;
    int folder_length = (int)(strrchr(path, '/') - path);
    snprintf(draft.text, sizeof draft.text, "%.*s/.draft-XXXXXX", folder_length, path);
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = write(fd, (const char *)data + done, size - done);
    bool ok = written >= 0 && fsync(fd) == 0 && rename(draft.text, path) == 0;
    int cause = errno;
    close(fd);
    if (!ok)
        unlink(draft.text);
    errno = cause;
    return ok;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    if (rmdir(path) == 0 || errno == ENOENT)
        return;
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (access(path, F_OK) == 0)
        log_line("cannot remove all of %s", path);
}
