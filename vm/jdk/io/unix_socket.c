/* unix_socket.c: Unix domain sockets, and the channel that a program inherits as its input. */
#include <fcntl.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "jdk/io/path.h"
#include "jdk/io/socket.h"
#include "os/bind_at.h"
#include "runtime/library_snapshots.h"

/* `terminated` has one more byte, for the NUL after a path that fills sun_path. */
typedef union {
    struct sockaddr any;
    struct sockaddr_un local;
    char terminated[sizeof(struct sockaddr_un) + 1];
} UnixAddress;

static bool unix_address(Thread *t, const char *path, UnixAddress *address)
{
    char actual[PATH_MAX];
    path = aliases_actual(&t->isolate->snapshot.aliases, path, actual);
    size_t length = strlen(path);
    if (length + 1 >= sizeof address->local.sun_path) {
        exception_throw(t, JDK_SOCKET_EXCEPTION, "Unix domain path too long");
        return false;
    }
    *address = (UnixAddress){.terminated = ""};
    address->local.sun_family = AF_UNIX;
    memcpy(address->local.sun_path, path, length);
    return true;
}

static Object *unix_address_bytes(Thread *t, const UnixAddress *address)
{
    return bytes_from_text(t, address->terminated + offsetof(struct sockaddr_un, sun_path));
}

CONSTANT_NATIVE(unix_supported, true)

static int32_t unix_socket(Thread *t)
{
    return check_socket(t, socket_open(t, AF_UNIX, SOCK_STREAM));
}

static int bind_for(const Isolate *isolate, int fd, const UnixAddress *address)
{
    return options_stand_alone(isolate->options) || *address->local.sun_path == '/'
               ? bind(fd, &address->any, sizeof address->local)
               : bind_at(isolate->options->spec.cwd, fd, &address->local);
}

/* A socket reports the name that it was bound to, so it is bound to the real path. held.name is not
 * used: holding the path only checks that the isolate may create it. */
int library_bind_file(Thread *t, int socket, const char *path)
{
    UnixAddress address;
    return unix_address(t, path, &address) ? PATH_CALL(t, held, AT_FDCWD, path, TO_CREATE,
                                                       bind_for(t->isolate, socket, &address))
                                           : -1;
}

static void unix_bind(Thread *t, Handle descriptor, Handle name)
{
    int fd = descriptor_for_kernel(t, descriptor);
    const char *path = bytes_to_text(t, name);
    if (path && library_bind_file(t, fd, path) < 0) {
        errno = errno == EEXIST ? EADDRINUSE : errno;
        check_socket(t, -1);
    }
}

static int32_t unix_connect(Thread *t, Handle descriptor, Handle name)
{
    UnixAddress peer;
    const char *path = bytes_to_text(t, name);
    if (!path || !unix_address(t, path, &peer))
        return IO_THROWN;
    HeldPath held = path_hold(t, AT_FDCWD, path, TO_WRITE);
    int32_t status = IO_THROWN;
    if (!held.name) {
        check_socket(t, -1);
    } else if (unix_address(t, held.name, &peer)) {
        /* Unlike with TCP, an interrupted connect does not continue in the background. The caller
         * could not poll for it, so it is retried here. */
        do {
            status = socket_connect(t, descriptor, &peer.any, sizeof peer.local);
        } while (status == IO_INTERRUPTED && !exception_pending(t));
    }
    path_release(held);
    return status;
}

static int32_t unix_accept(Thread *t, Handle descriptor, Handle accepted, Handle peers)
{
    UnixAddress peer = {.terminated = ""};
    socklen_t size = sizeof peer.local;
    int fd = io_status(t, socket_accept(t, descriptor_for_kernel(t, descriptor), &peer.any, &size));
    if (fd < 0)
        return fd;
    Object *path = unix_address_bytes(t, &peer);
    if (!path) {
        close(fd);
        return IO_THROWN;
    }
    array_set(t, handle_get(peers), 0, path);
    descriptor_set(handle_get(accepted), fd);
    return 1;
}

