/* berths.h: the listening sockets that the server holds for a program.
 *
 * A berth has a tenant while some run has the same socket. Without one it is vacant: connections
 * wait in the kernel's queue for the next run. The server never accepts them. Event loop only. */
#ifndef ADMIN_PORTS_BERTHS_H
#define ADMIN_PORTS_BERTHS_H

#include "base/socket_address.h"

#include <event2/event.h>
#include <jansson.h>
#include <sys/queue.h>

typedef struct Berths Berths;

typedef struct Berth {
    LIST_ENTRY(Berth) link;
    LIST_ENTRY(Berth) server_link;
    Berths *owner;
    Address asked; /* As the program sees it. */
    int host_port;
    int fd;
    uint64_t socket; /* Its inode. */
    int64_t tenant;  /* A run's id, or 0. */
    bool was_vacant;
    bool is_loose; /* The spec has changed since a run last took it, and may not want it. */
    struct event *knock;
} Berth;

typedef struct {
    struct event_base *base;
    LIST_HEAD(, Berth) all;
    void (*knocked)(Berths *berths); /* A connection waits at a berth that has become vacant. */
} Harbour;

/* All zero but the harbour is empty. */
struct Berths {
    Harbour *harbour;
    LIST_HEAD(, Berth) items;
    int count;
};

/* A program's further listeners work, but are not held. */
enum { MAX_BERTHS = 64 };

#define EACH_BERTH(berth, berths)                                    \
    for (Berth *berth = LIST_FIRST(&(berths)->items), *berth##_next; \
         (berth) && (berth##_next = LIST_NEXT(berth, link), true); (berth) = berth##_next)

/* Takes a run's listening socket, unless it is held already. False if fd is left to the caller. */
bool berths_take(Berths *berths, int fd, const Address *asked, int64_t tenant);

/* Opens a vacant berth. NULL if the port cannot be had. */
Berth *berths_open(Berths *berths, const Address *asked, int host_port);

Berth *berths_find_socket(const Berths *berths, uint64_t socket);

/* Whether the kernel would refuse to bind `asked` at host_port beside this berth. */
bool berth_is_in_way(const Berth *berth, const Address *asked, int host_port);

/* A knock is heard once. This has one that nobody could act on heard again. */
void berths_listen_again(Berths *berths);

void berth_lend(Berth *berth, int64_t tenant);
void berth_vacate(Berth *berth);
void berth_close(Berth *berth);

/* Closes any program's loose and vacant berths that are in the way. */
void harbour_clear_way(Harbour *harbour, const Address *asked, int host_port);

/* A list in the form of an isolate's `ports`. If is_exact, an IPv4 address on an IPv6 socket shows
 * as such, and berths_read_address reads an item's `address` and `port` back. */
json_t *berths_json(const Berths *berths, bool is_exact);
bool berths_read_address(const json_t *item, Address *asked);

#endif
