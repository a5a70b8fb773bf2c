/* Stands in for the two calls through which only sqlite writes, and for those of heap dumps and
 * snapshots. */
#include "tests/api/faulty_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static DiskFaults *faults;

__attribute__((constructor)) static void map_faults(void)
{
    const char *path = getenv(FAULTY_DISK_FILE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    faults = mmap(NULL, sizeof *faults, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (faults == MAP_FAILED)
        abort();
    close(fd);
}

static bool fails(void)
{
    int64_t number = faults->next++;
    if (number < faults->first_failure || number > faults->last_failure)
        return false;
    errno = faults->error;
    return true;
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return fails() ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}

/* The machine stays up in these tests, so the wait for the real disk is spared. */
int fdatasync(int fildes)
{
    (void)fildes;
    return fails() ? -1 : 0;
}

ssize_t write(int fd, const void *buf, size_t n)
{
    static const char dump_start[] = "JAVA PROFILE 1.0.2";
    if (n >= sizeof dump_start && !memcmp(buf, dump_start, sizeof dump_start))
        for (faults->dumps++; faults->holds_dumps;)
            usleep(1000);
    return syscall(SYS_write, fd, buf, n);
}

int fsync(int fd)
{
    char link[32];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    bool is_draft = readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/snapshots/.draft-");
    int number = is_draft ? ++faults->snapshot_syncs : -1;
    while (number == faults->held_snapshot_sync)
        usleep(1000);
    errno = ENOSPC;
    return number == faults->failing_snapshot_sync ? -1 : (int)syscall(SYS_fsync, fd);
}

int statvfs(const char *file, struct statvfs *buf)
{
    int fd = open(file, O_PATH | O_CLOEXEC);
    if (fd < 0)
        return -1;
    int result = fstatvfs(fd, buf);
    close(fd);
    if (result == 0 && faults->free_bytes)
        buf->f_bavail = (fsblkcnt_t)faults->free_bytes / buf->f_frsize;
    return result;
}
