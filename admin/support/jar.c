#include "admin/support/jar.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* A zip file ends with a record of 22 bytes and a comment, which is nearly always empty. */
enum { END_BYTES = 22, MAX_END_BYTES = END_BYTES + UINT16_MAX };

bool jar_is_whole(const char *data, size_t size)
{
    static const char signature[] = "PK\5\6";
    size_t tail = MIN(size, MAX_END_BYTES);
    return size >= END_BYTES && memmem(data + size - tail, tail - END_BYTES + strlen(signature),
                                       signature, strlen(signature));
}

static int check_tail(int fd, off_t size, off_t length)
{
    char tail[MAX_END_BYTES];
    ssize_t count = pread(fd, tail, (size_t)length, MAX(size - length, 0));
    if (count < 0)
        return errno;
    return jar_is_whole(tail, (size_t)count) ? 0 : ENOEXEC;
}

int jar_check_file(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno;
    struct stat status;
    int cause = fstat(fd, &status) == 0 ? check_tail(fd, status.st_size, END_BYTES) : errno;
    if (cause == ENOEXEC)
        cause = check_tail(fd, status.st_size, MAX_END_BYTES);
    close(fd);
    return cause;
}
