#include "admin/support/data_dir.h"

#include "admin/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ROOT_LENGTH = PATH_MAX - 2 * NAME_MAX };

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

bool data_dir_create(Path *root, const char *path, AtollError *error)
{
    if (!*path)
        return error_set(error, "HOME is not set, so give a data directory with --data-dir");
    Path given;
    snprintf(given.text, sizeof given.text, "%s", path);
    if (!make_directories(given) || !realpath(path, root->text))
        return error_set(error, "cannot create the data directory %s: %s", path, strerror(errno));
    return strlen(root->text) <= MAX_ROOT_LENGTH ||
           error_set(error, "the data directory's path is too long");
}

bool data_dir_open(DataDir *dir, const char *path, AtollError *error)
{
    dir->lock_fd = -1;
    if (!data_dir_create(&dir->root, path, error))
        return false;
    dir->was_used = data_dir_has(dir, "atoll.lock") &&
                    (data_dir_has(dir, "admin.token") || data_dir_has(dir, "viewer.token"));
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

bool data_dir_find(DataDir *dir, const char *path)
{
    *dir = (DataDir){.lock_fd = -1};
    if (!realpath(path, dir->root.text) || access(path, R_OK | X_OK) != 0)
        return false;
    errno = ENAMETOOLONG;
    return strlen(dir->root.text) <= MAX_ROOT_LENGTH;
}

/* A server that crashed leaves its server.url behind, so the lock is tested too. */
bool data_dir_is_served(const DataDir *dir)
{
    if (!data_dir_has(dir, "server.url"))
        return false;
    int fd = open(data_dir_path(dir, "atoll.lock").text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_locked = flock(fd, LOCK_SH | LOCK_NB) != 0;
    close(fd);
    return is_locked;
}

bool data_dir_has(const DataDir *dir, const char *name)
{
    return access(data_dir_path(dir, "%s", name).text, F_OK) == 0;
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

/* Returns ok, and keeps errno. */
static bool close_after(int fd, bool ok)
{
    int cause = errno;
    close(fd);
    errno = cause;
    return ok;
}

static Path folder_of(const char *path)
{
    Path copy;
    Path folder;
    snprintf(copy.text, sizeof copy.text, "%s", path);
    snprintf(folder.text, sizeof folder.text, "%s", dirname(copy.text));
    return folder;
}

bool file_write(int fd, const void *data, size_t size)
{
    ssize_t written = 0;
    for (size_t done = 0; done < size && written >= 0; done += (size_t)written)
        written = write(fd, (const char *)data + done, size - done);
    return written >= 0;
}

bool folder_sync(const char *path)
{
    int fd = open(folder_of(path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    return close_after(fd, fsync(fd) == 0);
}

/* overlayfs lacks O_TMPFILE before Linux 6.10. */
int data_dir_open_scratch(const DataDir *dir)
{
    Path draft = data_dir_path(dir, DRAFT_PREFIX "XXXXXX");
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd >= 0)
        unlink(draft.text);
    return fd;
}

bool file_replace(const char *path, const void *data, size_t size)
{
    Path draft = folder_of(path);
    size_t length = strlen(draft.text);
    snprintf(draft.text + length, sizeof draft.text - length, "/" DRAFT_PREFIX "XXXXXX");
    int fd = mkostemp(draft.text, O_CLOEXEC);
    if (fd < 0)
        return false;
    if (close_after(fd, file_write(fd, data, size) && fsync(fd) == 0) &&
        rename(draft.text, path) == 0)
        return folder_sync(path);
    int cause = errno;
    unlink(draft.text);
    errno = cause;
    return false;
}

/* Between servers the file is kept as .server.url, and it is rewritten in place, so it needs no new
 * room on the disk. */
bool data_dir_publish_url(const DataDir *dir, const char *url)
{
    data_dir_withdraw_url(dir);
    Path aside = data_dir_path(dir, ".server.url");
    int fd = open(aside.text, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    int length = dprintf(fd, "%s\n", url);
    return close_after(fd, length > 0 && ftruncate(fd, length) == 0) &&
           rename(aside.text, data_dir_path(dir, "server.url").text) == 0;
}

void data_dir_withdraw_url(const DataDir *dir)
{
    (void)rename(data_dir_path(dir, "server.url").text, data_dir_path(dir, ".server.url").text);
}
