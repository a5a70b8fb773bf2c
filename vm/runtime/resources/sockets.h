/* sockets.h: what is known of each TCP socket on which a hosted isolate serves, by its descriptor.
 *
 * For an accepted connection that is whose turn it is and how far its answer has come, so that a
 * version that is being replaced can finish its requests. No function takes a lock, collects or
 * throws. */
#ifndef VM_RUNTIME_RESOURCES_SOCKETS_H
#define VM_RUNTIME_RESOURCES_SOCKETS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/uio.h>

typedef enum {
    SOCKET_UNKNOWN,
    SOCKET_LISTENER, /* On a port that the kernel has chosen. */
    SOCKET_DATAGRAM, /* On a port that the program has chosen. Only snapshots ask. */
    SOCKET_PORT,     /* Bound to a fixed port; see ports.h. */
    /* The rest are connections. */
    SOCKET_ACCEPTED,
    SOCKET_READ,    /* It has had input since it last had output. */
    SOCKET_WRITTEN, /* The other way round. */
    SOCKET_RESTING, /* And the program has since asked for more input. */
} SocketState;

typedef struct {
    _Atomic uint8_t state;
    _Atomic bool is_probe;
    _Atomic uint16_t port; /* Its local port, as the program sees it. */
    _Atomic int32_t rest;  /* Of its last answer; see http_answer.h. */
} SocketEntry;

/* Descriptors beyond these are not followed. */
enum { SOCKETS_PER_PAGE = 512, SOCKET_PAGES = 512 };

/* All zero is empty. */
typedef struct {
    SocketEntry *_Atomic *_Atomic pages; /* NULL until it first binds or listens. */
    _Atomic bool is_draining;
    _Atomic uint32_t early_accepts; /* Begun before that, and not yet noted. */
} Sockets;

void sockets_destroy(Sockets *sockets);

/* NULL if no descriptor near fd has been entered. */
static inline SocketEntry *sockets_find(const Sockets *sockets, int fd)
{
    SocketEntry *_Atomic *pages = sockets->pages;
    unsigned index = (unsigned)fd / SOCKETS_PER_PAGE;
    SocketEntry *page = pages && index < SOCKET_PAGES ? pages[index] : NULL;
    return page ? &page[fd % SOCKETS_PER_PAGE] : NULL;
}

static inline SocketState sockets_state(const Sockets *sockets, int fd)
{
    const SocketEntry *entry = sockets_find(sockets, fd);
    return entry ? entry->state : SOCKET_UNKNOWN;
}

/* False if out of memory. */
bool sockets_enter(Sockets *sockets, int fd, SocketState state, int port);
void sockets_forget(Sockets *sockets, int fd);

/* Call for each connection that is accepted, and before each read or wait for input. */
void sockets_note_accept(Sockets *sockets, int listener, int fd, uint16_t probe_port);
void sockets_note_want(Sockets *sockets, int fd);

/* Call when a read has got some bytes. */
void sockets_note_read(Sockets *sockets, int fd);

/* Whether fd is a health check's connection, whose input must not keep the isolate awake. */
bool sockets_is_probe(const Sockets *sockets, int fd);

typedef enum {
    WRITE_UNFOLLOWED,
    WRITE_FURTHER,
    WRITE_FIRST, /* Since it had input. */
    WRITE_LAST,  /* The same while the isolate drains: write through sockets_write_last. */
} WriteKind;

/* Call the first before each write, and the second after it. The
 * second reads the parts, which are NULL if the bytes came from a file. */
WriteKind sockets_begin_write(Sockets *sockets, int fd);
void sockets_end_write(Sockets *sockets, int fd, WriteKind kind, const struct iovec *parts,
                       ssize_t written);

/* writev(2) for the start of an answer while the isolate drains. An answer in HTTP/1.1 gains the
 * header "Connection: close", so that the client takes its next request to the new version. To just
 * close the connection would race with that request. head is a copy of the first part's start. */
enum { SOCKET_HEAD_BYTES = 96 };
ssize_t sockets_write_last(int fd, const struct iovec *parts, int count, const char *head);

/* Whether it has no connection, and can get none from a listener that it had before it drained. */
bool sockets_are_deserted(const Sockets *sockets);

/* Shuts down the HTTP connections that lie idle between requests. Returns whether any connection
 * may still have a request in progress. */
bool sockets_drain(Sockets *sockets);

#endif
