/* Giving a restored isolate its descriptors. */
#include "host/snapshot/descriptors.h"

#include "runtime/handle.h"
#include "runtime/library_snapshots.h"
#include "runtime/resources/descriptors.h"
#include "runtime/resources/stdio.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
    Thread *t;
    InBytes part;
    const FileList *files;
    int64_t checked_at;
    int above; /* No descriptor of the snapshot has this number or a higher one. */
} Rebuilding;

#define EACH_RECORD(record, part)                                       \
    for (InBytes record##_in = (part); in_bytes_remain(&record##_in) && \
                                       ((record) = descriptor_record_read(&record##_in), true);)

static DescriptorItem item_at(const DescriptorRecord *record, uint32_t index)
{
    DescriptorItem item;
    memcpy(&item, record->items + index * sizeof item, sizeof item);
    return item;
}

/* Gives a new descriptor, which may be -1, its number and flags. That number is free or its own. */
static bool place(const Rebuilding *r, int fd, const SavedDescriptor *saved)
{
    if (fd < 0)
        return false;
    bool ok = fd == saved->fd || (saved->fd <= STDERR_FILENO ? stdio_dup2(r->t, fd, saved->fd)
                                                             : dup3(fd, saved->fd, O_CLOEXEC)) >= 0;
    if (fd != saved->fd)
        descriptors_close_quietly(fd);
    return ok && descriptors_admit(r->t, saved->fd) >= 0 &&
           ((saved->flags & O_PATH) || fcntl(saved->fd, F_SETFL, saved->flags) == 0);
}

/* ---- Files ---- */

static int64_t to_ns(struct timespec time)
{
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* Whoever had its lock until now may have written to it since its check. A file that has just been
 * made again has its old time of modification. */
static bool is_unchanged(const Rebuilding *r, const SavedDescriptor *saved)
{
    struct stat status;
    const FileFacts *facts = &r->files->openings[saved->opening].facts;
    errno = ESTALE;
    return (facts->traits & FILE_IS_LOG) ||
           (fstat(saved->fd, &status) == 0 &&
            (to_ns(status.st_ctim) < r->checked_at - FILE_TICK_NS ||
             ((facts->traits & FILE_IS_STORED) &&
              to_ns(status.st_mtim) == facts->state.modified_ns)));
}

static bool rebuild_file(const Rebuilding *r, const DescriptorRecord *record)
{
    enum {
        KEPT_FLAGS = O_ACCMODE | O_APPEND | O_SYNC | O_DIRECT | O_DIRECTORY | O_NONBLOCK | O_PATH
    };
    const SavedDescriptor *saved = &record->saved;
    const ListedFile *file = &r->files->openings[saved->opening];
    bool is_log = (file->facts.traits & FILE_IS_LOG) && (saved->flags & O_ACCMODE) != O_RDONLY;
    if (!place(r,
               library_open_file(r->t, file->path,
                                 (saved->flags & KEPT_FLAGS) | (is_log ? O_CREAT : 0), DEFFILEMODE),
               saved))
        return false;
    lseek(saved->fd, is_log ? 0 : (off_t)saved->position, is_log ? SEEK_END : SEEK_SET);
    return true;
}

static bool take_locks(const Rebuilding *r, const DescriptorRecord *record)
{
    for (uint32_t i = 0; i < record->saved.item_count; i++) {
        DescriptorItem item = item_at(record, i);
        struct flock lock = {.l_type = (short)item.number,
                             .l_start = (off_t)item.first,
                             .l_len = (off_t)item.second};
        if (fcntl(record->saved.fd, F_SETLK, &lock) != 0)
            return false;
    }
    return !record->saved.item_count || is_unchanged(r, &record->saved);
}

static int by_number(const void *a, const void *b)
{
    return ((const DescriptorItem *)a)->number - ((const DescriptorItem *)b)->number;
}

/* The kernel counts watches up, so a number that is not wanted is used up. */
static bool add_watches(const Rebuilding *r, const DescriptorRecord *record)
{
    uint32_t count = record->saved.item_count;
    int fd = record->saved.fd;
    DescriptorItem *items = malloc((count + 1UL) * sizeof *items);
    if (!items)
        return false;
    qsort(memcpy(items, record->items, count * sizeof *items), count, sizeof *items, by_number);
    int given = 0;
    for (uint32_t i = 0; given >= 0 && i < count; i++) {
        const char *path = r->files->openings[items[i].second].path;
        while ((given = library_watch_file(r->t, fd, path, items[i].first & IN_ALL_EVENTS)) >= 0 &&
               given < items[i].number)
            inotify_rm_watch(fd, given);
    }
    free(items);
    return given >= 0;
}

/* ---- Pairs ---- */

static bool connect_to_self(int ends[2], const SavedSocket *like)
{
    if (like->family == AF_UNIX)
        return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
    Address address = address_loopback((sa_family_t)like->family);
    int listener = socket(like->family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    ends[0] = socket(like->family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    socket_take_options(listener, like->options);
    socket_take_options(ends[0], like->options);
    bool ok = bind(listener, &address.any, address_size(&address)) == 0 &&
              listen(listener, 1) == 0 && address_of_socket(listener, &address) &&
              connect(ends[0], &address.any, address_size(&address)) == 0;
    Address peer = {.v6 = {0}};
    ends[1] = ok ? accept4(listener, &peer.any, &(socklen_t){sizeof peer}, SOCK_CLOEXEC) : -1;
    descriptors_close_quietly(listener);
    errno = ECONNABORTED; /* Somebody else may have been quicker. */
    return ends[1] >= 0 && address_of_socket(ends[0], &address) &&
           address_port(&address) == address_port(&peer);
}

static int lift(const Rebuilding *r, int fd)
{
    int lifted = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, r->above);
    descriptors_close_quietly(fd);
    return lifted;
}

static bool refill(int other_end, const DescriptorRecord *record)
{
    return !record->saved.unread ||
           (fcntl(other_end, F_SETFL, O_NONBLOCK) == 0 &&
            write(other_end, record->unread, record->saved.unread) == record->saved.unread);
}

static bool rebuild_pair(const Rebuilding *r, const DescriptorRecord *record)
{
    const SavedDescriptor *saved = &record->saved;
    if (saved->partner >= 0 && saved->partner < saved->fd)
        return true;
    DescriptorRecord partner = {.saved.fd = -1};
    DescriptorRecord each;
    EACH_RECORD (each, r->part)
        if (each.saved.fd == saved->partner)
            partner = each;
    int ends[2] = {-1, -1};
    bool ok = saved->kind == DESCRIPTOR_PIPE ? pipe2(ends, O_CLOEXEC) == 0
                                             : connect_to_self(ends, &saved->socket);
    bool writes = saved->kind == DESCRIPTOR_PIPE && (saved->flags & O_ACCMODE) != O_RDONLY;
    int own = lift(r, ends[writes]);
    int other = lift(r, ends[!writes]);
    ok = ok && refill(other, record) && refill(own, &partner);
    if (saved->kind == DESCRIPTOR_LOOP && partner.saved.fd >= 0)
        socket_take_options(other, partner.saved.socket.options);
    if (saved->socket.is_shut)
        shutdown(own, SHUT_WR);
    if (partner.saved.socket.is_shut)
        shutdown(other, SHUT_WR);
    ok = place(r, own, saved) && ok;
    if (partner.saved.fd >= 0)
        return place(r, other, &partner.saved) && ok;
    descriptors_close_quietly(other);
    return ok;
}

/* ---- Sockets ---- */

/* A socket of another type finds that out with no word to whoever listens. */
static bool is_abandoned(const char *path)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    struct stat status;
    snprintf(name.sun_path, sizeof name.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_refused = lstat(path, &status) == 0 && S_ISSOCK(status.st_mode) &&
                      connect(fd, (struct sockaddr *)&name, sizeof name) != 0 &&
                      errno == ECONNREFUSED;
    descriptors_close_quietly(fd);
    return is_refused;
}

/* So that the ordinary start which follows can bind it. */
static void remove_socket_file(Thread *t, int fd)
{
    struct sockaddr_un name = {0};
    if (getsockname(fd, (struct sockaddr *)&name, &(socklen_t){sizeof name - 1}) == 0 &&
        name.sun_family == AF_UNIX && *name.sun_path)
        library_remove_file(t, name.sun_path);
}

static bool bind_to_file(const Rebuilding *r, const SavedDescriptor *saved)
{
    const ListedFile *file = &r->files->openings[saved->opening];
    char buffer[PATH_MAX];
    const char *path = aliases_actual(&r->t->isolate->snapshot.aliases, file->path, buffer);
    errno = ENAMETOOLONG;
    if (strlen(path) + 1 >= sizeof((struct sockaddr_un *)NULL)->sun_path)
        return false;
    if ((file->facts.uses & (NOTED_WRITE | NOTED_STATUS | NOTED_EXISTENCE)) &&
        is_abandoned(path)) /* As the program would. */
        library_remove_file(r->t, path);
    HANDLE_SCOPE(r->t);
    return library_bind_file(r->t, saved->fd, path) == 0 &&
           library_set_file_mode(r->t, path, file->facts.state.mode & ALLPERMS) == 0;
}

static bool bind_socket(const Rebuilding *r, const SavedDescriptor *saved)
{
    const SavedSocket *socket = &saved->socket;
    if (!socket->is_bound)
        return true;
    if (socket->family == AF_UNIX)
        return bind_to_file(r, saved);
    if (ports_bind(r->t->isolate, saved->fd, &socket->local, !socket->is_fixed) != 0) {
        Address anywhere = address_with_port(socket->local, 0);
        if (socket->is_fixed || socket->type != SOCK_DGRAM ||
            bind(saved->fd, &anywhere.any, address_size(&anywhere)) != 0)
            return false;
    }
    return !socket->is_connected ||
           connect(saved->fd, &socket->peer.any, address_size(&socket->peer)) == 0;
}

/* A socket that is shut down without ever being connected reads as closed, and refuses writes. */
static int make_socket(const SavedDescriptor *saved)
{
    const SavedSocket *like = &saved->socket;
    int ends[2];
    if (saved->kind == DESCRIPTOR_CLOSED && like->family == AF_UNIX) {
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
            return -1;
        close(ends[1]);
        return ends[0];
    }
    int fd = socket(like->family, like->type | SOCK_CLOEXEC, 0);
    if (fd >= 0)
        socket_take_options(fd, like->options);
    if (fd >= 0 && saved->kind == DESCRIPTOR_CLOSED)
        shutdown(fd, SHUT_RDWR);
    return fd;
}

/* ---- The steps, each for all descriptors ---- */

static bool make(const Rebuilding *r, const DescriptorRecord *record)
{
    const SavedDescriptor *saved = &record->saved;
    switch (saved->kind) {
    case DESCRIPTOR_INPUT:
        lseek(STDIN_FILENO, (off_t)saved->position, SEEK_SET);
        return true;
    case DESCRIPTOR_OUTPUT:
        return stdio_dup2(r->t, saved->partner, saved->fd) >= 0;
    case DESCRIPTOR_FILE:
        return saved->fd <= STDERR_FILENO || rebuild_file(r, record);
    case DESCRIPTOR_PIPE:
    case DESCRIPTOR_LOOP:
        return rebuild_pair(r, record);
    case DESCRIPTOR_EVENT:
        return place(r, eventfd(0, EFD_CLOEXEC), saved) &&
               eventfd_write(saved->fd, saved->position) == 0;
    case DESCRIPTOR_EPOLL:
        return place(r, epoll_create1(EPOLL_CLOEXEC), saved);
    case DESCRIPTOR_WATCHER:
        return place(r, inotify_init1(IN_CLOEXEC), saved) && add_watches(r, record);
    default:
        return place(r, make_socket(saved), saved);
    }
}

/* To close a descriptor drops the locks on its file, so these wait until all have their numbers. */
static bool lock(const Rebuilding *r, const DescriptorRecord *record)
{
    return record->saved.kind != DESCRIPTOR_FILE || take_locks(r, record);
}

static bool bind_if_socket(const Rebuilding *r, const DescriptorRecord *record)
{
    return record->saved.kind != DESCRIPTOR_SOCKET || bind_socket(r, &record->saved);
}

/* A set may still list a file whose number the program has closed. */
static bool fill_set(const Rebuilding *r, const DescriptorRecord *record)
{
    for (uint32_t i = 0; record->saved.kind == DESCRIPTOR_EPOLL && i < record->saved.item_count;
         i++) {
        DescriptorItem item = item_at(record, i);
        struct epoll_event event = {(uint32_t)item.first, {.u64 = item.second}};
        if (ports_epoll_ctl(r->t->isolate, record->saved.fd, EPOLL_CTL_ADD, item.number, &event) !=
                0 &&
            errno != EBADF && errno != EEXIST && errno != EPERM)
            return false;
    }
    return true;
}

/* Comes last, since an ordinary start could not get the stream back. */
static bool replace_stream(const Rebuilding *r, const DescriptorRecord *record)
{
    return record->saved.kind != DESCRIPTOR_FILE || record->saved.fd > STDERR_FILENO ||
           rebuild_file(r, record);
}

static bool explain(const Rebuilding *r, const SavedDescriptor *saved, Obstacle *obstacle)
{
    const char *cause = strerror(errno);
    bool has_file = saved->kind == DESCRIPTOR_FILE ||
                    (saved->kind == DESCRIPTOR_SOCKET && saved->socket.family == AF_UNIX &&
                     saved->socket.is_bound);
    if (has_file && (errno == EAGAIN || errno == ESTALE))
        return obstruct(obstacle, "another program is using %s",
                        r->files->openings[saved->opening].path);
    if (has_file)
        return obstruct(obstacle, "%s cannot be opened again: %s",
                        r->files->openings[saved->opening].path, cause);
    if (saved->kind == DESCRIPTOR_SOCKET && saved->socket.is_bound)
        return obstruct(obstacle, "port %d cannot be bound again: %s",
                        address_port(&saved->socket.local), cause);
    return obstruct(obstacle, "its descriptors cannot be rebuilt: %s", cause);
}

bool descriptors_rebuild(Thread *t, InBytes part, const FileList *files, int64_t checked_at,
                         Obstacle *obstacle)
{
    static bool (*const steps[])(const Rebuilding *, const DescriptorRecord *) = {
        make, lock, bind_if_socket, fill_set, replace_stream};
    Rebuilding r = {t, part, files, checked_at, STDERR_FILENO + 1};
    DescriptorRecord record;
    EACH_RECORD (record, part)
        r.above = MAX(r.above, record.saved.fd + 1);
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        EACH_RECORD (record, part)
            ok = ok && (steps[i](&r, &record) || explain(&r, &record.saved, obstacle));
    if (ok)
        return true;
    EACH_RECORD (record, part) {
        if (record.saved.kind == DESCRIPTOR_SOCKET)
            remove_socket_file(t, record.saved.fd);
        if (record.saved.fd > STDERR_FILENO)
            stdio_close(t, record.saved.fd);
        else if (record.saved.kind == DESCRIPTOR_INPUT)
            lseek(STDIN_FILENO, 0, SEEK_SET);
    }
    return false;
}

int descriptors_listen(Thread *t, InBytes part)
{
    DescriptorRecord record;
    EACH_RECORD (record, part) {
        const SavedDescriptor *saved = &record.saved;
        if (saved->kind == DESCRIPTOR_SOCKET && saved->socket.backlog >= 0 &&
            listeners_listen(t->isolate, t, saved->fd, saved->socket.backlog) != 0)
            return errno;
    }
    return 0;
}
