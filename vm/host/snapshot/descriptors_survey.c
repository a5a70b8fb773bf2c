/* Finding out what each of a paused isolate's descriptors is. */
#include "host/snapshot/descriptors.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/vector.h"
#include "os/pathname.h"
#include "runtime/library_snapshots.h"
#include "runtime/resources/descriptors.h"
#include "runtime/resources/stdio.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define UNACCEPTED "it has not accepted a connection from itself"

typedef struct {
    SavedDescriptor saved;
    OutBytes items;
    uint64_t names[2]; /* Of a connected Unix socket: hashes of its own and its peer's. */
} Examined;

typedef struct {
    SnapshotDraft *draft;
    Examined *all;
    uint32_t count;
    uint32_t capacity;
} DescriptorSurvey;

static int queued_bytes(int fd, unsigned long queue)
{
    int count = 0;
    return ioctl(fd, queue, &count) == 0 ? count : 0;
}

/* ---- What /proc says of a descriptor; see proc_pid_fdinfo(5) ---- */

static uint64_t number_after(const char *line, const char *label, int base)
{
    const char *at = strstr(line, label);
    return at ? strtoull(at + strlen(label), NULL, base) : 0;
}

/* The line ends with the first and the last byte, or EOF. */
static DescriptorItem read_lock(char *line)
{
    char *last = strrchr(line, ' ');
    *last++ = '\0';
    uint64_t start = strtoull(strrchr(line, ' '), NULL, 10);
    return (DescriptorItem){strstr(line, "WRITE") ? F_WRLCK : F_RDLCK, start,
                            starts_with(last, "EOF") ? 0 : strtoull(last, NULL, 10) - start + 1};
}

static void read_line(SnapshotDraft *draft, char *line, Examined *out)
{
    DescriptorItem item;
    if (starts_with(line, "eventfd-count:"))
        out->saved.position = number_after(line, "count:", 16);
    if (starts_with(line, "lock:"))
        item = read_lock(line);
    else if (starts_with(line, "tfd:"))
        item = (DescriptorItem){(int32_t)number_after(line, "tfd:", 10),
                                number_after(line, "events:", 16), number_after(line, "data:", 16)};
    else if (starts_with(line, "inotify "))
        item = (DescriptorItem){
            (int32_t)number_after(line, "wd:", 16), number_after(line, " mask:", 16),
            draft_add_opening(draft, (OpenedFile){.inode = number_after(line, "ino:", 16)})};
    else
        return;
    out_bytes_add(&out->items, &item, sizeof item);
    out->saved.item_count++;
}

static bool read_details(SnapshotDraft *draft, Examined *out)
{
    char line[512];
    snprintf(line, sizeof line, "/proc/thread-self/fdinfo/%d", out->saved.fd);
    FILE *info = fopen(line, "re");
    if (!info)
        return obstruct_for_now(draft->obstacle, "its descriptors cannot be listed: %s",
                                strerror(errno));
    while (fgets(line, sizeof line, info))
        read_line(draft, line, out);
    fclose(info);
    return true;
}

/* ---- Each kind ---- */

