#include "runtime/resources/ports.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/port_talk.h"
#include "base/vector.h"
#include "os/lock.h"
#include "os/socket_swap.h"
#include "runtime/isolate.h"
#include "runtime/resources/descriptors.h"
#include "runtime/thread.h"

enum { PATIENCE_SECONDS = 60 };

struct FixedPort {
    int fd;
    Address asked;
    Address real;
    uint64_t socket; /* The inode of the real socket; 0 while it is private. */
    int backlog;     /* Negative until it listens. */
    bool was_held;
    bool may_differ;
};

void ports_init(Ports *ports)
{
    *ports = (Ports){.turn = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};
}

void ports_destroy(Ports *ports)
{
    free(ports->items);
}

static Ports *ports_of(Isolate *isolate)
{
    return &isolate->resources.listeners.ports;
}

static Sockets *sockets_of(Isolate *isolate)
{
    return &isolate->resources.listeners.sockets;
}

static Port *find(const Ports *ports, int fd)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        if (ports->items[i].fd == fd)
            return &ports->items[i];
    }
    return NULL;
}

static bool has_option(int fd, int name, int wanted)
{
    int value;
    return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 &&
           value == wanted;
}

static bool is_tcp(int fd)
{
    return has_option(fd, SO_PROTOCOL, IPPROTO_TCP);
}

/* ---- Asking the host ---- */

/* The socket is connected before it gets a name, so that no one else can send to it. */
static int open_line(const PortLine *line)
{
    ParcelPeer host = port_talk_peer(line->number);
    struct timeval patience = {PATIENCE_SECONDS, 0};
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&host.name, host.size) == 0 &&
        bind(fd, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t)) == 0 &&
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0)
        return fd;
    descriptors_close_quietly(fd);
    return -1;
}

static bool may_repeat(void)
{
    const Thread *t = carrier_current();
    return errno == EINTR && !(t && (t->carrier.attention & ATTENTION_DIE));
}

/* *fd goes with the question, and is then what has come with the answer. */
static bool ask(const Isolate *isolate, PortQuestion question, PortAnswer *answer, int *fd)
{
    const PortLine *line = &isolate->options->spec.port_line;
    question.run = line->run;
    question.ticket = line->ticket;
    int socket = open_line(line);
    int sent = *fd;
    *fd = -1;
    bool ok = socket >= 0;
    while (ok && !port_talk_send(socket, NULL, &question, sizeof question, sent))
        ok = may_repeat();
    while (ok && !port_talk_receive(socket, NULL, answer, sizeof *answer, fd))
        ok = may_repeat();
    descriptors_close_quietly(socket);
    return ok;
}

/* Returns the answer's is_claimed. Preserves errno. */
static bool tell(const Isolate *isolate, PortQuestion news, int fd)
{
    int error = errno;
    PortAnswer answer;
    bool is_claimed = ask(isolate, news, &answer, &fd) && answer.is_claimed;
    errno = error;
    return is_claimed;
}

void ports_report(const Isolate *isolate, uint32_t topic, int error, const Address *failed)
{
    PortQuestion news = {.topic = topic, .error = error};
    if (error)
        news.address = *failed;
    tell(isolate, news, -1);
}

/* ---- Placing a port. The caller has the turn, and works on a copy of the entry. ---- */

static int bind_to(int fd, Address address)
{
    return bind(fd, &address.any, address_size(&address));
}

static int bind_as_told(int fd, const Address *asked, const PortAnswer *answer)
{
    if (answer->is_private) {
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){false}, sizeof(int));
        return bind_to(fd, address_loopback(asked->any.sa_family));
    }
    int result = bind_to(fd, address_with_port(*asked, answer->host_port));
    if (result < 0 && errno == EADDRINUSE && answer->is_preference)
        result = bind_to(fd, address_with_port(*asked, 0));
    return result;
}

static void note_place(Port *port, bool is_private, bool was_held)
{
    struct stat status;
    address_of_socket(port->fd, &port->real);
    port->socket = !is_private && fstat(port->fd, &status) == 0 ? status.st_ino : 0;
    port->was_held = was_held;
}

/* A socket that was held keeps its long queue, since the program may be slow to accept at first. */
static int start_listening(const Port *port, int fd)
{
    return listen(fd, port->was_held ? MAX(port->backlog, SOMAXCONN) : port->backlog);
}

static void announce(const Isolate *isolate, const Port *port)
{
    if (port->socket && port->backlog >= 0)
        tell(isolate, (PortQuestion){.topic = TELL_LISTEN, .address = port->asked}, port->fd);
}

static void store(Ports *ports, Port *entry, const Port *port)
{
    lock_acquire(&ports->lock);
    *entry = *port;
    lock_release(&ports->lock);
}

