#include "jdk/io/legacy.h"

#include <netinet/tcp.h>

#include "os/clock.h"

static const LegacyOption options[] = {
    {0x0001, IPPROTO_TCP, TCP_NODELAY, true}, {0x0003, IPPROTO_IP, IP_TOS, false},
    {0x0004, SOL_SOCKET, SO_REUSEADDR, true}, {0x0008, SOL_SOCKET, SO_KEEPALIVE, true},
    {0x000e, SOL_SOCKET, SO_REUSEPORT, true}, {0x0020, SOL_SOCKET, SO_BROADCAST, true},
    {0x0080, SOL_SOCKET, SO_LINGER, false},   {0x1001, SOL_SOCKET, SO_SNDBUF, false},
    {0x1002, SOL_SOCKET, SO_RCVBUF, false},   {0x1003, SOL_SOCKET, SO_OOBINLINE, true},
};

const LegacyOption *legacy_option(Thread *t, int32_t id)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        if (options[i].id == id)
            return &options[i];
    }
    exception_throw(t, JDK_SOCKET_EXCEPTION, "Invalid option");
    return NULL;
}

static void throw_closed(Thread *t)
{
    exception_throw(t, JDK_SOCKET_EXCEPTION, "Socket closed");
}

int64_t legacy_check(Thread *t, int64_t result, const char *failure)
{
    if (result < 0 && errno == EBADF)
        throw_closed(t);
    else if (result < 0)
        throw_errno_with(t, JDK_SOCKET_EXCEPTION, failure);
    return result;
}

int legacy_require_open(Thread *t, const Object *descriptor)
{
    int fd = descriptor_get(descriptor);
    if (fd < 0)
        throw_closed(t);
    return fd;
}

int legacy_open(Thread *t, int type)
{
    int family = address_ipv6_enabled(t) ? AF_INET6 : AF_INET;
    if (exception_pending(t))
        return -1;
    return legacy_check(t, socket_open(t, family, type), "Error creating socket");
}

int legacy_bind(Thread *t, int fd, Handle inet, int port)
{
    Address address;
    if (fd < 0 || !address_for_socket(t, inet, port, true, &address))
        return -1;
    if (socket_bind(t, fd, &address) < 0) {
        bool is_refused =
            errno == EADDRINUSE || errno == EADDRNOTAVAIL || errno == EPERM || errno == EACCES;
        throw_errno_with(t, is_refused ? "java/net/BindException" : JDK_SOCKET_EXCEPTION,
                         "Bind failed");
        return -1;
    }
    if (legacy_check(t, socket_local_address(t, fd, &address), "Error getting socket name") < 0)
        return -1;
    return address_port(&address);
}

Object *legacy_local_inet(Thread *t, int fd)
{
    Address address;
    if (legacy_check(t, socket_local_address(t, fd, &address), "Error getting socket name") < 0)
        return NULL;
    return address_to_inet(t, &address, NULL);
}

int64_t legacy_deadline(int32_t millis)
{
    return millis > 0 ? clock_after(millis, NS_PER_MS) : NO_DEADLINE;
}

/* While a thread waits, its library.awaited_socket holds the descriptor plus one. A thread that
 * closes the socket clears that member, and then interrupts the wait. */
bool legacy_await(Thread *t, int fd, short events, int64_t deadline, const char *action)
{
    t->library.awaited_socket = fd + 1;
    int result;
    do {
        result = socket_poll(t, fd, events, deadline);
    } while (result < 0 && errno == EINTR && t->library.awaited_socket && !exception_pending(t));

    if (!atomic_exchange(&t->library.awaited_socket, 0))
        throw_closed(t);
    else if (legacy_check(t, result, "select/poll failed") == 0)
        exception_throw(t, "java/net/SocketTimeoutException", "%s timed out", action);
    return !exception_pending(t);
}

static bool cancel_wait(Thread *thread, int64_t fd)
{
    return atomic_compare_exchange_strong(&thread->library.awaited_socket, &(int){(int)fd + 1}, 0);
}

void legacy_close(Thread *t, Handle descriptor, bool only_retires)
{
    int fd = descriptor_get(handle_get(descriptor));
    if (fd < 0)
        return;
    if (!only_retires)
        descriptor_set(handle_get(descriptor), -1);

    /* The number stays taken until the waits have been cancelled, so that no thread ends up waiting
     * on another file that reuses it. */
    descriptor_retire(t, fd);
    interrupt_system_calls(t, cancel_wait, fd);
    if (!only_retires)
        stdio_close(t, fd);
}
