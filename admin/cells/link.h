/* link.h: the server's end of a cell's socket. Nothing here waits, and the caller locks. */
#ifndef ADMIN_CELLS_LINK_H
#define ADMIN_CELLS_LINK_H

#include "cell/protocol.h"
#include "cell/wire.h"

#include <sys/queue.h>

typedef struct {
    int fd;
    int poller; /* An epoll descriptor, on which the link is to be found as `token`. */
    void *token;
    STAILQ_HEAD(, Letter) unsent;
    bool awaits_room;

    /* These belong to the thread that receives. */
    bool is_closed;
    OutBytes received;
    size_t consumed;
} CellLink;

/* False with errno set. Free the link in either case; that does not close fd. */
bool link_open(CellLink *link, int fd, int poller, void *token);
void link_free(CellLink *link);

/* Sends a message, now or when there is room, with copies of fds: MESSAGE_MOST_FDS, or those before
 * a -1. fds may be NULL. Frees the wire. False if out of memory or descriptors. */
bool link_send(CellLink *link, MessageHead head, Wire *wire, const int *fds);

/* Call when the poller says that there is room. */
void link_flush(CellLink *link);

/* Reads some of what has come. False if there was nothing. Needs no lock. */
bool link_receive(CellLink *link);

typedef enum { LINK_EMPTY, LINK_MESSAGE, LINK_GARBLED } LinkFind;

/* Takes the next whole message. Its body is valid until the next call of either. */
LinkFind link_take(CellLink *link, MessageHead *head, const char **body);

#endif
