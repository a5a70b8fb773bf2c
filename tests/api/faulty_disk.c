/* Stands in for the two calls through which sqlite writes. Nothing else in the server uses them. */
#include "tests/api/faulty_disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static DiskFaults *faults;

__attribute__((constructor)) static void map_faults(void)
{
    int fd = open(FAULTY_DISK_FILE, O_RDWR | O_CLOEXEC);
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
