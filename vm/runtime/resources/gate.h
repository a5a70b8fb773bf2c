/* gate.h: keeps clients from a program until it has been captured, so that no snapshot holds
 * what one has sent.
 *
 * While the gate is closed, a connection is accepted but *held*, unless it is the host's probe or
 * the program's own. To hand it over later, the VM connects to the same listener: a *knock*. That
 * wakes whatever the program waits in, and accept gives the held connection in its place. Functions
 * that take an isolate are for its own threads. None collects or throws. */
#ifndef VM_RUNTIME_RESOURCES_GATE_H
#define VM_RUNTIME_RESOURCES_GATE_H

#include "runtime/types.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

struct sockaddr;

typedef struct {
    int fd;
    int knock; /* -1 until it has its turn. */
    int port;
} HeldClient;

typedef struct {
    _Atomic bool is_closed;
    _Atomic uint32_t count;
    _Atomic int64_t held_since; /* When the first was held; or 0. */
    pthread_mutex_t lock;       /* Guards changes of all members. */
    HeldClient *clients;
    uint32_t capacity;
} Gate;

/* Whether an accepted connection must go through gate_pass. */
static inline bool gate_is_in_use(const Gate *gate)
{
    return gate->is_closed || gate->count;
}

/* Returns the connection that the program gets, or -1 if it is held. Opens the gate if it has no
 * room for another. */
int gate_pass(Isolate *isolate, int fd);

/* For a datagram that has come from there. One from a client cannot be held, and opens the gate. */
void gate_note_datagram(Isolate *isolate, int fd, const struct sockaddr *sender);

void gate_open(Isolate *isolate);

bool gate_holds(Gate *gate, int fd);
void gate_destroy(Gate *gate);

#endif
