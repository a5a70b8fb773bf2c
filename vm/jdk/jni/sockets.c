/* Lets the VM see the sockets of native code, such as Netty's epoll transport, so that its ports
 * are listed, mapped and handed over as Java's are, and its requests wake an isolate.
 *
 * The dynamic linker looks in the executable first, so a library's calls come here and are passed
 * on to the C library. So do the VM's own, which are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/socket_address.h"
#include "jdk/jni/env.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"

#define NEXT(function)                             \
    __extension__({                                \
        static __typeof__(function) *_Atomic next; \
        if (!next)                                 \
            next = dlsym(RTLD_NEXT, #function);    \
        atomic_load(&next);                        \
    })

/* The C library's other names for the two that signal handlers and new children call too, where
 * dlsym is not safe. AddressSanitizer checks the buffer of each read. */
int library_close(int fd) __asm__("__close");
#ifdef ATOLL_SANITIZE
ssize_t library_read(int fd, void *buf, size_t n) __asm__("__interceptor_read");
#else
ssize_t library_read(int fd, void *buf, size_t n) __asm__("__read");
#endif

/* They call write too. That is looked up beforehand, so that a preloaded library still sees it. */
#ifdef ATOLL_SANITIZE
ssize_t first_write(int fd, const void *buf, size_t n) __asm__("__interceptor_write");
#else
ssize_t first_write(int fd, const void *buf, size_t n) __asm__("__write");
#endif
static __typeof__(write) *library_write = first_write;

#ifndef ATOLL_SANITIZE
__attribute__((constructor)) static void find_write(void)
{
    library_write = NEXT(write);
}
#endif

/* The linker's marks around the executable's code. */
extern const char program_start[] __asm__("__executable_start");
extern const char program_end[] __asm__("__etext");

/* The VM is acting for a library, and its own calls come here meanwhile. */
static _Thread_local bool is_in_vm;

#define IN_VM(call)                      \
    __extension__({                      \
        is_in_vm = true;                 \
        __typeof__(call) value = (call); \
        is_in_vm = false;                \
        value;                           \
    })

/* NULL unless a hosted isolate's native code is calling. A thread that is none of the isolate's
 * belongs to the host, or else a library has started it for itself. */
static Isolate *isolate_calling_from(const char *address)
{
    JniVm *vm = jni_created_vm();
    Isolate *isolate = vm ? atomic_load(&vm->isolate) : NULL;
    if (!isolate || is_in_vm || !isolate_is_hosted(isolate))
        return NULL;
    const Thread *t = carrier_current();
    if (t ? t->library.is_in_native_code : address < program_start || address >= program_end)
        return isolate;
    return NULL;
}

#define CALLER() isolate_calling_from(__builtin_return_address(0))

/* A child that native code has forked has only copies of the descriptors. */
static bool is_in_child(const Isolate *isolate)
{
    return getpid() != isolate->resources.pid.host;
}

#define OWNER() unless_in_child(CALLER())

static Isolate *unless_in_child(Isolate *isolate)
{
    return isolate && !is_in_child(isolate) ? isolate : NULL;
}

static Sockets *sockets_of(Isolate *isolate)
{
    return &isolate->resources.listeners.sockets;
}

static bool is_followed(Isolate *isolate, int fd)
{
    return isolate && sockets_state(sockets_of(isolate), fd) != SOCKET_UNKNOWN;
}

/* ---- Ports ---- */

static bool take_address(Address *address, const struct sockaddr *given, socklen_t size)
{
    *address = (Address){.v6 = {0}};
    if (given)
        memcpy(address, given, MIN(size, sizeof *address));
    return address_is_internet(address) && size >= address_size(address);
}

int bind(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    Isolate *isolate = OWNER();
    Address address;
    if (isolate && take_address(&address, addr.__sockaddr__, len))
        return IN_VM(ports_bind(isolate, fd, &address, false));
    return NEXT(bind)(fd, addr, len);
}

int listen(int fd, int n)
{
    Isolate *isolate = OWNER();
    return isolate ? IN_VM(listeners_listen(isolate, carrier_current(), fd, n))
                   : NEXT(listen)(fd, n);
}

int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    Isolate *isolate = OWNER();
    Address peer;
    if (!isolate || !take_address(&peer, addr.__sockaddr__, len))
        return NEXT(connect)(fd, addr, len);
    if (!IN_VM(ports_route(isolate, fd, &peer)))
        return -1;
    addr.__sockaddr__ = &peer.any;
    return NEXT(connect)(fd, addr, address_size(&peer));
}

