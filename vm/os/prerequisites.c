/* What isolates that share a process need of the kernel. Each call is tried, since a system-call
 * filter can take away what the kernel's version promises. */
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "atoll.h"

static bool closes(long fd)
{
    return fd >= 0 && close((int)fd) == 0;
}

static bool try_openat2(void)
{
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    return closes(syscall(SYS_openat2, AT_FDCWD, "/", &how, sizeof how));
}

static bool try_close_range(void)
{
    return close_range(~0U, ~0U, 0) == 0;
}

static bool try_memfd_create(void)
{
    return closes(memfd_create("probe", MFD_CLOEXEC | MFD_ALLOW_SEALING));
}

static bool try_statx(void)
{
    return statx(AT_FDCWD, "/", 0, STATX_BASIC_STATS, &(struct statx){0}) == 0;
}

static bool try_unix_socket(void)
{
    return closes(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

static bool try_proc(void)
{
    return closes(open("/proc/thread-self/fd", O_PATH | O_CLOEXEC));
}

#define OLD_OR_FILTERED \
    "Atoll needs Linux 5.9 or later, and no seccomp filter that forbids the call"

static const struct {
    bool (*works)(void);
    const char *name;
    const char *advice;
} prerequisites[] = {
    {try_openat2, "the system call openat2",
     OLD_OR_FILTERED ", as systemd's RestrictSUIDSGID= and DynamicUser= do"},
    {try_close_range, "the system call close_range", OLD_OR_FILTERED},
    {try_memfd_create, "the system call memfd_create", OLD_OR_FILTERED},
    {try_statx, "the system call statx", OLD_OR_FILTERED},
    {try_unix_socket, "a socket of the family AF_UNIX",
     "Under systemd, RestrictAddressFamilies= must allow it"},
    {try_proc, "/proc/thread-self/fd", "Atoll needs /proc to be mounted"},
};

bool atoll_check_kernel(AtollError *error)
{
    for (size_t i = 0; i < sizeof prerequisites / sizeof *prerequisites; i++) {
        if (prerequisites[i].works())
            continue;
        int cause = errno;
        struct utsname system = {0};
        uname(&system);
        snprintf(error->message, sizeof error->message, "cannot use %s on Linux %s: %s. %s",
                 prerequisites[i].name, system.release, strerror(cause), prerequisites[i].advice);
        return false;
    }
    return true;
}
