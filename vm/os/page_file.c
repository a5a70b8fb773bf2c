#include "os/page_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/commons.h"

/* A file has this name only while it is empty. O_TMPFILE needs none, but overlayfs lacks it before
 * Linux 6.10. Processes may share the folder, since it does no harm if one removes the name from
 * another's file. */
#define PASSING_NAME "paging.tmp"

/* Left on the disk for the database and for programs' own files. */
#define RESERVE_BYTES (UINT64_C(256) << 20)

enum { DESCRIPTOR_SHARE_DIVISOR = 2 };

static struct {
    int folder;
    _Atomic uint64_t limit;
    _Atomic uint64_t bytes;
    _Atomic uint64_t count;
} files = {.folder = -1};

int page_files_init(const char *folder)
{
    files.folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (files.folder < 0)
        return errno;
    unlinkat(files.folder, PASSING_NAME, 0);
    return 0;
}

bool page_files_are_enabled(void)
{
    return files.folder >= 0;
}

void page_files_set_limit(uint64_t bytes)
{
    files.limit = bytes;
}

bool page_files_are_allowed(void)
{
    return page_files_are_enabled() && files.limit;
}

uint64_t page_files_bytes(void)
{
    return files.bytes;
}

static int check_room(size_t more)
{
    struct statvfs disk;
    if (files.bytes + (uint64_t)commons_sum(COMMON_PAGED) + more > files.limit)
        return PAGE_FILE_PAST_LIMIT;
    if (fstatvfs(files.folder, &disk) != 0)
        return errno;
    return disk.f_bavail * disk.f_frsize < more + RESERVE_BYTES ? PAGE_FILE_PAST_RESERVE : 0;
}

static int open_nameless(PageFile *file)
{
    struct rlimit descriptors;
    getrlimit(RLIMIT_NOFILE, &descriptors);
    if (files.count >= descriptors.rlim_cur / DESCRIPTOR_SHARE_DIVISOR)
        return EMFILE;
    for (;;) {
        file->fd = openat(files.folder, PASSING_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        int error = file->fd < 0 ? errno : 0;
        if (unlinkat(files.folder, PASSING_NAME, 0) != 0 && errno != ENOENT) {
            error = error ? error : errno;
            close(file->fd);
            return error;
        }
        files.count += !error;
        if (error != EEXIST)
            return error;
    }
}

int page_file_resize(PageFile *file, size_t size)
{
    if (size == file->size)
        return 0;
    int error = size > file->size ? check_room(size - file->size) : 0;
    if (error || (!file->size && (error = open_nameless(file))))
        return error;
    if (size && ftruncate(file->fd, (off_t)size) != 0) {
        error = errno;
        size = file->size;
    }
    if (!size) {
        close(file->fd);
        files.count--;
    }
    files.bytes += size - file->size;
    commons_publish(COMMON_PAGED, (int64_t)files.bytes);
    file->size = size;
    return error;
}

int page_file_write(const PageFile *file, const char *data, size_t size, size_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pwrite(file->fd, data + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR)
            return errno;
        done += count < 0 ? 0 : (size_t)count;
    }
    return 0;
}

void page_file_drop_cache(const PageFile *file)
{
    if (file->size)
        posix_fadvise(file->fd, 0, 0, POSIX_FADV_DONTNEED);
}

const char *page_file_describe(int error)
{
    return error == PAGE_FILE_PAST_LIMIT     ? "the files would exceed hibernation_bytes"
           : error == PAGE_FILE_PAST_RESERVE ? "the disk would have less than 256 MiB left"
                                             : strerror(error);
}
