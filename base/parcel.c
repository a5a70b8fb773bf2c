#include "base/parcel.h"

#include <string.h>

typedef struct {
    _Alignas(struct cmsghdr) char bytes[CMSG_SPACE(PARCEL_MOST_FDS * sizeof(int))];
} Enclosure;

ssize_t parcel_send(int socket, Parcel parcel, int flags)
{
    Enclosure control = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){parcel.data, parcel.size}, .msg_iovlen = 1};
    if (parcel.peer) {
        message.msg_name = &parcel.peer->name;
        message.msg_namelen = parcel.peer->size;
    }
    size_t fd_bytes = parcel.fd_count * sizeof *parcel.fds;
    if (fd_bytes) {
        struct cmsghdr rights = {CMSG_LEN(fd_bytes), SOL_SOCKET, SCM_RIGHTS};
        memcpy(control.bytes, &rights, sizeof rights);
        memcpy(control.bytes + CMSG_LEN(0), parcel.fds, fd_bytes);
        message.msg_control = control.bytes;
        message.msg_controllen = CMSG_SPACE(fd_bytes);
    }
    return sendmsg(socket, &message, flags | MSG_NOSIGNAL);
}

ssize_t parcel_receive(int socket, Parcel *parcel, int flags)
{
    Enclosure control;
    struct msghdr message = {.msg_name = parcel->peer ? &parcel->peer->name : NULL,
                             .msg_namelen = parcel->peer ? sizeof parcel->peer->name : 0,
                             .msg_iov = &(struct iovec){parcel->data, parcel->size},
                             .msg_iovlen = 1,
                             .msg_control = control.bytes,
                             .msg_controllen = CMSG_LEN(parcel->fd_count * sizeof *parcel->fds)};
    ssize_t count = recvmsg(socket, &message, flags | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *rights = count < 0 ? NULL : CMSG_FIRSTHDR(&message);
    size_t fd_bytes = rights ? rights->cmsg_len - CMSG_LEN(0) : 0;
    if (fd_bytes)
        memcpy(parcel->fds, CMSG_DATA(rights), fd_bytes);
    parcel->fd_count = fd_bytes / sizeof *parcel->fds;
    if (parcel->peer)
        parcel->peer->size = message.msg_namelen;
    return count;
}