int getsockname(int fd, __SOCKADDR_ARG addr, socklen_t *len)
{
    Isolate *isolate = CALLER();
    Address address;
    if (!is_followed(isolate, fd) || !IN_VM(address_of_socket(fd, &address)))
        return NEXT(getsockname)(fd, addr, len);
    ports_present(isolate, fd, &address);
    memcpy(addr.__sockaddr__, &address, MIN(*len, address_size(&address)));
    *len = address_size(&address);
    return 0;
}

int epoll_ctl(int epfd, int op, int fd, struct epoll_event *event)
{
    Isolate *isolate = CALLER();
    return is_followed(isolate, fd) ? IN_VM(ports_epoll_ctl(isolate, epfd, op, fd, event))
                                    : NEXT(epoll_ctl)(epfd, op, fd, event);
}

int close(int fd)
{
    Isolate *isolate = CALLER();
    if (isolate && (isolate->resources.listeners.open_count || is_followed(isolate, fd)) &&
        !is_in_child(isolate)) {
        is_in_vm = true;
        listeners_note_close(isolate, fd);
        is_in_vm = false;
    }
    return library_close(fd);
}

/* ---- Input ---- */

static void note_input(Isolate *isolate, int fd)
{
    if (!sockets_is_probe(sockets_of(isolate), fd))
        rest_note_native_input(isolate);
}

/* Returns count, and preserves errno. */
static ssize_t note_read(Isolate *isolate, int fd, ssize_t count)
{
    if (isolate && count < 0)
        sockets_note_want(sockets_of(isolate), fd);
    if (isolate && count > 0) {
        sockets_note_read(sockets_of(isolate), fd);
        note_input(isolate, fd);
    }
    return count;
}

static bool is_socket(int fd)
{
    int saved = errno;
    bool result = getsockopt(fd, SOL_SOCKET, SO_TYPE, &(int){0}, &(socklen_t){sizeof(int)}) == 0;
    errno = saved;
    return result;
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
    ssize_t count = library_read(fd, buf, nbytes);
    Isolate *isolate = CALLER();
    if (isolate && (is_followed(isolate, fd) || (count > 0 && is_socket(fd))))
        note_read(isolate, fd, count);
    return count;
}

static int note_accept(Isolate *isolate, int listener, int fd)
{
    if (isolate && fd >= 0) {
        sockets_note_accept(sockets_of(isolate), listener, fd,
                            isolate->options->spec.port_line.probe_port);
        note_input(isolate, fd);
    }
    return fd;
}

int accept(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len)
{
    int connection = NEXT(accept)(fd, addr, addr_len);
    return note_accept(CALLER(), fd, connection);
}

int accept4(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len, int flags)
{
    int connection = NEXT(accept4)(fd, addr, addr_len, flags);
    return note_accept(CALLER(), fd, connection);
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    ssize_t count = NEXT(recv)(fd, buf, n, flags);
    return note_read(CALLER(), fd, count);
}

ssize_t recvfrom(int fd, void *buf, size_t n, int flags, __SOCKADDR_ARG addr, socklen_t *addr_len)
{
    ssize_t count = NEXT(recvfrom)(fd, buf, n, flags, addr, addr_len);
    return note_read(CALLER(), fd, count);
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    ssize_t count = NEXT(recvmsg)(fd, message, flags);
    return note_read(CALLER(), fd, count);
}

/* ---- Output ---- */

/* The value of `call`, which writes the parts, unless they begin the connection's last answer. */
#define WRITE(fd, parts, count, is_plain, call)                                        \
    __extension__({                                                                    \
        Isolate *isolate = (count) > 0 ? CALLER() : NULL;                              \
        WriteKind kind =                                                               \
            isolate ? sockets_begin_write(sockets_of(isolate), fd) : WRITE_UNFOLLOWED; \
        ssize_t written =                                                              \
            kind == WRITE_LAST && (is_plain) ? write_last(fd, parts, count) : (call);  \
        if (isolate)                                                                   \
            sockets_end_write(sockets_of(isolate), fd, kind, parts, written);          \
        written;                                                                       \
    })

static ssize_t write_last(int fd, const struct iovec *parts, int count)
{
    return IN_VM(sockets_write_last(fd, parts, count, parts->iov_base));
}

ssize_t write(int fd, const void *buf, size_t n)
{
    struct iovec whole = {(void *)buf, n};
    return WRITE(fd, &whole, 1, true, library_write(fd, buf, n));
}

ssize_t send(int fd, const void *buf, size_t n, int flags)
{
    struct iovec whole = {(void *)buf, n};
    return WRITE(fd, &whole, 1, !(flags & ~MSG_NOSIGNAL), NEXT(send)(fd, buf, n, flags));
}

ssize_t writev(int fd, const struct iovec *iovec, int count)
{
    return WRITE(fd, iovec, count, true, NEXT(writev)(fd, iovec, count));
}
