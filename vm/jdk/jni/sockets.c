/* Lets the VM see the sockets of native code, such as Netty's epoll transport, so that its ports
 * are listed and its requests wake an isolate.
 *
 * The dynamic linker looks in the executable first, so a library's calls come here and are passed
 * on to the C library. So do the VM's own, which are left alone. */
#include <dlfcn.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "jdk/jni/env.h"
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

/* The C library's other names for the two that signal handlers and new children call too, where
 * dlsym is not safe. AddressSanitizer checks the buffer of each read. */
int library_close(int fd) __asm__("__close");
#ifdef ATOLL_SANITIZE
ssize_t library_read(int fd, void *buf, size_t n) __asm__("__interceptor_read");
#else
ssize_t library_read(int fd, void *buf, size_t n) __asm__("__read");
#endif

/* The linker's marks around the executable's code. */
extern const char program_start[] __asm__("__executable_start");
extern const char program_end[] __asm__("__etext");

/* NULL unless a hosted isolate's native code is calling. A thread that is none of the isolate's
 * belongs to the host, or else a library has started it for itself. */
static Isolate *isolate_calling_from(const char *address)
{
    JniVm *vm = jni_created_vm();
    Isolate *isolate = vm ? atomic_load(&vm->isolate) : NULL;
    if (!isolate || !isolate_is_hosted(isolate))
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
    return getpid() != isolate->resources.pid.number;
}

int listen(int fd, int n)
{
    int64_t opened_at = clock_now();
    int result = NEXT(listen)(fd, n);
    Isolate *isolate = CALLER();
    if (isolate && result == 0 && !is_in_child(isolate))
        listeners_note_open(isolate, carrier_current(), fd, opened_at);
    return result;
}

int close(int fd)
{
    Isolate *isolate = CALLER();
    if (isolate && isolate->resources.listeners.open_count && !is_in_child(isolate))
        listeners_note_close(isolate, fd);
    return library_close(fd);
}

static void note_input(Isolate *isolate, bool has_come)
{
    if (isolate && has_come)
        rest_note_native_input(isolate);
}

static bool is_socket(int fd)
{
    return getsockopt(fd, SOL_SOCKET, SO_TYPE, &(int){0}, &(socklen_t){sizeof(int)}) == 0;
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
    ssize_t count = library_read(fd, buf, nbytes);
    Isolate *isolate = count > 0 ? CALLER() : NULL;
    int saved = errno;
    note_input(isolate, isolate && is_socket(fd));
    errno = saved;
    return count;
}

int accept(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len)
{
    int connection = NEXT(accept)(fd, addr, addr_len);
    note_input(CALLER(), connection >= 0);
    return connection;
}

int accept4(int fd, __SOCKADDR_ARG addr, socklen_t *addr_len, int flags)
{
    int connection = NEXT(accept4)(fd, addr, addr_len, flags);
    note_input(CALLER(), connection >= 0);
    return connection;
}

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    ssize_t count = NEXT(recv)(fd, buf, n, flags);
    note_input(CALLER(), count > 0);
    return count;
}

ssize_t recvfrom(int fd, void *buf, size_t n, int flags, __SOCKADDR_ARG addr, socklen_t *addr_len)
{
    ssize_t count = NEXT(recvfrom)(fd, buf, n, flags, addr, addr_len);
    note_input(CALLER(), count > 0);
    return count;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    ssize_t count = NEXT(recvmsg)(fd, message, flags);
    note_input(CALLER(), count > 0);
    return count;
}
