#include "jdk/io/directory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdalign.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/io/path.h"

struct Directory {
    int fd;
    size_t position;
    size_t size;
    alignas(struct dirent64) char entries[16000];
};

static Directory *directory_new(Thread *t, int fd)
{
    Directory *directory = ledger_malloc(t->isolate->resources.ledger, sizeof *directory);
    if (!directory) {
        errno = ENOMEM;
        return NULL;
    }
    directory->fd = fd;
    directory->position = directory->size = 0;
    return directory;
}

Directory *directory_open(Thread *t, const char *path)
{
    int fd = path_open(t, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_NONBLOCK, 0);
    if (fd < 0)
        return NULL;
    Directory *directory = directory_new(t, fd);
    if (!directory)
        close(fd);
    return directory;
}

Directory *directory_adopt(Thread *t, int fd)
{
    struct stat status;
    if (SYSTEM_CALL(t, fstat(fd, &status)) < 0)
        return NULL;
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return NULL;
    }
    return directory_new(t, fd);
}

const char *directory_next(Thread *t, Directory *directory)
{
    if (directory->position == directory->size) {
        ssize_t size = SYSTEM_CALL(
            t, getdents64(directory->fd, directory->entries, sizeof directory->entries));
        if (size <= 0) {
            if (size == 0 || errno == ENOENT) /* A removed directory counts as empty. */
                errno = 0;
            return NULL;
        }
        directory->position = 0;
        directory->size = size;
    }
    const struct dirent64 *entry = (struct dirent64 *)(directory->entries + directory->position);
    directory->position += entry->d_reclen;
    return entry->d_name;
}

int directory_close(Thread *t, Directory *directory)
{
    int fd = directory->fd;
    ledger_free(t->isolate->resources.ledger, directory);
    return stdio_close(t, fd);
}