static Object *unix_local_address(Thread *t, Handle descriptor)
{
    UnixAddress address = {.terminated = ""};
    socklen_t size = sizeof address.local;
    check_socket(t, getsockname(descriptor_for_kernel(t, descriptor), &address.any, &size));
    return unix_address_bytes(t, &address);
}

static const Native socket_natives[] = {
    NATIVE("init()Z", unix_supported),    NATIVE("socket0()I", unix_socket),
    NATIVE("bind0(LL)V", unix_bind),      NATIVE("connect0(LL)I", unix_connect),
    NATIVE("accept0(LLL)I", unix_accept), NATIVE("localAddress0(L)L", unix_local_address),
};

/* ---- InheritedChannel. It numbers access modes and socket types as Linux does. ---- */

enum { INHERITED_UNKNOWN = -1, INHERITED_INET = 1, INHERITED_INET6, INHERITED_UNIX };

static int32_t inherited_dup(Thread *t, int32_t fd)
{
    return check_io(t, stdio_dup(t, fd));
}

static void inherited_dup2(Thread *t, int32_t fd, int32_t target)
{
    check_io(t, stdio_dup2(t, fd, target));
}

static int32_t inherited_open(Thread *t, Handle name, int32_t mode)
{
    const char *path = string_to_utf8(t, handle_get(name), NULL);
    return path ? check_io(t, path_open(t, AT_FDCWD, path, mode, 0)) : -1;
}

static void inherited_close(Thread *t, int32_t fd)
{
    check_io(t, stdio_close(t, fd));
}

static int32_t inherited_type(UNUSED Thread *t, int32_t fd)
{
    int type;
    socket_get_int(fd, SOL_SOCKET, SO_TYPE, &type);
    return type == SOCK_STREAM || type == SOCK_DGRAM ? type : INHERITED_UNKNOWN;
}

static int32_t inherited_family(UNUSED Thread *t, int32_t fd)
{
    int family;
    socket_get_int(fd, SOL_SOCKET, SO_DOMAIN, &family);
    return family == AF_INET    ? INHERITED_INET
           : family == AF_INET6 ? INHERITED_INET6
           : family == AF_UNIX  ? INHERITED_UNIX
                                : INHERITED_UNKNOWN;
}

static bool inherited_is_connected(UNUSED Thread *t, int32_t fd)
{
    Address peer;
    return socket_peer_address(fd, &peer) == 0;
}

static Object *inherited_peer_inet(Thread *t, int32_t fd)
{
    Address peer;
    return socket_peer_address(fd, &peer) == 0 ? address_to_inet(t, &peer, NULL) : NULL;
}

static int32_t inherited_peer_port(UNUSED Thread *t, int32_t fd)
{
    Address peer;
    return socket_peer_address(fd, &peer) == 0 ? address_port(&peer) : -1;
}

static Object *inherited_peer_path(Thread *t, int32_t fd)
{
    UnixAddress peer = {.terminated = ""};
    socklen_t size = sizeof peer.local;
    return getpeername(fd, &peer.any, &size) == 0 ? unix_address_bytes(t, &peer) : NULL;
}

static const Native inherited_natives[] = {
    NATIVE("dup(I)I", inherited_dup),
    NATIVE("dup2(II)V", inherited_dup2),
    NATIVE("open0(LI)I", inherited_open),
    NATIVE("close0(I)V", inherited_close),
    NATIVE("soType0(I)I", inherited_type),
    NATIVE("addressFamily(I)I", inherited_family),
    NATIVE("isConnected(I)Z", inherited_is_connected),
    NATIVE("inetPeerAddress0(I)L", inherited_peer_inet),
    NATIVE("peerPort0(I)I", inherited_peer_port),
    NATIVE("unixPeerAddress0(I)L", inherited_peer_path),
    NATIVE_NOTHING("initIDs()V"),
};

const NativeClass unix_socket_natives[] = {
    NATIVE_CLASS("sun/nio/ch/UnixDomainSockets", socket_natives),
    NATIVE_CLASS("sun/nio/ch/InheritedChannel", inherited_natives),
    {0},
};
