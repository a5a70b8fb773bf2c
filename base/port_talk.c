#include "base/port_talk.h"

#include <errno.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <unistd.h>

ParcelPeer port_talk_peer(uint64_t number)
{
    ParcelPeer peer = {.name.sun_family = AF_UNIX};
    int length = snprintf(peer.name.sun_path + 1, sizeof peer.name.sun_path - 1,
                          "atoll-ports-%016" PRIx64, number);
    peer.size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    return peer;
}

bool port_talk_send(int line, ParcelPeer *peer, const void *data, size_t size, int fd)
{
    return parcel_send(line, (Parcel){(void *)data, size, &fd, fd >= 0, peer}, 0) >= 0;
}

bool port_talk_receive(int line, ParcelPeer *peer, void *data, size_t size, int *fd)
{
    *fd = -1;
    ssize_t count = parcel_receive(line, &(Parcel){data, size, fd, 1, peer}, MSG_TRUNC);
    if (count < 0 || (size_t)count == size)
        return count >= 0;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = EBADMSG;
    return false;
}
