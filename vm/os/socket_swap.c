#include "os/socket_swap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/text.h"
#include "base/vector.h"

/* ---- Options ---- */

/* Those that bear on binding or on datagrams, or that accepted sockets inherit. */
static const struct {
    int level;
    int name;
    bool is_doubled; /* Linux reports twice what it was given. */
} options[] = {
    {SOL_SOCKET, SO_REUSEADDR, false},
    {SOL_SOCKET, SO_REUSEPORT, false},
    {SOL_SOCKET, SO_KEEPALIVE, false},
    {SOL_SOCKET, SO_LINGER, false},
    {SOL_SOCKET, SO_RCVBUF, true},
    {SOL_SOCKET, SO_SNDBUF, true},
    {IPPROTO_IP, IP_FREEBIND, false},
    {IPPROTO_TCP, TCP_NODELAY, false},
    {IPPROTO_TCP, TCP_KEEPIDLE, false},
    {IPPROTO_TCP, TCP_KEEPINTVL, false},
    {IPPROTO_TCP, TCP_KEEPCNT, false},
    {IPPROTO_TCP, TCP_DEFER_ACCEPT, false},
    {IPPROTO_TCP, TCP_FASTOPEN, false},
    {SOL_SOCKET, SO_BROADCAST, false},
    {SOL_SOCKET, SO_OOBINLINE, false},
    {IPPROTO_IP, IP_TOS, false},
    {IPPROTO_IP, IP_MULTICAST_IF, false},
    {IPPROTO_IP, IP_MULTICAST_TTL, false},
    {IPPROTO_IP, IP_MULTICAST_LOOP, false},
    {IPPROTO_IP, IP_MULTICAST_ALL, false},
    {IPPROTO_IPV6, IPV6_V6ONLY, false},
    {IPPROTO_IPV6, IPV6_TCLASS, false},
    {IPPROTO_IPV6, IPV6_MULTICAST_HOPS, false},
    {IPPROTO_IPV6, IPV6_MULTICAST_LOOP, false},
    {IPPROTO_IPV6, IPV6_MULTICAST_IF, false},
};

_Static_assert(sizeof options / sizeof *options == SOCKET_OPTION_COUNT, "each has a value");

int socket_get_int(int fd, int level, int name, int *value)
{
    *value = 0;
    if (level != SOL_SOCKET || name != SO_LINGER)
        return getsockopt(fd, level, name, value, &(socklen_t){sizeof *value});
    struct linger linger = {0};
    int result = getsockopt(fd, level, name, &linger, &(socklen_t){sizeof linger});
    *value = linger.l_onoff ? linger.l_linger : -1;
    return result;
}

int socket_set_int(int fd, int level, int name, int value)
{
    if (level != SOL_SOCKET || name != SO_LINGER)
        return setsockopt(fd, level, name, &value, sizeof value);
    struct linger linger = {.l_onoff = value >= 0, .l_linger = MAX(value, 0)};
    return setsockopt(fd, level, name, &linger, sizeof linger);
}

int socket_option(int fd, int level, int name)
{
    int value;
    socket_get_int(fd, level, name, &value);
    return value;
}

SocketOptions socket_options(int fd)
{
    SocketOptions all;
    for (size_t i = 0; i < SOCKET_OPTION_COUNT; i++)
        all.values[i] = socket_option(fd, options[i].level, options[i].name);
    return all;
}

/* Sets only those that differ, since to set a buffer's size stops the kernel from tuning it. */
void socket_take_options(int fd, SocketOptions wanted)
{
    for (size_t i = 0; i < SOCKET_OPTION_COUNT; i++) {
        int value = wanted.values[i];
        if (value != socket_option(fd, options[i].level, options[i].name))
            socket_set_int(fd, options[i].level, options[i].name, value >> options[i].is_doubled);
    }
}

int socket_like(int fd)
{
    int family = socket_option(fd, SOL_SOCKET, SO_DOMAIN);
    int other = socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (other >= 0)
        socket_take_options(other, socket_options(fd));
    if (other >= 0 && family == AF_INET6)
        setsockopt(other, IPPROTO_IPV6, IPV6_V6ONLY, &(int){false}, sizeof(int));
    return other;
}

/* ---- Epoll sets ----
 *
 * A set's entry belongs to the socket, not to its number, and can be removed only while the number
 * still leads there. The entries are read from /proc, so that epoll_ctl need keep no record. */

typedef struct {
    int set;
    struct epoll_event event;
} Watch;

typedef struct {
    Watch *items;
    uint32_t count;
    uint32_t capacity;
} Watches;

static unsigned long long number_after(const char *line, const char *label, int base)
{
    const char *at = strstr(line, label);
    return at ? strtoull(at + strlen(label), NULL, base) : 0;
}

static bool add_watch(Watches *watches, int set, int fd)
{
    char line[256];
    snprintf(line, sizeof line, "/proc/thread-self/fdinfo/%d", set);
    FILE *info = fopen(line, "re");
    if (!info)
        return errno == ENOENT;
    bool is_found = false;
    while (!is_found && fgets(line, sizeof line, info))
        is_found = starts_with(line, "tfd:") && number_after(line, "tfd:", 10) == (unsigned)fd;
    fclose(info);
    if (!is_found)
        return true;
    if (!VECTOR_RESERVE(watches->items, watches->capacity, watches->count + 1))
        return false;
    watches->items[watches->count++] = (Watch){
        set,
        {(uint32_t)number_after(line, "events:", 16), {.u64 = number_after(line, "data:", 16)}}};
    return true;
}

static bool find_watches(Watches *watches, int fd)
{
    DIR *table = opendir("/proc/thread-self/fd");
    bool ok = table != NULL;
    for (const struct dirent *entry; ok && (entry = readdir(table));) {
        char kind[32] = "";
        if (readlinkat(dirfd(table), entry->d_name, kind, sizeof kind - 1) > 0 &&
            !strcmp(kind, "anon_inode:[eventpoll]"))
            ok = add_watch(watches, (int)strtol(entry->d_name, NULL, 10), fd);
    }
    if (table)
        closedir(table);
    return ok;
}

static void control_each(const Watches *watches, int operation, int fd)
{
    for (uint32_t i = 0; i < watches->count; i++)
        epoll_ctl(watches->items[i].set, operation, fd, &watches->items[i].event);
}

void socket_unwatch(int fd)
{
    Watches watches = {0};
    find_watches(&watches, fd);
    control_each(&watches, EPOLL_CTL_DEL, fd);
    free(watches.items);
}

bool socket_swap(int fd, int other)
{
    Watches watches = {0};
    bool ok = find_watches(&watches, fd) && fcntl(other, F_SETFL, fcntl(fd, F_GETFL)) == 0;
    if (ok) {
        socket_take_options(other, socket_options(fd));
        control_each(&watches, EPOLL_CTL_DEL, fd);
        dup3(other, fd, fcntl(fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
        control_each(&watches, EPOLL_CTL_ADD, fd);
    }
    int error = errno;
    free(watches.items);
    close(other);
    errno = error;
    return ok;
}
