/* listeners.h: the TCP sockets on which a hosted isolate listens, for its host to see.
 *
 * The list outlives the isolate's threads, so that the host learns of a listener however briefly it
 * was open. Its length has a fixed bound. All functions are thread-safe, and none collects or
 * throws. */
#ifndef VM_RUNTIME_RESOURCES_LISTENERS_H
#define VM_RUNTIME_RESOURCES_LISTENERS_H

#include <pthread.h>

#include "atoll.h"
#include "runtime/resources/ports.h"
#include "runtime/resources/sockets.h"

typedef struct ListenerEntry ListenerEntry;

typedef struct {
    pthread_mutex_t lock;
    ListenerEntry *entries; /* Oldest first. */
    uint32_t count;
    uint32_t capacity;
    bool is_ending;
    _Atomic uint32_t open_count;
    _Atomic bool has_changed;    /* Since it was last drained. */
    _Atomic bool are_for_agents; /* The launcher sets this while it starts the agents. */
    Ports ports;
    Sockets sockets;
} Listeners;

void listeners_init(Listeners *listeners);
void listeners_destroy(Listeners *listeners);

/* listen(2), for a socket of any family. If t is NULL, the main thread is credited with it. Waits,
 * as ports_listen does. */
int listeners_listen(Isolate *isolate, const Thread *t, int fd, int backlog);

/* Reads the addresses again, after ports_move_all. */
void listeners_note_moves(Isolate *isolate);

/* For a descriptor of any kind that is being closed or replaced. Call before its number can be
 * reused. For a fixed port it waits, as ports_note_close does. */
void listeners_note_close(Isolate *isolate, int fd);

/* For an isolate that begins to die. The kernel is about to free its ports for others to take, so
 * the host must no longer count on them. */
void listeners_close_all(Isolate *isolate);

/* As atoll_isolate_drain_listeners. */
bool listeners_drain(Listeners *listeners, AtollListenerVisitor *visit, void *context);

#endif