/* The kernel cannot see this clash while the first of the two is private. */
static bool clashes_with_own(const Ports *ports, const Port *port)
{
    for (const Port *other = ports->items; other < ports->items + ports->count; other++) {
        bool overlaps = address_same_host(&other->asked, &port->asked) ||
                        address_is_wildcard(&other->asked) || address_is_wildcard(&port->asked);
        if (overlaps && other->backlog >= 0 && !other->socket &&
            address_port(&other->asked) == address_port(&port->asked))
            return !has_option(port->fd, SO_REUSEPORT, true);
    }
    return false;
}

static bool place(Isolate *isolate, Port *port)
{
    PortAnswer answer;
    int held = -1;
    errno = EADDRINUSE;
    if (clashes_with_own(ports_of(isolate), port) ||
        !ask(isolate, (PortQuestion){.topic = ASK_BIND, .address = port->asked}, &answer, &held))
        return false;
    answer.is_preference |= port->may_differ;
    if (held >= 0 ? !socket_swap(port->fd, held)
                  : bind_as_told(port->fd, &port->asked, &answer) < 0)
        return false;
    note_place(port, answer.is_private, held >= 0);
    return true;
}

static bool move(Isolate *isolate, Port *port, bool to_private)
{
    PortAnswer answer = {.is_private = true};
    int other = -1;
    if (!to_private &&
        !ask(isolate, (PortQuestion){.topic = ASK_BIND, .address = port->asked}, &answer, &other))
        return false;
    answer.is_preference |= port->may_differ;
    bool was_held = port->was_held = other >= 0;
    if (!was_held && (other = socket_like(port->fd)) < 0)
        return false;
    if ((!was_held && bind_as_told(other, &port->asked, &answer) < 0) ||
        (port->backlog >= 0 && start_listening(port, other) < 0)) {
        descriptors_close_quietly(other);
        return false;
    }
    if (!socket_swap(port->fd, other))
        return false;
    note_place(port, answer.is_private, was_held);
    announce(isolate, port);
    return true;
}

/* ---- The program's calls ---- */

static bool make_room(Isolate *isolate, int fd)
{
    Ports *ports = ports_of(isolate);
    lock_acquire(&ports->lock);
    bool ok = VECTOR_RESERVE(ports->items, ports->capacity, ports->count + 1);
    lock_release(&ports->lock);
    ok = ok && sockets_enter(sockets_of(isolate), fd, SOCKET_UNKNOWN, 0);
    errno = ENOMEM;
    return ok;
}

static bool is_unbound(int fd, const Address *address)
{
    Address own;
    return address_of_socket(fd, &own) && !address_port(&own) &&
           own.any.sa_family == address->any.sa_family;
}

static int bind_datagrams(Isolate *isolate, int fd, const Address *address)
{
    if (bind_to(fd, *address) != 0)
        return -1;
    errno = ENOMEM;
    return sockets_enter(sockets_of(isolate), fd, SOCKET_DATAGRAM, address_port(address)) ? 0 : -1;
}

int ports_bind(Isolate *isolate, int fd, const Address *address, bool may_differ)
{
    if (isolate->options->spec.snapshot.is_wanted && address_port(address) && !may_differ &&
        !is_tcp(fd))
        return bind_datagrams(isolate, fd, address);
    if (!isolate->options->spec.port_line.ticket || !address_port(address) || !is_tcp(fd) ||
        !is_unbound(fd, address))
        return bind_to(fd, *address);
    Ports *ports = ports_of(isolate);
    Port port = {.fd = fd, .asked = *address, .backlog = -1, .may_differ = may_differ};
    lock_acquire(&ports->turn);
    bool ok = make_room(isolate, fd) && place(isolate, &port);
    if (ok) {
        lock_acquire(&ports->lock);
        ports->items[ports->count++] = port;
        lock_release(&ports->lock);
        sockets_enter(sockets_of(isolate), fd, SOCKET_PORT, address_port(address));
        ports->has_bound = true;
    }
    lock_release(&ports->turn);
    return ok ? 0 : -1;
}

int ports_listen(Isolate *isolate, int fd, int backlog)
{
    Ports *ports = ports_of(isolate);
    lock_acquire(&ports->turn);
    Port *entry = find(ports, fd);
    Port port = entry ? *entry : (Port){.fd = fd};
    port.backlog = backlog < 0 ? SOMAXCONN : backlog;
    int result = start_listening(&port, fd);
    if (result == 0 && entry) {
        store(ports, entry, &port);
        announce(isolate, &port);
    } else if (result == 0 && isolate->options->spec.port_line.ticket &&
               address_of_socket(fd, &port.real)) {
        sockets_enter(sockets_of(isolate), fd, SOCKET_LISTENER, address_port(&port.real));
    }
    lock_release(&ports->turn);
    return result;
}

