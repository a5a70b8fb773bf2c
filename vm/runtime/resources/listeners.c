#include "runtime/resources/listeners.h"

#include <string.h>

#include "base/socket_address.h"
#include "base/vector.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"

/* So many closed listeners may wait for the host to see them. */
enum { MAX_CLOSED = 64 };

enum { MAIN_THREAD_SERIAL = 1 };

struct ListenerEntry {
    AtollListener listener;
    int fd;
};

void listeners_init(Listeners *listeners)
{
    *listeners = (Listeners){.lock = PTHREAD_MUTEX_INITIALIZER};
    ports_init(&listeners->ports);
}

void listeners_destroy(Listeners *listeners)
{
    free(listeners->entries);
    ports_destroy(&listeners->ports);
    sockets_destroy(&listeners->sockets);
}

/* False unless fd is an Internet socket. Java opens IPv6 sockets for IPv4 addresses too. */
static bool read_address(Isolate *isolate, int fd, AtollListener *listener)
{
    Address address;
    if (!address_of_socket(fd, &address))
        return false;
    Address real = address_unmapped(address);
    ports_present(isolate, fd, &address);
    listener->port = (uint16_t)address_port(&address);
    listener->host_port = (uint16_t)address_port(&real);
    return address_write_host(&real, listener->address);
}

static ListenerEntry *find_open(const Listeners *listeners, int fd)
{
    for (uint32_t i = 0; i < listeners->count; i++) {
        if (listeners->entries[i].fd == fd && listeners->entries[i].listener.is_open)
            return &listeners->entries[i];
    }
    return NULL;
}

static void add(Isolate *isolate, const ListenerEntry *entry)
{
    Listeners *listeners = &isolate->resources.listeners;
    lock_acquire(&listeners->lock);
    bool is_added = !listeners->is_ending && !find_open(listeners, entry->fd) &&
                    listeners->open_count < ATOLL_MAX_LISTENERS &&
                    VECTOR_RESERVE(listeners->entries, listeners->capacity, listeners->count + 1);
    if (is_added) {
        listeners->entries[listeners->count++] = *entry;
        listeners->open_count++;
        listeners->has_changed = true;
    }
    lock_release(&listeners->lock);
    if (is_added)
        reaper_notify(isolate);
}

/* The time is taken first, so that no client can have connected before it. */
int listeners_listen(Isolate *isolate, const Thread *t, int fd, int backlog)
{
    ListenerEntry entry = {
        .listener = {.opened_at_ns = clock_now(),
                     .thread_serial = t ? t->serial : MAIN_THREAD_SERIAL,
                     .is_open = true,
                     .is_for_agent = isolate->resources.listeners.are_for_agents},
        .fd = fd,
    };
    if (ports_listen(isolate, fd, backlog) < 0)
        return -1;
    if (isolate_is_hosted(isolate) && read_address(isolate, fd, &entry.listener))
        add(isolate, &entry);
    listeners_note_moves(isolate); /* The port may have moved before it was added. */
    return 0;
}

void listeners_note_moves(Isolate *isolate)
{
    Listeners *listeners = &isolate->resources.listeners;
    bool has_moved = false;
    lock_acquire(&listeners->lock);
    for (uint32_t i = 0; i < listeners->count; i++) {
        ListenerEntry *entry = &listeners->entries[i];
        uint16_t before = entry->listener.host_port;
        if (entry->listener.is_open && sockets_state(&listeners->sockets, entry->fd) == SOCKET_PORT)
            read_address(isolate, entry->fd, &entry->listener);
        has_moved |= entry->listener.host_port != before;
    }
    lock_release(&listeners->lock);
    if (has_moved) {
        listeners->has_changed = true;
        reaper_notify(isolate);
    }
}

void listeners_note_close(Isolate *isolate, int fd)
{
    Listeners *listeners = &isolate->resources.listeners;
    ports_note_close(isolate, fd);
    sockets_forget(&listeners->sockets, fd);
    if (!listeners->open_count)
        return;
    lock_acquire(&listeners->lock);
    ListenerEntry *entry = find_open(listeners, fd);
    if (entry) {
        entry->listener.is_open = false;
        entry->listener.closed_at_ns = clock_now();
        listeners->open_count--;
        listeners->has_changed = true;
        if (listeners->count - listeners->open_count > MAX_CLOSED) {
            const ListenerEntry *last = &listeners->entries[--listeners->count];
            memmove(entry, entry + 1, (size_t)(last - entry) * sizeof *entry);
        }
    }
    lock_release(&listeners->lock);
    if (entry)
        reaper_notify(isolate);
}

void listeners_close_all(Isolate *isolate)
{
    Listeners *listeners = &isolate->resources.listeners;
    lock_acquire(&listeners->lock);
    listeners->is_ending = true;
    for (uint32_t i = 0; i < listeners->count; i++)
        listeners->entries[i].listener.is_open = false;
    if (atomic_exchange(&listeners->open_count, 0))
        listeners->has_changed = true;
    lock_release(&listeners->lock);
}

bool listeners_drain(Listeners *listeners, AtollListenerVisitor *visit, void *context)
{
    if (!atomic_exchange(&listeners->has_changed, false))
        return false;
    lock_acquire(&listeners->lock);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < listeners->count; i++) {
        ListenerEntry *entry = &listeners->entries[i];
        visit(context, &entry->listener);
        if (entry->listener.is_open)
            listeners->entries[kept++] = *entry;
    }
    listeners->count = kept;
    lock_release(&listeners->lock);
    return true;
}
