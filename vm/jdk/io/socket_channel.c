/* socket_channel.c: sun.nio.ch.Net and stream sockets, which java.net.Socket uses too. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "jdk/io/socket.h"

CONSTANT_NATIVE(net_yes, true)
CONSTANT_NATIVE(net_no, false)
CONSTANT_NATIVE(net_no_exclusive_bind, -1)
CONSTANT_NATIVE(net_poll_in, POLLIN)
CONSTANT_NATIVE(net_poll_out, POLLOUT)
CONSTANT_NATIVE(net_poll_error, POLLERR)
CONSTANT_NATIVE(net_poll_hangup, POLLHUP)
CONSTANT_NATIVE(net_poll_invalid, POLLNVAL)

static int32_t net_socket(Thread *t, bool prefer_ipv6, bool is_stream, bool reuse_address,
                          UNUSED bool fast_loopback)
{
    int family = prefer_ipv6 && address_ipv6_enabled(t) ? AF_INET6 : AF_INET;
    if (exception_pending(t))
        return -1;
    int fd = check_socket(t, socket_open(t, family, is_stream ? SOCK_STREAM : SOCK_DGRAM));
    if (fd >= 0 && reuse_address)
        socket_set_int(fd, SOL_SOCKET, SO_REUSEADDR, true);
    return fd;
}

static void net_bind(Thread *t, Handle descriptor, bool prefer_ipv6, UNUSED bool is_exclusive,
                     Handle inet, int32_t port)
{
    Address address;
    if (address_for_socket(t, inet, port, prefer_ipv6, &address))
        check_socket(t, socket_bind(t, descriptor_for_kernel(t, descriptor), &address));
}

static void net_listen(Thread *t, Handle descriptor, int32_t backlog)
{
    check_socket(t, socket_listen(t, descriptor_for_kernel(t, descriptor), backlog));
}

static int32_t net_connect(Thread *t, bool prefer_ipv6, Handle descriptor, Handle inet,
                           int32_t port)
{
    Address peer;
    if (!address_for_socket(t, inet, port, prefer_ipv6, &peer))
        return IO_THROWN;
    if (!socket_route(t, descriptor_for_kernel(t, descriptor), &peer))
        return check_socket(t, IO_THROWN);
    return socket_connect(t, descriptor, &peer.any, address_size(&peer));
}

static int32_t net_accept(Thread *t, Handle descriptor, Handle accepted, Handle peers)
{
    Address peer = {.v6 = {0}};
    socklen_t size = sizeof peer;
    int fd = io_status(t, socket_accept(t, descriptor_for_kernel(t, descriptor), &peer.any, &size));
    if (fd < 0 || exception_pending(t))
        return fd;

    Object *inet = address_to_inet(t, &peer, NULL);
    Object *address = call_new(t, "java/net/InetSocketAddress", "(Ljava/net/InetAddress;I)V", inet,
                               address_port(&peer));
    if (!address) {
        sockets_forget(isolate_sockets(t), fd);
        close(fd);
        return IO_THROWN;
    }
    array_set(t, handle_get(peers), 0, address);
    descriptor_set(handle_get(accepted), fd);
    return 1;
}

/* Java numbers the directions as Linux does. */
static void net_shutdown(Thread *t, Handle descriptor, int32_t direction)
{
    if (shutdown(descriptor_for_kernel(t, descriptor), direction) < 0 && errno != ENOTCONN)
        check_socket(t, -1);
}

typedef int AddressQuery(const Thread *t, int fd, Address *address);

static int query_peer(UNUSED const Thread *t, int fd, Address *address)
{
    return socket_peer_address(fd, address);
}

static int32_t query_port(Thread *t, Handle descriptor, AddressQuery *query)
{
    Address address;
    check_socket(t, query(t, descriptor_for_kernel(t, descriptor), &address));
    return address_port(&address);
}

static Object *query_inet(Thread *t, Handle descriptor, AddressQuery *query)
{
    Address address;
    if (check_socket(t, query(t, descriptor_for_kernel(t, descriptor), &address)) < 0)
        return NULL;
    return address_to_inet(t, &address, NULL);
}

static int32_t net_local_port(Thread *t, Handle descriptor)
{
    return query_port(t, descriptor, socket_local_address);
}

static int32_t net_remote_port(Thread *t, Handle descriptor)
{
    return query_port(t, descriptor, query_peer);
}

static Object *net_local_inet(Thread *t, Handle descriptor)
{
    return query_inet(t, descriptor, socket_local_address);
}

static Object *net_remote_inet(Thread *t, Handle descriptor)
{
    return query_inet(t, descriptor, query_peer);
}

static int32_t net_get_option(Thread *t, Handle descriptor, bool corrects, int32_t level,
                              int32_t name)
{
    int fd = descriptor_for_kernel(t, descriptor);
    int value;
    if ((corrects ? socket_get_option : socket_get_int)(fd, level, name, &value) < 0)
        throw_errno(t, JDK_SOCKET_EXCEPTION);
    return value;
}

static void net_set_option(Thread *t, Handle descriptor, bool corrects, int32_t level, int32_t name,
                           int32_t value, UNUSED bool is_ipv6)
{
    int fd = descriptor_for_kernel(t, descriptor);
    if ((corrects ? socket_set_option : socket_set_int)(fd, level, name, value) < 0)
        throw_errno(t, JDK_SOCKET_EXCEPTION);
}