int ports_epoll_ctl(Isolate *isolate, int set, int operation, int fd, struct epoll_event *event)
{
    if (operation != EPOLL_CTL_DEL && event && (event->events & EPOLLIN))
        sockets_note_want(sockets_of(isolate), fd);
    if (sockets_state(sockets_of(isolate), fd) != SOCKET_PORT)
        return epoll_ctl(set, operation, fd, event);
    lock_acquire(&ports_of(isolate)->turn);
    int result = epoll_ctl(set, operation, fd, event);
    lock_release(&ports_of(isolate)->turn);
    return result;
}

void ports_note_close(Isolate *isolate, int fd)
{
    Ports *ports = ports_of(isolate);
    if (sockets_state(sockets_of(isolate), fd) != SOCKET_PORT)
        return;
    lock_acquire(&ports->turn);
    Port *entry = find(ports, fd);
    uint64_t socket = entry ? entry->socket : 0;
    lock_acquire(&ports->lock);
    if (entry)
        *entry = ports->items[--ports->count];
    lock_release(&ports->lock);
    if (socket && tell(isolate, (PortQuestion){.topic = TELL_CLOSE, .socket = socket}, -1))
        socket_unwatch(fd);
    lock_release(&ports->turn);
}

/* An address is local if a socket can be bound to it. */
static bool is_local(const Address *address)
{
    if (address_is_loopback(address) || address_is_wildcard(address))
        return true;
    int fd = socket(address->any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_bound = fd >= 0 && bind_to(fd, address_with_port(*address, 0)) == 0;
    descriptors_close_quietly(fd);
    return is_bound;
}

static bool find_listener(Ports *ports, const Address *peer, Port *found)
{
    Address plain = address_unmapped(*peer);
    bool is_found = false;
    lock_acquire(&ports->lock);
    for (uint32_t i = 0; i < ports->count && !is_found; i++) {
        *found = ports->items[i];
        Address asked = address_unmapped(found->asked);
        is_found = found->backlog >= 0 && address_port(&asked) == address_port(peer) &&
                   (address_is_wildcard(&asked) || address_same_host(&asked, &plain));
    }
    lock_release(&ports->lock);
    return is_found;
}

/* Some programs connect to their own port to learn whether a copy of them is running. */
static bool is_claimed(Isolate *isolate, int fd, const Address *peer)
{
    Ports *ports = ports_of(isolate);
    if (!isolate->options->spec.port_line.has_claims || ports->has_bound ||
        ports->unclaimed_port == address_port(peer) || !is_tcp(fd) || !is_local(peer))
        return false;
    if (tell(isolate, (PortQuestion){.topic = ASK_CONNECT, .address = *peer}, -1))
        return true;
    ports->unclaimed_port = (uint16_t)address_port(peer);
    return false;
}

bool ports_route(Isolate *isolate, int fd, Address *peer)
{
    Ports *ports = ports_of(isolate);
    Port own;
    if (is_claimed(isolate, fd, peer)) {
        errno = ECONNREFUSED;
        return false;
    }
    if (ports->has_bound && find_listener(ports, peer, &own) &&
        address_port(&own.real) != address_port(peer) && is_tcp(fd) && is_local(peer))
        *peer = address_with_port(own.socket ? *peer : address_loopback(peer->any.sa_family),
                                  address_port(&own.real));
    return true;
}

void ports_present(Isolate *isolate, int fd, Address *address)
{
    Ports *ports = ports_of(isolate);
    SocketState state = sockets_state(sockets_of(isolate), fd);
    if (state >= SOCKET_ACCEPTED)
        *address = address_with_port(*address, sockets_find(sockets_of(isolate), fd)->port);
    if (state != SOCKET_PORT)
        return;
    lock_acquire(&ports->lock);
    const Port *port = find(ports, fd);
    if (port)
        *address = port->asked;
    lock_release(&ports->lock);
}

/* A socket that does not listen may be a client's, and is no one's way in. */
int ports_move_all(Isolate *isolate, bool to_private, Address *failed)
{
    Ports *ports = ports_of(isolate);
    int error = 0;
    lock_acquire(&ports->turn);
    for (uint32_t i = 0; i < ports->count && !error; i++) {
        Port port = ports->items[i];
        if (to_private ? !port.socket || port.backlog < 0 : port.socket != 0)
            continue;
        *failed = port.asked;
        if (move(isolate, &port, to_private))
            store(ports, &ports->items[i], &port);
        else
            error = errno;
    }
    lock_release(&ports->turn);
    return error;
}

bool ports_is_chosen(Isolate *isolate, int fd)
{
    Ports *ports = ports_of(isolate);
    lock_acquire(&ports->lock);
    const Port *port = find(ports, fd);
    bool is_chosen = port && !port->may_differ;
    lock_release(&ports->lock);
    return is_chosen || sockets_state(sockets_of(isolate), fd) == SOCKET_DATAGRAM;
}
