#include "admin/logs/destination.h"

#include "config/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static bool adopt(Destination *destination, int fd)
{
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return false;
    destination_close(destination);
    destination->fd = fd;
    destination->is_regular = S_ISREG(status.st_mode);
    destination->sent = 0;
    return true;
}

/* O_NONBLOCK makes a named pipe without a reader an error, and not a wait. */
static bool open_path(Destination *destination)
{
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    return adopt(destination, open(destination->path, flags, 0640));
}

bool destination_open(Destination *destination, const char *setting)
{
    *destination = (Destination){.fd = -1};
    if (setting_means_stdout(setting))
        return adopt(destination, STDOUT_FILENO);
    snprintf(destination->path, sizeof destination->path, "%s", setting);
    return open_path(destination);
}

bool destination_renew(Destination *destination)
{
    struct stat named;
    struct stat held;
    return !*destination->path ||
           (stat(destination->path, &named) == 0 && fstat(destination->fd, &held) == 0 &&
            named.st_dev == held.st_dev && named.st_ino == held.st_ino) ||
           open_path(destination);
}

/* The size of the whole lines at the start of text. */
static size_t whole_lines(const char *text, size_t size)
{
    const char *newline = memrchr(text, '\n', size);
    return newline ? (size_t)(newline - text) + 1 : 0;
}

/* A pipe may have other writers, such as the server's standard error. The kernel keeps them out of
 * a write of up to PIPE_BUF bytes. And waiting in poll, not in write, leaves them room in a socket.
 */
bool destination_write(Destination *destination, const char *text, size_t size, size_t *done)
{
    const char *start = text + destination->sent;
    size_t count = size - destination->sent;
    if (!destination->is_regular) {
        size_t atomic = whole_lines(start, MIN(count, PIPE_BUF));
        count = atomic ? atomic : MIN(count, PIPE_BUF);
        poll(&(struct pollfd){destination->fd, POLLOUT, 0}, 1, -1);
    }
    ssize_t written = write(destination->fd, start, count);
    size_t end = destination->sent + (size_t)MAX(written, 0);
    *done = whole_lines(text, end);
    destination->sent = end - *done;
    return written >= 0 || errno == EAGAIN || errno == EINTR;
}

void destination_close(Destination *destination)
{
    if (*destination->path && destination->fd >= 0)
        close(destination->fd);
}
