#include "jdk/io/socket.h"

#include <netinet/ip.h>
#include <poll.h>
#include <sys/param.h>
#include <unistd.h>

#include "host/snapshot/moment.h"
#include "jdk/release.h"
#include "os/clock.h"
#include "runtime/resources/mappings.h"

const char *socket_exception_for(int error)
{
    switch (error) {
    case EPROTO:
        return "java/net/ProtocolException";
    case ECONNREFUSED:
    case ETIMEDOUT:
    case ENOTCONN:
        return "java/net/ConnectException";
    case EHOSTUNREACH:
        return "java/net/NoRouteToHostException";
    case EADDRINUSE:
    case EADDRNOTAVAIL:
    case EACCES:
        return "java/net/BindException";
    default:
        return JDK_SOCKET_EXCEPTION;
    }
}

int64_t check_socket(Thread *t, int64_t result)
{
    if (result < 0)
        throw_errno(t, socket_exception_for(errno));
    return result;
}

int socket_open(const Thread *t, int family, int type)
{
    int fd = descriptors_admit(t, socket(family, type | SOCK_CLOEXEC, 0));
    if (fd < 0)
        return -1;

    /* On a new socket of the right family only the last can fail, before Linux 4.20. */
    if (family == AF_INET6)
        socket_set_int(fd, IPPROTO_IPV6, IPV6_V6ONLY, false);
    if (family == AF_INET6 && type == SOCK_DGRAM)
        socket_set_int(fd, IPPROTO_IPV6, IPV6_MULTICAST_HOPS, 1);
    if (family == AF_INET && type == SOCK_DGRAM)
        socket_set_int(fd, IPPROTO_IP, IP_MULTICAST_ALL, false);
    if (family == AF_INET6 && type == SOCK_DGRAM && release_is(IN_25))
        socket_set_int(fd, IPPROTO_IPV6, IPV6_MULTICAST_ALL, false);
    return fd;
}

int socket_bind(Thread *t, int fd, const Address *address)
{
    /* Java refuses 127.x.x.255, which Linux would take for a broadcast address. */
    const uint32_t broadcast = 0x7f0000ff;
    if (!address_is_v6(address) && (ntohl(address->v4.sin_addr.s_addr) & broadcast) == broadcast) {
        errno = EADDRNOTAVAIL;
        return -1;
    }
    return SYSTEM_CALL_ONCE(t, ports_bind(t->isolate, fd, address, false));
}

int socket_listen(Thread *t, int fd, int backlog)
{
    return SYSTEM_CALL_ONCE(t, listeners_listen(t->isolate, t, fd, backlog));
}

bool socket_route(Thread *t, int fd, Address *peer)
{
    return SYSTEM_CALL_ONCE(t, ports_route(t->isolate, fd, peer));
}

void socket_note_read(Thread *t, int fd, ssize_t count)
{
    if (count <= 0)
        return;
    sockets_note_read(isolate_sockets(t), fd);
    if (!sockets_is_probe(isolate_sockets(t), fd))
        rest_note_input(t);
}

typedef struct {
    Sockets *sockets;
    int fd;
    WriteKind kind;
    const struct iovec *parts;
    ssize_t written;
} SocketWrite;

static void end_write(void *context)
{
    const SocketWrite *done = context;
    sockets_end_write(done->sockets, done->fd, done->kind, done->parts, done->written);
}

/* A request for a thread signals those that wait, which cuts a blocking write short. The program
 * has done nothing to expect that, so the write goes on. */
static ssize_t write_whole(Thread *t, int fd, const struct iovec *parts, int count)
{
    ssize_t total = 0;
    for (size_t done = 0;;) {
        blocking_begin(t);
        ssize_t written = count == 1 || done ? write(fd, (const char *)parts->iov_base + done,
                                                     parts->iov_len - done)
                                             : writev(fd, parts, count);
        bool is_cut = (t->carrier.attention & ATTENTION_LAUNCH) && (written > 0 || errno == EINTR);
        bool has_ended_part = done && written > 0 && done + written == parts->iov_len;
        total += MAX(written, 0);
        if (!blocking_end(t) || !(is_cut || has_ended_part) || !total)
            return total ? total : written;
        for (done += MAX(written, 0); count && done >= parts->iov_len; count--)
            done -= parts++->iov_len;
        if (!count)
            return total;
    }
}

