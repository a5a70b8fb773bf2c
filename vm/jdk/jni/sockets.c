/* Lets the VM see the sockets of native code, such as Netty's epoll transport, so that its ports
 * are listed and its requests wake an isolate.
 *
 * The dynamic linker looks in the executable first, so a library's calls come here and are passed
 * on to the C library. So do the VM's own, which are left alone. */
#include <dlfcn.h>
#include <sys/socket.h>
#include <unistd.h>

#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"

#define NEXT(function)                             \
    __extension__({                                \
        static __typeof__(function) *_Atomic next; \
        if (!next)                                 \
            next = dlsym(RTLD_NEXT, #function);    \
        atomic_load(&next);                        \
    })

/* The C library's other name for close, which signal handlers and new children call too, where
 * dlsym is not safe. */
int library_close(int fd) __asm__("__close");

/* NULL unless a hosted isolate's native code is calling. */
static const Thread *caller(void)
{
    const Thread *t = carrier_current();
    return t && t->library.is_in_native_code && isolate_is_hosted(t->isolate) ? t : NULL;
}

int listen(int fd, int n)
{
    int64_t opened_at = clock_now();
    int result = NEXT(listen)(fd, n);
    const Thread *t = caller();
    if (t && result == 0)
        listeners_note_open(t, fd, opened_at);
    return result;
}

int close(int fd)
{
    const Thread *t = caller();
    /* A child that native code has forked closes only its own copy. */
    if (t && t->isolate->resources.listeners.open_count && gettid() == t->carrier.os_id)
        listeners_note_close(t->isolate, fd);
    return library_close(fd);
}

static void note_input(bool has_come)
{
    const Thread *t = caller();
    if (t && has_come)
        rest_note_native_input(t->isolate);
}

int accept(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len)
{
    int connection = NEXT(accept)(fd, addr, addr_len);
    note_input(connection >= 0);
    return connection;
}

int accept4(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len, int flags)
{
    int connection = NEXT(accept4)(fd, addr, addr_len, flags);
    note_input(connection >= 0);
    return connection;
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    ssize_t count = NEXT(recv)(fd, buf, n, flags);
    note_input(count > 0);
    return count;
}

ssize_t recvfrom(int fd, void *buf, size_t n, int flags, __SOCKADDR_ARG addr, socklen_t *addr_len)
{
    ssize_t count = NEXT(recvfrom)(fd, buf, n, flags, addr, addr_len);
    note_input(count > 0);
    return count;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    ssize_t count = NEXT(recvmsg)(fd, message, flags);
    note_input(count > 0);
    return count;
}