/* Returns the events that have happened, which after an interruption are none. */
static int32_t net_poll(Thread *t, Handle descriptor, int32_t events, int64_t millis)
{
    struct pollfd entry = {.fd = descriptor_for_kernel(t, descriptor), .events = (short)events};
    int timeout = millis < 0 ? -1 : (int)MIN(millis, INT32_MAX);
    note_timeout(t, timeout);
    if (SYSTEM_WAIT(t, poll(&entry, 1, timeout)) >= 0)
        return entry.revents;
    if (errno != EINTR)
        check_socket(t, -1);
    return 0;
}

static bool net_poll_connect(Thread *t, Handle descriptor, int64_t millis)
{
    int32_t events = net_poll(t, descriptor, POLLOUT, millis);
    if (!events || check_socket(t, socket_connect_result(descriptor_for_kernel(t, descriptor))) < 0)
        return false;
    errno = ENOTCONN;
    return check_socket(t, events & POLLHUP ? -1 : 0) == 0;
}

static int32_t net_available(Thread *t, Handle descriptor)
{
    int count = 0;
    check_socket(t, ioctl(descriptor_for_kernel(t, descriptor), FIONREAD, &count));
    return count;
}

static int32_t net_send_urgent(Thread *t, Handle descriptor, int8_t byte)
{
    int fd = descriptor_for_kernel(t, descriptor);
    return io_status(t, SYSTEM_CALL_ONCE(t, send(fd, &byte, 1, MSG_OOB)));
}

static bool net_discard_urgent(Thread *t, Handle descriptor)
{
    char byte;
    return recv(descriptor_for_kernel(t, descriptor), &byte, 1, MSG_OOB) > 0;
}

static const Native net_natives[] = {
    NATIVE("isIPv6Available0()Z", address_ipv6_enabled),
    NATIVE("isReusePortAvailable0()Z", net_yes),
    NATIVE("isExclusiveBindAvailable()I", net_no_exclusive_bind),
    NATIVE("shouldShutdownWriteBeforeClose0()Z", net_no),
    NATIVE("shouldSetBothIPv4AndIPv6Options0()Z", net_yes),
    NATIVE("canIPv6SocketJoinIPv4Group0()Z", net_yes),
    NATIVE("canJoin6WithIPv4Group0()Z", net_no),
    NATIVE("canUseIPv6OptionsWithIPv4LocalAddress0()Z", net_yes),
    NATIVE("pollinValue()S", net_poll_in),
    NATIVE("polloutValue()S", net_poll_out),
    NATIVE("pollconnValue()S", net_poll_out),
    NATIVE("pollerrValue()S", net_poll_error),
    NATIVE("pollhupValue()S", net_poll_hangup),
    NATIVE("pollnvalValue()S", net_poll_invalid),
    NATIVE("socket0(ZZZZ)I", net_socket),
    NATIVE("bind0(LZZLI)V", net_bind),
    NATIVE("listen(LI)V", net_listen),
    NATIVE("connect0(ZLLI)I", net_connect),
    NATIVE("accept(LLL)I", net_accept),
    NATIVE("shutdown(LI)V", net_shutdown),
    NATIVE("localPort(L)I", net_local_port),
    NATIVE("remotePort(L)I", net_remote_port),
    NATIVE("localInetAddress(L)L", net_local_inet),
    NATIVE("remoteInetAddress(L)L", net_remote_inet),
    NATIVE("getIntOption0(LZII)I", net_get_option),
    NATIVE("setIntOption0(LZIIIZ)V", net_set_option),
    NATIVE("poll(LIJ)I", net_poll),
    NATIVE("pollConnect(LJ)Z", net_poll_connect),
    NATIVE("available(L)I", net_available),
    NATIVE("sendOOB(LB)I", net_send_urgent),
    NATIVE("discardOOB(L)Z", net_discard_urgent),
    NATIVE_NOTHING("initIDs()V"),
};

/* Sockets are written and closed through the natives of file_channel.c. */

static int64_t stream_read_status(Thread *t, int64_t result)
{
    if (result < 0 && errno == ECONNRESET) {
        exception_throw(t, "sun/net/ConnectionResetException", "Connection reset");
        return IO_THROWN;
    }
    return io_read_status(t, result);
}

static int32_t stream_read(Thread *t, Handle descriptor, void *data, int32_t size)
{
    int fd = descriptor_for_kernel(t, descriptor);
    sockets_note_want(isolate_sockets(t), fd);
    ssize_t result = SYSTEM_WAIT(t, read(fd, data, size));
    socket_note_read(t, fd, result);
    return stream_read_status(t, result);
}

static int64_t stream_readv(Thread *t, Handle descriptor, const struct iovec *parts, int32_t count)
{
    int fd = descriptor_for_kernel(t, descriptor);
    sockets_note_want(isolate_sockets(t), fd);
    ssize_t result = SYSTEM_WAIT(t, readv(fd, parts, count));
    socket_note_read(t, fd, result);
    return stream_read_status(t, result);
}

static const Native dispatcher_natives[] = {
    NATIVE("read0(LJI)I", stream_read),
    NATIVE("readv0(LJI)J", stream_readv),
};

static void asynchronous_check_connect(Thread *t, int32_t fd)
{
    check_socket(t, socket_connect_result(fd));
}

static const Native asynchronous_natives[] = {
    NATIVE("checkConnect(I)V", asynchronous_check_connect),
};

const NativeClass socket_channel_natives[] = {
    NATIVE_CLASS("sun/nio/ch/Net", net_natives),
    NATIVE_CLASS("sun/nio/ch/SocketDispatcher", dispatcher_natives),
    NATIVE_CLASS("sun/nio/ch/UnixAsynchronousSocketChannelImpl", asynchronous_natives),
    {0},
};
