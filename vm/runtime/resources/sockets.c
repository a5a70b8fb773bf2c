#include "runtime/resources/sockets.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/socket_address.h"
#include "runtime/resources/http_answer.h"

/* How long a connection must have been silent to count as idle: after a complete answer in plain
 * HTTP, and otherwise. */
enum { IDLE_HTTP_MS = 500, IDLE_OTHER_MS = 5000 };

void sockets_destroy(Sockets *sockets)
{
    for (uint32_t i = 0; sockets->pages && i < SOCKET_PAGES; i++)
        free(sockets->pages[i]);
    free((void *)sockets->pages);
}

/* Gives an empty slot zeroed memory, unless another thread is faster. */
#define FILL(slot, count)                                               \
    __extension__({                                                     \
        __typeof__(atomic_load(slot)) none = NULL;                      \
        void *made = *(slot) ? NULL : calloc(count, sizeof *none);      \
        if (made && !atomic_compare_exchange_strong(slot, &none, made)) \
            free(made);                                                 \
        *(slot) != NULL;                                                \
    })

static void set_state(SocketEntry *entry, SocketState state)
{
    atomic_store_explicit(&entry->state, state, memory_order_release);
}

bool sockets_enter(Sockets *sockets, int fd, SocketState state, int port)
{
    unsigned index = (unsigned)fd / SOCKETS_PER_PAGE;
    if (index >= SOCKET_PAGES || !FILL(&sockets->pages, SOCKET_PAGES) ||
        !FILL(&sockets->pages[index], SOCKETS_PER_PAGE))
        return false;
    SocketEntry *entry = sockets_find(sockets, fd);
    entry->is_probe = false;
    entry->rest = ANSWER_UNKNOWN;
    entry->port = (uint16_t)port;
    set_state(entry, state);
    return true;
}

void sockets_forget(Sockets *sockets, int fd)
{
    SocketEntry *entry = sockets_find(sockets, fd);
    if (entry)
        set_state(entry, SOCKET_UNKNOWN);
}

/* ---- Following a connection ---- */

void sockets_note_accept(Sockets *sockets, int listener, int fd, uint16_t probe_port)
{
    if (fd < 0 || sockets_state(sockets, listener) == SOCKET_UNKNOWN ||
        !sockets_enter(sockets, fd, SOCKET_ACCEPTED, sockets_find(sockets, listener)->port))
        return;
    Address peer = {.v6 = {0}};
    if (probe_port && getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) == 0 &&
        address_port(&peer) == probe_port)
        sockets_find(sockets, fd)->is_probe = true;
}

bool sockets_is_probe(const Sockets *sockets, int fd)
{
    return sockets_state(sockets, fd) >= SOCKET_ACCEPTED && sockets_find(sockets, fd)->is_probe;
}

/* Fails if the state has changed, so that a socket which has just been closed stays unknown. */
static void advance(SocketEntry *entry, uint8_t from, SocketState to)
{
    if (from != to)
        atomic_compare_exchange_strong(&entry->state, &from, to);
}

void sockets_note_want(Sockets *sockets, int fd)
{
    if (sockets_state(sockets, fd) == SOCKET_WRITTEN)
        advance(sockets_find(sockets, fd), SOCKET_WRITTEN, SOCKET_RESTING);
}

void sockets_note_read(Sockets *sockets, int fd)
{
    SocketState state = sockets_state(sockets, fd);
    if (state >= SOCKET_ACCEPTED)
        advance(sockets_find(sockets, fd), state, SOCKET_READ);
}

WriteKind sockets_begin_write(Sockets *sockets, int fd)
{
    SocketState state = sockets_state(sockets, fd);
    if (state < SOCKET_ACCEPTED)
        return WRITE_UNFOLLOWED;
    advance(sockets_find(sockets, fd), state, SOCKET_WRITTEN);
    return state != SOCKET_READ ? WRITE_FURTHER : sockets->is_draining ? WRITE_LAST : WRITE_FIRST;
}

