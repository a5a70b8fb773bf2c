#include "runtime/resources/gate.h"

#include "base/socket_address.h"
#include "base/vector.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/resources/descriptors.h"
#include "runtime/resources/ports.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>
#include <sys/un.h>
#include <unistd.h>

enum { MOST_HELD = 256, DESCRIPTORS_PER_HELD = 4 };

static bool is_bound_to(int fd, const Address *address)
{
    Address own;
    if (!address_of_socket(fd, &own) || address_port(&own) != address_port(address))
        return false;
    own = address_unmapped(own);
    return address_same_host(&own, address);
}

static bool is_own_socket(void *address, int fd)
{
    return is_bound_to(fd, address);
}

static bool knock(HeldClient *client)
{
    Address door;
    if (address_of_socket(client->fd, &door)) {
        door = address_unmapped(door);
        client->knock = socket(door.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    }
    /* A second try tells whether the first was refused, which on one machine is known at once. */
    bool is_heard = client->knock >= 0;
    for (int turn = 0; is_heard && turn < 2; turn++)
        is_heard = connect(client->knock, &door.any, address_size(&door)) == 0 ||
                   errno == EINPROGRESS || errno == EALREADY || errno == EISCONN;
    /* If the listener's queue is full, this makes the kernel go on trying. */
    if (is_heard)
        send(client->knock, "", 1, MSG_NOSIGNAL);
    return is_heard;
}

/* The next four need the lock. */
static HeldClient take_out(Gate *gate, uint32_t index)
{
    HeldClient client = gate->clients[index];
    memmove(gate->clients + index, gate->clients + index + 1,
            (--gate->count - index) * sizeof client);
    descriptors_close_quietly(client.knock);
    return client;
}

/* Only the first at each port knocks, since more might not fit in the listener's queue. */
static void let_in(Gate *gate)
{
    gate->is_closed = false;
    for (uint32_t i = 0; i < gate->count;) {
        HeldClient *client = &gate->clients[i];
        const HeldClient *first = gate->clients;
        while (first->port != client->port)
            first++;
        if (first == client && client->knock < 0 && !knock(client))
            close(take_out(gate, i).fd);
        else
            i++;
    }
}

static bool hold(Isolate *isolate, int fd)
{
    Gate *gate = &isolate->snapshot.gate;
    uint32_t limit = isolate->options->spec.limits.open_files;
    if (gate->count >= MIN((uint32_t)MOST_HELD, limit / DESCRIPTORS_PER_HELD) ||
        !VECTOR_RESERVE(gate->clients, gate->capacity, gate->count + 1)) {
        let_in(gate);
        return false;
    }
    Address door = {.v6 = {0}};
    address_of_socket(fd, &door);
    gate->clients[gate->count++] = (HeldClient){fd, -1, address_port(&door)};
    if (!gate->held_since)
        gate->held_since = clock_now();
    return true;
}

static int answer(Gate *gate, int fd, const Address *peer)
{
    for (uint32_t i = 0; i < gate->count; i++) {
        HeldClient client = gate->clients[i];
        if (client.knock < 0 || !is_bound_to(client.knock, peer))
            continue;
        take_out(gate, i);
        close(fd);
        let_in(gate);
        return client.fd;
    }
    return fd;
}

static bool is_connected_to(void *name, int fd)
{
    struct sockaddr_un peer = {0};
    return getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           memcmp(&peer, name, sizeof peer) == 0;
}

/* A client of a Unix socket cannot be held, since a knock could not be told from another client. */
static void note_local_client(Isolate *isolate, int fd)
{
    struct sockaddr_un name = {0};
    if (isolate->snapshot.gate.is_closed &&
        getsockname(fd, (struct sockaddr *)&name, &(socklen_t){sizeof name}) == 0 &&
        name.sun_family == AF_UNIX && !descriptors_find(is_connected_to, &name))
        gate_open(isolate);
}

void gate_note_datagram(Isolate *isolate, int fd, const struct sockaddr *sender)
{
    if (!isolate->snapshot.gate.is_closed || !ports_is_chosen(isolate, fd))
        return;
    Address peer = address_unmapped(*(const Address *)sender);
    if (!descriptors_find(is_own_socket, &peer))
        gate_open(isolate);
}

int gate_pass(Isolate *isolate, int fd)
{
    Gate *gate = &isolate->snapshot.gate;
    Address peer = {.v6 = {0}};
    if (getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) != 0 || !address_is_internet(&peer)) {
        note_local_client(isolate, fd);
        return fd;
    }
    peer = address_unmapped(peer);
    bool is_client = gate->is_closed &&
                     address_port(&peer) != isolate->options->spec.port_line.probe_port &&
                     !descriptors_find(is_own_socket, &peer);
    lock_acquire(&gate->lock);
    fd = is_client && gate->is_closed && hold(isolate, fd) ? -1 : answer(gate, fd, &peer);
    lock_release(&gate->lock);
    return fd;
}

void gate_open(Isolate *isolate)
{
    Gate *gate = &isolate->snapshot.gate;
    lock_acquire(&gate->lock);
    let_in(gate);
    lock_release(&gate->lock);
}

bool gate_holds(Gate *gate, int fd)
{
    bool holds = false;
    lock_acquire(&gate->lock);
    for (uint32_t i = 0; i < gate->count; i++)
        holds |= gate->clients[i].fd == fd || gate->clients[i].knock == fd;
    lock_release(&gate->lock);
    return holds;
}

void gate_destroy(Gate *gate)
{
    free(gate->clients);
}
