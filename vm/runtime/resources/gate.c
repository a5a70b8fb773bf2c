#include "runtime/resources/gate.h"

#include "base/socket_address.h"
#include "base/vector.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/resources/descriptors.h"

#include <errno.h>
#include <sys/param.h>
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

/* The next three need the lock. */
static void knock_for_all(Gate *gate)
{
    gate->is_closed = false;
    for (uint32_t i = gate->count; i-- > 0;) {
        HeldClient *client = &gate->clients[i];
        Address door;
        if (client->knock >= 0)
            continue;
        if (address_of_socket(client->fd, &door)) {
            door = address_unmapped(door);
            client->knock =
                socket(door.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        }
        /* A second try tells whether the first was refused, which on one machine is known at once.
         */
        bool is_heard = client->knock >= 0;
        for (int turn = 0; is_heard && turn < 2; turn++)
            is_heard = connect(client->knock, &door.any, address_size(&door)) == 0 ||
                       errno == EINPROGRESS || errno == EALREADY || errno == EISCONN;
        if (is_heard)
            continue;
        if (client->knock >= 0)
            close(client->knock);
        close(client->fd);
        *client = gate->clients[--gate->count];
    }
}

static bool hold(Isolate *isolate, int fd)
{
    Gate *gate = &isolate->snapshot.gate;
    uint32_t limit = isolate->options->spec.limits.open_files;
    if (gate->count >= MIN((uint32_t)MOST_HELD, limit / DESCRIPTORS_PER_HELD) ||
        !VECTOR_RESERVE(gate->clients, gate->capacity, gate->count + 1)) {
        knock_for_all(gate);
        return false;
    }
    gate->clients[gate->count++] = (HeldClient){fd, -1};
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
        gate->clients[i] = gate->clients[--gate->count];
        close(client.knock);
        close(fd);
        return client.fd;
    }
    return fd;
}

int gate_pass(Isolate *isolate, int fd)
{
    Gate *gate = &isolate->snapshot.gate;
    Address peer = {.v6 = {0}};
    if (getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) != 0 || !address_is_internet(&peer))
        return fd;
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
    knock_for_all(gate);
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