static bool examine_unix_socket(SnapshotDraft *draft, SavedDescriptor *saved)
{
    struct sockaddr_un name = {0};
    char path[PATH_MAX + sizeof name];
    struct stat status;
    if (saved->socket.backlog < 0) {
        bool is_connected =
            getpeername(saved->fd, (struct sockaddr *)&name, &(socklen_t){sizeof name}) == 0;
        saved->kind = is_connected ? DESCRIPTOR_LOOP : DESCRIPTOR_SOCKET;
        /* Ends are matched by their names, so one that has none gets an abstract one, which Java
         * shows as none. For the others this fails or does nothing. */
        if (is_connected)
            (void)bind(saved->fd, &(struct sockaddr){.sa_family = AF_UNIX}, sizeof(sa_family_t));
        return true;
    }
    getsockname(saved->fd, (struct sockaddr *)&name, &(socklen_t){sizeof name - 1});
    bool is_absolute = *name.sun_path == '/';
    snprintf(path, sizeof path, "%s%s%s",
             is_absolute ? "" : draft->thread->isolate->options->spec.cwd, is_absolute ? "" : "/",
             name.sun_path);
    if (stat(path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return obstruct(draft->obstacle, "it listens on a socket that has no name any more: %s",
                        path);
    saved->socket.is_bound = true;
    saved->opening = draft_add_opening(
        draft, (OpenedFile){status.st_dev, status.st_ino, path, .is_writable = true});
    return true;
}

static bool examine_socket(SnapshotDraft *draft, SavedDescriptor *saved)
{
    Isolate *isolate = draft->thread->isolate;
    int fd = saved->fd;
    SavedSocket *socket = &saved->socket;
    bool listens = socket_option(fd, SOL_SOCKET, SO_ACCEPTCONN);
    *socket = (SavedSocket){socket_option(fd, SOL_SOCKET, SO_DOMAIN),
                            socket_option(fd, SOL_SOCKET, SO_TYPE), listens ? SOMAXCONN : -1,
                            .options = socket_options(fd)};
    saved->kind = DESCRIPTOR_SOCKET;
    if (socket->family == AF_UNIX)
        return examine_unix_socket(draft, saved);
    if (!address_of_socket(fd, &socket->local) ||
        (socket->type != SOCK_STREAM && socket->type != SOCK_DGRAM))
        return obstruct_for_now(draft->obstacle, "it has a socket that is neither TCP nor UDP");
    socket->is_bound = address_port(&socket->local) != 0;
    socket->is_connected =
        getpeername(fd, &socket->peer.any, &(socklen_t){sizeof socket->peer}) == 0;
    socket->is_fixed = ports_is_chosen(isolate, fd);
    struct tcp_info info = {0};
    if (socket->type == SOCK_DGRAM ||
        getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) != 0)
        return true;
    if (listens) /* For a listener the kernel gives its backlog here. */
        socket->backlog = (int)info.tcpi_sacked;
    socket->is_shut = info.tcpi_state == TCP_FIN_WAIT1 || info.tcpi_state == TCP_FIN_WAIT2;
    /* Both look hung up, but only a connection that is over can be read from. */
    struct pollfd entry = {fd, POLLIN, 0};
    bool is_unused =
        info.tcpi_state == TCP_CLOSE && poll(&entry, 1, 0) >= 0 && !(entry.revents & POLLIN);
    if (listens || is_unused)
        ports_present(isolate, fd, &socket->local);
    else
        saved->kind = socket->is_connected ? DESCRIPTOR_LOOP : DESCRIPTOR_CLOSED;
    return true;
}

static bool examine_nameless(SnapshotDraft *draft, const char *kind, Examined *out)
{
    if (strcmp(kind, "[eventfd]") == 0)
        out->saved.kind = DESCRIPTOR_EVENT;
    else if (strcmp(kind, "[eventpoll]") == 0)
        out->saved.kind = DESCRIPTOR_EPOLL;
    else if (strcmp(kind, "inotify") == 0 && !queued_bytes(out->saved.fd, FIONREAD))
        out->saved.kind = DESCRIPTOR_WATCHER;
    else
        return obstruct_for_now(draft->obstacle, "it has a descriptor that cannot be rebuilt: %s",
                                kind);
    return read_details(draft, out);
}

static bool examine(SnapshotDraft *draft, Examined *out)
{
    SavedDescriptor *saved = &out->saved;
    char link[64];
    char target[PATH_MAX] = "";
    struct stat status;
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", saved->fd);
    if (readlink(link, target, sizeof target - 1) < 0 || fstat(saved->fd, &status) != 0)
        return obstruct_for_now(draft->obstacle, "its descriptors cannot be listed: %s",
                                strerror(errno));
    off_t position = lseek(saved->fd, 0, SEEK_CUR);
    saved->position = position < 0 ? 0 : (uint64_t)position;
    saved->flags = fcntl(saved->fd, F_GETFL);
    if (saved->fd == STDIN_FILENO && strcmp(target, "/dev/null") != 0) {
        saved->kind = DESCRIPTOR_INPUT;
    } else if (S_ISSOCK(status.st_mode) && *target != '/') {
        return examine_socket(draft, saved);
    } else if (starts_with(target, "anon_inode:")) {
        return examine_nameless(draft, target + strlen("anon_inode:"), out);
    } else if (starts_with(target, "pipe:")) {
        saved->kind = DESCRIPTOR_PIPE;
        saved->position = status.st_ino;
    } else if (S_ISFIFO(status.st_mode) || !status.st_nlink ||
               pathname_after_number(target, "/proc")) {
        return obstruct_for_now(draft->obstacle,
                                "it has a file open that cannot be opened again: %s", target);
    } else {
        saved->kind = DESCRIPTOR_FILE;
        saved->opening = draft_add_opening(
            draft, (OpenedFile){status.st_dev, status.st_ino, target,
                                .is_writable = (saved->flags & O_ACCMODE) != O_RDONLY});
        return read_details(draft, out);
    }
    return true;
}

/* True ends the search. */
static bool add(void *context, int fd)
{
    DescriptorSurvey *survey = context;
    SnapshotDraft *draft = survey->draft;
    int stream = stdio_stream_of(draft->thread, fd);
    if ((stream && stream == fd) || gate_holds(&draft->thread->isolate->snapshot.gate, fd) ||
        library_logs_to(draft->thread->isolate, fd))
        return false;
    if (!VECTOR_RESERVE(survey->all, survey->capacity, survey->count + 1))
        return !obstruct(draft->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    Examined *out = &survey->all[survey->count++];
    *out = (Examined){.saved = {fd, DESCRIPTOR_OUTPUT, .partner = stream ? stream : -1}};
    return !stream && !examine(draft, out);
}

/* ---- Pairs ---- */

static bool is_same_place(const Address *a, const Address *b)
{
    Address left = address_unmapped(*a);
    Address right = address_unmapped(*b);
    return address_port(a) == address_port(b) && address_same_host(&left, &right);
}

static uint64_t hash_name(int fd, bool is_peers)
{
    struct sockaddr_un name = {0};
    socklen_t size = sizeof name;
    (is_peers ? getpeername : getsockname)(fd, (struct sockaddr *)&name, &size);
    return hash_long(0, name.sun_path, sizeof name.sun_path);
}

static bool are_partners(const Examined *one, const Examined *other)
{
    const SavedDescriptor *a = &one->saved;
    const SavedDescriptor *b = &other->saved;
    if (a == b || a->kind != b->kind)
        return false;
    if (a->socket.family == AF_UNIX || b->socket.family == AF_UNIX)
        return one->names[0] == other->names[1] && one->names[1] == other->names[0];
    return a->kind == DESCRIPTOR_PIPE ? a->position == b->position
                                      : is_same_place(&a->socket.local, &b->socket.peer) &&
                                            is_same_place(&a->socket.peer, &b->socket.local);
}

static bool has_heard_the_last(int fd)
{
    struct pollfd entry = {fd, POLLRDHUP, 0};
    return poll(&entry, 1, 0) > 0 && (entry.revents & POLLRDHUP);
}

static bool is_listener(const Examined *examined)
{
    return examined->saved.kind == DESCRIPTOR_SOCKET && examined->saved.socket.backlog >= 0;
}

static bool has_caller(const Examined *listener)
{
    return poll(&(struct pollfd){listener->saved.fd, POLLIN, 0}, 1, 0) > 0;
}

/* The program's own listener at one end of a connection within this machine; or NULL. */
static const Examined *find_listener(const DescriptorSurvey *survey, const SavedSocket *socket,
                                     const Address *end)
{
    for (const Examined *each = survey->all; each < survey->all + survey->count; each++) {
        Address door;
        if (is_listener(each) && socket->family != AF_UNIX &&
            address_of_socket(each->saved.fd, &door) && address_port(&door) == address_port(end) &&
            address_same_host(&socket->local, &socket->peer))
            return each;
    }
    return NULL;
}

/* The other end is not among its descriptors. If that was its own, and has been closed, what it has
 * sent can still be read. Only its own callers pass a closed gate, and under stress it has no
 * others. */
static bool examine_lone_end(const DescriptorSurvey *survey, SavedDescriptor *saved)
{
    const Isolate *isolate = survey->draft->thread->isolate;
    const SavedSocket *socket = &saved->socket;
    const Examined *called = find_listener(survey, socket, &socket->peer);
    bool was_own =
        called || isolate->options->stress_snapshots ||
        (isolate->snapshot.gate.is_closed && find_listener(survey, socket, &socket->local));
    if (!was_own || !has_heard_the_last(saved->fd) || !queued_bytes(saved->fd, FIONREAD))
        saved->kind = DESCRIPTOR_CLOSED;
    return !called || !has_caller(called) || obstruct_for_now(survey->draft->obstacle, UNACCEPTED);
}

static bool was_accepted(const DescriptorSurvey *survey, const SavedSocket *socket)
{
    for (const Examined *each = survey->all; each < survey->all + survey->count; each++) {
        Address door;
        if (is_listener(each) && address_of_socket(each->saved.fd, &door) &&
            address_port(&door) == address_port(&socket->local))
            return true;
    }
    return false;
}

static bool find_partner(const DescriptorSurvey *survey, Examined *examined)
{
    SavedDescriptor *saved = &examined->saved;
    for (const Examined *other = survey->all; other < survey->all + survey->count; other++) {
        if (!are_partners(examined, other))
            continue;
        if (saved->partner >= 0)
            return obstruct_for_now(survey->draft->obstacle, "it has a pipe open more than once");
        saved->partner = other->saved.fd;
    }
    if (saved->kind != DESCRIPTOR_LOOP)
        return true;
    if (saved->partner < 0) {
        survey->draft->is_client |=
            saved->socket.family == AF_UNIX || !was_accepted(survey, &saved->socket);
        return examine_lone_end(survey, saved);
    }
    if (saved->socket.family == AF_UNIX)
        saved->socket.is_shut = has_heard_the_last(saved->partner);
    return !queued_bytes(saved->fd, SIOCOUTQNSD) ||
           obstruct_for_now(survey->draft->obstacle, "it is sending more to itself than it reads");
}

static bool peek(const SavedDescriptor *saved, char *to)
{
    if (saved->kind == DESCRIPTOR_LOOP)
        return recv(saved->fd, to, saved->unread, MSG_PEEK | MSG_DONTWAIT) == saved->unread;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    bool is_read = tee(saved->fd, ends[1], saved->unread, SPLICE_F_NONBLOCK) == saved->unread &&
                   read(ends[0], to, saved->unread) == saved->unread;
    close(ends[0]);
    close(ends[1]);
    return is_read;
}

static bool write_record(const DescriptorSurvey *survey, Examined *examined)
{
    enum { MOST_UNREAD_BYTES = 64 << 10 }; /* What any new pipe or socket takes. */
    OutBytes *out = draft_part(survey->draft, PART_DESCRIPTORS);
    SavedDescriptor *saved = &examined->saved;
    if ((saved->kind == DESCRIPTOR_PIPE || saved->kind == DESCRIPTOR_LOOP) &&
        !find_partner(survey, examined))
        return false;
    /* The caller may have closed its end already. */
    if (survey->draft->thread->isolate->options->stress_snapshots && is_listener(examined) &&
        has_caller(examined))
        return obstruct_for_now(survey->draft->obstacle, UNACCEPTED);
    if (saved->kind == DESCRIPTOR_LOOP ||
        (saved->kind == DESCRIPTOR_PIPE && (saved->flags & O_ACCMODE) == O_RDONLY))
        saved->unread = (uint32_t)queued_bytes(saved->fd, FIONREAD);
    out_bytes_add(out, saved, sizeof *saved);
    out_bytes_add(out, examined->items.data, examined->items.size);
    out->has_failed |= examined->items.has_failed;
    char *unread = saved->unread && saved->unread <= MOST_UNREAD_BYTES
                       ? out_bytes_claim(out, saved->unread)
                       : NULL;
    return !saved->unread || (unread && peek(saved, unread)) ||
           obstruct_for_now(survey->draft->obstacle, "it is sending more to itself than it reads");
}

bool descriptors_survey(SnapshotDraft *draft)
{
    DescriptorSurvey survey = {.draft = draft};
    obstruct_for_now(draft->obstacle, "its descriptors cannot be listed");
    bool ok = !descriptors_find(add, &survey);
    for (Examined *each = survey.all; each < survey.all + survey.count; each++)
        for (int is_peers = false; each->saved.socket.family == AF_UNIX && is_peers <= true;
             is_peers++)
            each->names[is_peers] = hash_name(each->saved.fd, is_peers);
    for (uint32_t i = 0; i < survey.count; i++) {
        ok = ok && write_record(&survey, &survey.all[i]);
        out_bytes_free(&survey.all[i].items);
    }
    free(survey.all);
    return ok;
}
