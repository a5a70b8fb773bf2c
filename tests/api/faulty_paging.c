/* Stands in for the calls through which the server writes its paging files. */
#include "tests/api/faulty_paging.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static PagingFaults *faults;

__attribute__((constructor)) static void map_faults(void)
{
    const char *path = getenv(FAULTY_PAGING_FILE);
    int fd = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    faults = mmap(NULL, sizeof *faults, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (faults == MAP_FAILED)
        abort();
    close(fd);
}

/* A memfd has no name either, but everyone may read it. */
static int error_for(int fd, const _Atomic int *error)
{
    struct stat file;
    if (fstat(fd, &file) != 0 || file.st_nlink || (file.st_mode & S_IROTH))
        return 0;
    faults->calls_hanging += *error == PAGING_HANGS;
    while (*error == PAGING_HANGS)
        usleep(1000);
    return file.st_mode & S_IWUSR ? *error : EIO;
}

static long perform(const _Atomic int *steering, long number, int fd, long a, long b, long c)
{
    faults->calls_in_progress++;
    int error = error_for(fd, steering);
    long result = error ? -1 : syscall(number, fd, a, b, c);
    errno = error ? error : errno;
    faults->calls_in_progress--;
    return result;
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return perform(&faults->write_error, SYS_pwrite64, fd, (long)buf, (long)n, offset);
}

int fdatasync(int fildes)
{
    return (int)perform(&faults->sync_error, SYS_fdatasync, fildes, 0, 0, 0);
}

int ftruncate(int fd, off_t length)
{
    static const _Atomic int no_error;
    return (int)perform(&no_error, SYS_ftruncate, fd, length, 0, 0);
}

int fstatvfs(int fildes, struct statvfs *buf)
{
    (void)fildes;
    *buf = (struct statvfs){.f_frsize = 4096, .f_bavail = faults->is_full ? 0 : UINT32_MAX};
    return 0;
}
