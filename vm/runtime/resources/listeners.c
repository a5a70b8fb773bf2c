#include "runtime/resources/listeners.h"

#include <netdb.h>
#include <string.h>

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
}

void listeners_destroy(Listeners *listeners)
{
    free(listeners->entries);
}

/* False unless fd is an Internet socket. Java opens IPv6 sockets for IPv4 addresses too. */
static bool read_address(int fd, AtollListener *listener)
{
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } name = {.v6 = {0}};
    if (getsockname(fd, &name.any, &(socklen_t){sizeof name}) < 0)
        return false;
    if (name.any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&name.v6.sin6_addr))
        name.v4 = (struct sockaddr_in){.sin_family = AF_INET,
                                       .sin_port = name.v6.sin6_port,
                                       .sin_addr.s_addr = name.v6.sin6_addr.s6_addr32[3]};
    listener->port = ntohs(name.any.sa_family == AF_INET ? name.v4.sin_port : name.v6.sin6_port);
    listener->host_port = listener->port;
    return (name.any.sa_family == AF_INET || name.any.sa_family == AF_INET6) &&
           getnameinfo(&name.any, sizeof name, listener->address, sizeof listener->address, NULL, 0,
                       NI_NUMERICHOST) == 0;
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

void listeners_note_open(Isolate *isolate, const Thread *t, int fd, int64_t opened_at)
{
    ListenerEntry entry = {
        .listener = {.opened_at_ns = opened_at,
                     .thread_serial = t ? t->serial : MAIN_THREAD_SERIAL,
                     .is_open = true,
                     .is_for_agent = isolate->resources.listeners.are_for_agents},
        .fd = fd,
    };
    if (isolate_is_hosted(isolate) && read_address(fd, &entry.listener))
        add(isolate, &entry);
}

int listeners_listen(const Thread *t, int fd, int backlog)
{
    int64_t opened_at = clock_now();
    if (listen(fd, backlog) < 0)
        return -1;
    listeners_note_open(t->isolate, t, fd, opened_at);
    return 0;
}

void listeners_note_close(Isolate *isolate, int fd)
{
    Listeners *listeners = &isolate->resources.listeners;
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
