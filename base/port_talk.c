#include "base/port_talk.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

PortPeer port_talk_peer(uint64_t number)
{
    PortPeer peer = {.name.sun_family = AF_UNIX};
    int length = snprintf(peer.name.sun_path + 1, sizeof peer.name.sun_path - 1,
                          "atoll-ports-%016" PRIx64, number);
    peer.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return peer;
}

bool port_talk_send(int line, const PortPeer *peer, const void *data, size_t size, int fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof fd)] = {0};
    struct cmsghdr rights = {CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(control, &rights, sizeof rights);
    memcpy(control + CMSG_LEN(0), &fd, sizeof fd);
    struct msghdr message = {
        .msg_name = peer ? (void *)&peer->name : NULL,
        .msg_namelen = peer ? peer->size : 0,
        .msg_iov = &(struct iovec){(void *)data, size},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = fd < 0 ? 0 : sizeof control,
    };
    return sendmsg(line, &message, MSG_NOSIGNAL) >= 0;
}

/* The length of the buffer is not rounded up, so that the kernel drops a second descriptor. */
bool port_talk_receive(int line, PortPeer *peer, void *data, size_t size, int *fd)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof *fd)] = {0};
    struct msghdr message = {
        .msg_name = peer ? &peer->name : NULL,
        .msg_namelen = peer ? sizeof peer->name : 0,
        .msg_iov = &(struct iovec){data, size},
        .msg_iovlen = 1,
        .msg_control = control,
        .msg_controllen = CMSG_LEN(sizeof *fd),
    };
    *fd = -1;
    ssize_t count = recvmsg(line, &message, MSG_CMSG_CLOEXEC | MSG_TRUNC);
    if (count < 0)
        return false;
    if (message.msg_controllen == CMSG_LEN(sizeof *fd))
        memcpy(fd, control + CMSG_LEN(0), sizeof *fd);
    if (peer)
        peer->size = message.msg_namelen;
    if ((size_t)count == size)
        return true;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = EBADMSG;
    return false;
}
