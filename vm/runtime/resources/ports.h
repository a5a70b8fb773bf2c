/* ports.h: the fixed TCP ports of a hosted isolate, which lie where the host says.
 *
 * The program sees the address that it has asked for. The socket under its descriptor may be on
 * another port, may have been listening since before the program started, or may be a private one
 * on loopback while another version serves. See base/port_talk.h.
 *
 * Functions marked "Waits" wait for the host's event loop. Those that are named after a system call
 * fail as it does. None collects or throws. */
#ifndef VM_RUNTIME_RESOURCES_PORTS_H
#define VM_RUNTIME_RESOURCES_PORTS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/types.h"

typedef union Address Address;
typedef struct FixedPort Port;
struct epoll_event;

typedef struct {
    /* Held throughout a change. Whoever has it needs nothing of the isolate to finish. */
    pthread_mutex_t turn;
    pthread_mutex_t lock; /* To read the list either will do, and to change it takes both. */
    Port *items;
    uint32_t count;
    uint32_t capacity;
    _Atomic bool has_bound;
    _Atomic uint16_t unclaimed_port; /* The last of which ASK_CONNECT has said so. */
} Ports;

void ports_init(Ports *ports);
void ports_destroy(Ports *ports);

/* For a socket of any kind. These four wait. may_differ is for a port that the kernel had chosen
 * before a snapshot: if that is taken now, the socket lies on another. */
int ports_bind(Isolate *isolate, int fd, const Address *address, bool may_differ);
int ports_listen(Isolate *isolate, int fd, int backlog);
int ports_epoll_ctl(Isolate *isolate, int set, int operation, int fd, struct epoll_event *event);
void ports_note_close(Isolate *isolate, int fd);

/* Changes an address that fd is to connect to, if that is one of the isolate's own ports. False,
 * with ECONNREFUSED, if the port is kept for the isolate but it does not listen yet. Waits. */
bool ports_route(Isolate *isolate, int fd, Address *peer);

/* Changes what getsockname(2) has said of fd into what the program is to see. */
void ports_present(Isolate *isolate, int fd, Address *address);

/* Moves every port to its real place, or to a private one. Returns 0 or an errno value, with the
 * address that failed. Waits. */
int ports_move_all(Isolate *isolate, bool to_private, Address *failed);

/* Reports on a PortOrder, with a PortTopic. failed is read only if there is an error. Waits. */
void ports_report(const Isolate *isolate, uint32_t topic, int error, const Address *failed);

/* Whether the program has chosen the port of this socket itself. */
bool ports_is_chosen(Isolate *isolate, int fd);

#endif