void sockets_end_write(Sockets *sockets, int fd, WriteKind kind, const struct iovec *parts,
                       ssize_t written)
{
    SocketEntry *entry = sockets_find(sockets, fd);
    if (kind != WRITE_UNFOLLOWED && written > 0)
        atomic_store_explicit(
            &entry->rest,
            http_answer_advance(entry->rest, kind >= WRITE_FIRST, parts, (size_t)written),
            memory_order_relaxed);
}

/* ---- Draining ---- */

static int queued_bytes(int fd, unsigned long queue)
{
    int count = 0;
    ioctl(fd, queue, &count);
    return count;
}

/* A socket with nothing queued takes at least a whole segment, and so the header is never cut. */
ssize_t sockets_write_last(int fd, const struct iovec *parts, int count, const char *head)
{
    enum { MOST_PARTS = 64 };
    static const char header[] = "Connection: close\r\n";
    size_t line = http_answer_status_line(head, MIN(parts[0].iov_len, (size_t)SOCKET_HEAD_BYTES));
    if (!line || count > MOST_PARTS || queued_bytes(fd, SIOCOUTQ))
        return writev(fd, parts, count);
    struct iovec all[MOST_PARTS + 2] = {
        {parts[0].iov_base, line},
        {(char *)header, strlen(header)},
        {(char *)parts[0].iov_base + line, parts[0].iov_len - line},
    };
    memcpy(all + 3, parts + 1, (size_t)(count - 1) * sizeof *parts);
    ssize_t written = writev(fd, all, count + 2);
    return written < 0 ? written : written - (ssize_t)strlen(header);
}

static bool is_busy(int fd, const SocketEntry *entry)
{
    struct tcp_info info;
    if (getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0 ||
        info.tcpi_state == TCP_CLOSE)
        return false;
    SocketState state = entry->state;
    int32_t rest = entry->rest;
    if (state == SOCKET_READ || queued_bytes(fd, SIOCINQ) ||
        (rest == ANSWER_UNKNOWN ? state == SOCKET_WRITTEN : rest != ANSWER_COMPLETE))
        return true;
    /* Until it asks for more input, the program may be working on a request that came early. */
    bool is_between_requests = rest == ANSWER_COMPLETE && state == SOCKET_RESTING;
    uint32_t silent_ms = MIN(info.tcpi_last_data_recv, info.tcpi_last_data_sent);
    if (silent_ms < (is_between_requests ? IDLE_HTTP_MS : IDLE_OTHER_MS))
        return true;
    if (is_between_requests)
        shutdown(fd, SHUT_RDWR);
    return false;
}

/* The program may close a descriptor and reuse its number at any time. So each is copied, and the
 * copy is the connection if the number still stands for one afterwards. */
bool sockets_are_deserted(const Sockets *sockets)
{
    if (sockets->early_accepts)
        return false;
    for (int fd = 0; sockets->pages && fd < SOCKET_PAGES * SOCKETS_PER_PAGE; fd++) {
        if (!sockets_find(sockets, fd))
            fd += SOCKETS_PER_PAGE - 1;
        else if (sockets_state(sockets, fd) >= SOCKET_ACCEPTED)
            return false;
    }
    return true;
}

bool sockets_drain(Sockets *sockets)
{
    bool is_any_busy = false;
    for (int fd = 0; sockets->pages && fd < SOCKET_PAGES * SOCKETS_PER_PAGE; fd++) {
        if (sockets_state(sockets, fd) < SOCKET_ACCEPTED)
            continue;
        int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        if (sockets_state(sockets, fd) >= SOCKET_ACCEPTED)
            is_any_busy |= copy < 0 || is_busy(copy, sockets_find(sockets, fd));
        if (copy >= 0)
            close(copy);
    }
    return is_any_busy;
}
