#include "admin/cells/link.h"
#include "base/parcel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE_BYTES = 64 * 1024 };

typedef struct Letter {
    STAILQ_ENTRY(Letter) link;
    int fds[MESSAGE_MOST_FDS]; /* They go with the first byte. */
    size_t fd_count;
    size_t size;
    size_t sent;
    char bytes[];
} Letter;

bool link_open(CellLink *link, int fd, int poller, void *token)
{
    *link = (CellLink){.fd = fd, .poller = poller, .token = token};
    STAILQ_INIT(&link->unsent);
    return epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {token}}) == 0;
}

static void close_descriptors(Letter *letter)
{
    while (letter->fd_count > 0)
        close(letter->fds[--letter->fd_count]);
}

static void drop_first(CellLink *link)
{
    Letter *letter = STAILQ_FIRST(&link->unsent);
    STAILQ_REMOVE_HEAD(&link->unsent, link);
    close_descriptors(letter);
    free(letter);
}

void link_free(CellLink *link)
{
    epoll_ctl(link->poller, EPOLL_CTL_DEL, link->fd, NULL);
    while (!STAILQ_EMPTY(&link->unsent))
        drop_first(link);
    out_bytes_free(&link->received);
}

/* ---- Sending ---- */

static ssize_t send_part(const CellLink *link, Letter *letter)
{
    Parcel rest = {letter->bytes + letter->sent, letter->size - letter->sent, letter->fds,
                   letter->fd_count, NULL};
    return parcel_send(link->fd, rest, MSG_DONTWAIT);
}

/* After any other error, such as too many descriptors on their way, the next message tries again.
 * A cell that has gone is found out through its process. */
void link_flush(CellLink *link)
{
    bool lacks_room = false;
    for (Letter *letter; (letter = STAILQ_FIRST(&link->unsent));) {
        ssize_t count = send_part(link, letter);
        if (count < 0) {
            lacks_room = errno == EAGAIN;
            break;
        }
        close_descriptors(letter);
        letter->sent += (size_t)count;
        if (letter->sent == letter->size)
            drop_first(link);
    }
    if (lacks_room != link->awaits_room)
        epoll_ctl(link->poller, EPOLL_CTL_MOD, link->fd,
                  &(struct epoll_event){EPOLLIN | (lacks_room ? EPOLLOUT : 0), {link->token}});
    link->awaits_room = lacks_room;
}

static bool enclose(Letter *letter, const int *fds)
{
    for (size_t i = 0; fds && i < MESSAGE_MOST_FDS && fds[i] >= 0; i++) {
        letter->fds[i] = fcntl(fds[i], F_DUPFD_CLOEXEC, 0);
        if (letter->fds[i] < 0) {
            close_descriptors(letter);
            return false;
        }
        letter->fd_count++;
    }
    return true;
}

bool link_send(CellLink *link, MessageHead head, Wire *wire, const int *fds)
{
    head.size = (uint32_t)wire->out.size;
    Letter *letter =
        wire_has_failed(wire) ? NULL : malloc(sizeof *letter + sizeof head + head.size);
    if (letter) {
        *letter = (Letter){.size = sizeof head + head.size};
        memcpy(letter->bytes, &head, sizeof head);
        if (head.size)
            memcpy(letter->bytes + sizeof head, wire->out.data, head.size);
    }
    wire_free(wire);
    if (!letter || !enclose(letter, fds)) {
        free(letter);
        return false;
    }
    STAILQ_INSERT_TAIL(&link->unsent, letter, link);
    link_flush(link);
    return true;
}

/* ---- Receiving ---- */

bool link_receive(CellLink *link)
{
    char piece[PIECE_BYTES];
    ssize_t count = link->is_closed ? -1 : recv(link->fd, piece, sizeof piece, MSG_DONTWAIT);
    if (count > 0) {
        out_bytes_add(&link->received, piece, (size_t)count);
    } else if (!link->is_closed && (count == 0 || errno == ECONNRESET)) {
        link->is_closed = true;
        epoll_ctl(link->poller, EPOLL_CTL_DEL, link->fd, NULL);
    }
    return count > 0;
}

/* A link that has nothing waiting holds no memory. */
static void drop_consumed(CellLink *link)
{
    OutBytes *received = &link->received;
    received->size -= link->consumed;
    if (!received->size)
        out_bytes_free(received);
    else if (link->consumed)
        memmove(received->data, received->data + link->consumed, received->size);
    link->consumed = 0;
}

LinkFind link_take(CellLink *link, MessageHead *head, const char **body)
{
    size_t left = link->received.size - link->consumed;
    *head = (MessageHead){0};
    if (left >= sizeof *head)
        memcpy(head, link->received.data + link->consumed, sizeof *head);
    if (link->received.has_failed || head->size > MESSAGE_MOST_BYTES) {
        out_bytes_free(&link->received);
        link->consumed = 0;
        return LINK_GARBLED;
    }
    if (left < sizeof *head + head->size) {
        drop_consumed(link);
        return LINK_EMPTY;
    }
    *body = link->received.data + link->consumed + sizeof *head;
    link->consumed += sizeof *head + head->size;
    return LINK_MESSAGE;
}
