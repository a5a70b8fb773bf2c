/* port_talk.h: what an isolate and the server say to each other about TCP ports.
 *
 * The server keeps a copy of each listening socket on a fixed port, so that the kernel's queue
 * outlives the isolate. Isolates have descriptor tables of their own, and some have processes of
 * their own, so sockets travel in datagrams on a Unix socket. Its name is abstract, and an isolate
 * opens a socket for each question: one that never listens holds nothing. */
#ifndef BASE_PORT_TALK_H
#define BASE_PORT_TALK_H

#include "base/parcel.h"
#include "base/port_line.h"
#include "base/socket_address.h"

typedef enum {
    ASK_BIND,       /* Where is `address` to lie? A socket that is held comes with the answer. */
    ASK_CONNECT,    /* Is the port of `address` its own, though it does not listen yet? */
    TELL_LISTEN,    /* With the socket, which listens for `address` and is not private. */
    TELL_CLOSE,     /* It is done with `socket`. */
    TELL_OPENED,    /* PORTS_OPEN is done, or has failed for `address` with `error`. */
    TELL_WITHDRAWN, /* The first half of PORTS_DRAIN is done. */
    TELL_DRAINED,   /* So is the second. */
} PortTopic;

typedef struct {
    int64_t run;
    uint64_t ticket;
    uint32_t topic;
    int32_t error;
    uint64_t socket; /* Its inode. */
    Address address; /* As the program has given it. */
} PortQuestion;

typedef struct {
    uint16_t host_port; /* 0 for any. */
    bool is_preference; /* If host_port is taken, any will do. */
    bool is_private;    /* Another version has the port: listen on loopback until PORTS_OPEN. */
    bool is_claimed;    /* For ASK_CONNECT; and after TELL_CLOSE, if the socket stays open. */
} PortAnswer;

ParcelPeer port_talk_peer(uint64_t number);

/* sendmsg(2) and recvmsg(2) for one datagram, with at most one descriptor: -1 stands for none. peer
 * is NULL for a connected socket. A datagram of the wrong size is dropped, with EBADMSG. */
bool port_talk_send(int line, ParcelPeer *peer, const void *data, size_t size, int fd);
bool port_talk_receive(int line, ParcelPeer *peer, void *data, size_t size, int *fd);

#endif
