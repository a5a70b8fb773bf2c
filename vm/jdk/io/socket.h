/* socket.h: what every kind of socket needs.
 *
 * Unless noted, these return -1 with errno set if they fail, and do not collect. */
#ifndef VM_JDK_IO_SOCKET_H
#define VM_JDK_IO_SOCKET_H

#include "jdk/io/address.h"
#include "os/socket_swap.h"

#define JDK_PORT_UNREACHABLE_EXCEPTION "java/net/PortUnreachableException"

enum { MAX_DATAGRAM_BYTES = 65536 };

/* The kind of SocketException that suits an error. */
const char *socket_exception_for(int error);

/* Returns result. If result is negative, throws that for errno. */
int64_t check_socket(Thread *t, int64_t result);

/* A socket with Java's defaults, within the isolate's limit on open files. */
int socket_open(const Thread *t, int family, int type);

/* These two may collect. */
int socket_bind(Thread *t, int fd, const Address *address);
int socket_listen(Thread *t, int fd, int backlog);

/* Call before connecting; see ports_route. May collect. */
bool socket_route(Thread *t, int fd, Address *peer);

static inline Sockets *isolate_sockets(const Thread *t)
{
    return &t->isolate->resources.listeners.sockets;
}

/* Call when a read has got count bytes, or failed. May collect. */
void socket_note_read(Thread *t, int fd, ssize_t count);

/* One writev(2) to a descriptor of any kind, which may collect. */
ssize_t socket_write(Thread *t, int fd, const struct iovec *parts, int count);

/* One try at accept(2), which may collect. size is in and out. */
int socket_accept(Thread *t, int fd, struct sockaddr *peer, socklen_t *size);

/* One try at connect(2), for a channel: returns 1 or an IOStatus, and may throw. */
int32_t socket_connect(Thread *t, Handle descriptor, const struct sockaddr *peer, socklen_t size);

/* One poll(2), which may collect, until a deadline on clock_now's scale or NO_DEADLINE. Returns
 * 1 if the socket is ready, and 0 if the time is up. */
int socket_poll(Thread *t, int fd, short events, int64_t deadline);

/* The outcome of a connection that was started without waiting. */
int socket_connect_result(int fd);

int socket_local_address(const Thread *t, int fd, Address *address);
int socket_peer_address(int fd, Address *address);

/* As socket_get_int and socket_set_int, with Java's corrections to buffer sizes and to the type of
 * service. */
int socket_get_option(int fd, int level, int name, int *value);
int socket_set_option(int fd, int level, int name, int value);

#endif