/* The parts may lie in a mapped file, which can be cut at any time. */
ssize_t socket_write(Thread *t, int fd, const struct iovec *parts, int count)
{
    WriteKind kind = count > 0 ? sockets_begin_write(isolate_sockets(t), fd) : WRITE_UNFOLLOWED;
    char head[SOCKET_HEAD_BYTES];
    if (kind == WRITE_LAST &&
        !mappings_copy(t, head, parts->iov_base, MIN(parts->iov_len, sizeof head)))
        return -1;
    ssize_t written = kind == WRITE_LAST
                          ? SYSTEM_CALL_ONCE(t, sockets_write_last(fd, parts, count, head))
                          : write_whole(t, fd, parts, count);
    if (kind != WRITE_UNFOLLOWED && written > 0 && !exception_pending(t))
        mappings_attempt(t, end_write,
                         &(SocketWrite){isolate_sockets(t), fd, kind, parts, written});
    return written;
}

/* To the program, a connection that is held is one that was aborted. */
static int pass_gate(Thread *t, int accepted, struct sockaddr *peer, socklen_t *size,
                     socklen_t room)
{
    int passed = gate_pass(t->isolate, accepted);
    if (passed < 0) {
        moment_watch(t->isolate);
        errno = ECONNABORTED;
    } else if (passed != accepted) {
        *size = room;
        getpeername(passed, peer, size);
    }
    return passed;
}

static int accept_and_note(Thread *t, int fd, struct sockaddr *peer, socklen_t *size)
{
    const socklen_t room = *size;
    int accepted;
    do {
        if (!descriptors_has_room(t))
            return -1;
        accepted = SYSTEM_WAIT(t, accept4(fd, peer, size, SOCK_CLOEXEC));
        if (accepted >= 0 && UNLIKELY(gate_is_in_use(&t->isolate->snapshot.gate)))
            accepted = pass_gate(t, accepted, peer, size, room);
    } while (accepted < 0 && errno == ECONNABORTED && !exception_pending(t));
    accepted = descriptors_admit(t, accepted);
    sockets_note_accept(isolate_sockets(t), fd, accepted, isolate_spec(t)->port_line.probe_port);
    if (accepted >= 0 && !sockets_is_probe(isolate_sockets(t), accepted))
        rest_note_input(t);
    return accepted;
}

int socket_accept(Thread *t, int fd, struct sockaddr *peer, socklen_t *size)
{
    Sockets *sockets = isolate_sockets(t);
    bool is_early = !sockets->is_draining;
    sockets->early_accepts += is_early;
    int accepted = accept_and_note(t, fd, peer, size);
    sockets->early_accepts -= is_early;
    return accepted;
}

int32_t socket_connect(Thread *t, Handle descriptor, const struct sockaddr *peer, socklen_t size)
{
    int fd = descriptor_for_kernel(t, descriptor);
    if (SYSTEM_CALL_ONCE(t, connect(fd, peer, size)) == 0)
        return 1;
    if (errno == EINPROGRESS)
        return IO_UNAVAILABLE;
    return errno == EINTR ? IO_INTERRUPTED : check_socket(t, IO_THROWN);
}

int socket_poll(Thread *t, int fd, short events, int64_t deadline)
{
    struct pollfd entry = {.fd = fd, .events = events};
    int64_t left = deadline - clock_now();
    left = MAX(left, 0);
    struct timespec timeout = {left / NS_PER_SECOND, left % NS_PER_SECOND};
    blocking_note_deadline(t, deadline);
    return SYSTEM_WAIT(t, ppoll(&entry, 1, deadline == NO_DEADLINE ? NULL : &timeout, NULL));
}

int socket_connect_result(int fd)
{
    int error;
    if (socket_get_int(fd, SOL_SOCKET, SO_ERROR, &error) < 0)
        return -1;
    errno = error;
    return error ? -1 : 0;
}

int socket_local_address(const Thread *t, int fd, Address *address)
{
    *address = (Address){.v6 = {0}};
    if (getsockname(fd, &address->any, &(socklen_t){sizeof *address}) < 0)
        return -1;
    ports_present(t->isolate, fd, address);
    return 0;
}

int socket_peer_address(int fd, Address *address)
{
    *address = (Address){.v6 = {0}};
    return getpeername(fd, &address->any, &(socklen_t){sizeof *address});
}

int socket_get_option(int fd, int level, int name, int *value)
{
    int result = socket_get_int(fd, level, name, value);
    if (level == SOL_SOCKET && (name == SO_SNDBUF || name == SO_RCVBUF))
        *value /= 2; /* Linux doubles what it is asked for. */
    return result;
}

int socket_set_option(int fd, int level, int name, int value)
{
    enum { SMALLEST_RECEIVE_BUFFER = 1024 };
    if (level == SOL_SOCKET && name == SO_RCVBUF)
        value = MAX(value, SMALLEST_RECEIVE_BUFFER);
    if (level == IPPROTO_IP && name == IP_TOS) {
        /* Fails harmlessly on an IPv4 socket. */
        socket_set_int(fd, IPPROTO_IPV6, IPV6_TCLASS, value);
        value &= IPTOS_TOS_MASK | IPTOS_PREC_MASK;
    }
    return socket_set_int(fd, level, name, value);
}
