/* parcel.h: bytes and descriptors together, over a Unix socket.
 *
 * Both functions are one system call, and fail as sendmsg(2) and recvmsg(2) do. */
#ifndef BASE_PARCEL_H
#define BASE_PARCEL_H

#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>

enum { PARCEL_MOST_FDS = 128 };

typedef struct {
    struct sockaddr_un name;
    socklen_t size;
} ParcelPeer;

typedef struct {
    void *data;
    size_t size;
    int *fds;
    size_t fd_count;  /* At most PARCEL_MOST_FDS. */
    ParcelPeer *peer; /* Where it goes or has come from; NULL on a connected socket. */
} Parcel;

/* Never raises SIGPIPE. The descriptors go with the first byte. */
ssize_t parcel_send(int socket, Parcel parcel, int flags);

/* The parcel's counts say how much room there is. fd_count becomes the number that has come, which
 * is less than was sent if there is no room for them here or in the process. They are closed on
 * exec. */
ssize_t parcel_receive(int socket, Parcel *parcel, int flags);

#endif
