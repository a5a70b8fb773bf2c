/* legacy_stream.c: java.net.PlainSocketImpl and its streams; see legacy.h. */
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "jdk/io/legacy.h"
#include "jdk/lang/build.h"
#include "runtime/library.h"

enum { PIECE_BYTES = 128 * 1024 };

static Object *plain_descriptor(const Thread *t, Handle self)
{
    return JDK_GET_REF(t, handle_get(self), "fd");
}

static int plain_fd(Thread *t, Handle self)
{
    return legacy_require_open(t, plain_descriptor(t, self));
}

static void store_ends(const Thread *t, Object *socket, const Object *inet, int port,
                       int local_port)
{
    JDK_SET_REF(t, socket, "address", inet);
    JDK_FIELD(socket, int32_t, "port") = port;
    JDK_FIELD(socket, int32_t, "localport") = local_port;
}

static void plain_create(Thread *t, Handle self, bool is_stream, bool is_server)
{
    int fd = legacy_open(t, is_stream ? SOCK_STREAM : SOCK_DGRAM);
    if (fd < 0)
        return;
    if (is_server) {
        descriptor_set_blocking(fd, false);
        socket_set_int(fd, SOL_SOCKET, SO_REUSEADDR, true);
    }
    descriptor_set(plain_descriptor(t, self), fd);
}

static void throw_connect_failure(Thread *t, bool has_time_limit)
{
    static const struct {
        int error;
        const char *class_name;
        const char *detail;
    } kinds[] = {
        {EPROTO, "java/net/ProtocolException", "Protocol error"},
        {ECONNREFUSED, "java/net/ConnectException", "Connection refused"},
        {ETIMEDOUT, "java/net/ConnectException", "Connection timed out"},
        {EHOSTUNREACH, "java/net/NoRouteToHostException", "Host unreachable"},
        {EADDRNOTAVAIL, "java/net/NoRouteToHostException", "Address not available"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (errno == kinds[i].error) {
            throw_errno_with(t, kinds[i].class_name, kinds[i].detail);
            return;
        }
    }
    throw_errno_with(t, has_time_limit ? "java/net/ConnectException" : JDK_SOCKET_EXCEPTION,
                     "connect failed");
}

static void plain_connect(Thread *t, Handle self, Handle inet, int32_t port, int32_t millis)
{
    int fd = plain_fd(t, self);
    Address address;
    if (fd < 0 || !address_for_socket(t, inet, port, true, &address))
        return;

    descriptor_set_blocking(fd, false);
    int result =
        socket_route(t, fd, &address) ? connect(fd, &address.any, address_size(&address)) : -1;
    if (result < 0 && errno == EINPROGRESS &&
        legacy_await(t, fd, POLLOUT, legacy_deadline(millis), "connect"))
        result = socket_connect_result(fd);
    if (result < 0) {
        throw_connect_failure(t, millis > 0);
        return;
    }
    descriptor_set_blocking(fd, true);
    if (legacy_check(t, socket_local_address(t, fd, &address), "Error getting socket name") == 0)
        store_ends(t, handle_get(self), handle_get(inet), port, address_port(&address));
}

static void plain_bind(Thread *t, Handle self, Handle inet, int32_t port)
{
    port = legacy_bind(t, plain_fd(t, self), inet, port);
    if (port >= 0)
        store_ends(t, handle_get(self), handle_get(inet), 0, port);
}

static void plain_listen(Thread *t, Handle self, int32_t backlog)
{
    int fd = plain_fd(t, self);
    if (fd >= 0)
        legacy_check(t, socket_listen(t, fd, backlog), "Listen failed");
}

static void plain_accept(Thread *t, Handle self, Handle socket)
{
    int64_t deadline = legacy_deadline(JDK_FIELD(handle_get(self), int32_t, "timeout"));
    int fd = exception_require(t, socket) ? plain_fd(t, self) : -1;
    Address peer = {.v6 = {0}};
    int accepted;
    do {
        if (fd < 0 || !legacy_await(t, fd, POLLIN, deadline, "Accept"))
            return;
        accepted = socket_accept(t, fd, &peer.any, &(socklen_t){sizeof peer});
    } while (accepted < 0 && (errno == EAGAIN || errno == EINTR));
    if (accepted < 0 && errno == EINVAL)
        errno = EBADF; /* Another thread has closed the socket; see descriptor_retire. */
    if (legacy_check(t, accepted, "Accept failed") < 0)
        return;

    Object *inet = address_to_inet(t, &peer, NULL);
    if (!inet) {
        sockets_forget(isolate_sockets(t), accepted);
        close(accepted);
        return;
    }
    descriptor_set(plain_descriptor(t, socket), accepted);
    store_ends(t, handle_get(socket), inet, address_port(&peer),
               JDK_FIELD(handle_get(self), int32_t, "localport"));
}

static int32_t plain_available(Thread *t, Handle self)
{
    int fd = plain_fd(t, self);
    int count = 0;
    if (fd >= 0)
        legacy_check(t, ioctl(fd, FIONREAD, &count), "ioctl FIONREAD failed");
    return count;
}

static void plain_close(Thread *t, Handle self, bool is_deferred)
{
    legacy_close(t, handle_new(t, plain_descriptor(t, self)), is_deferred);
}

static void plain_shutdown(Thread *t, Handle self, int32_t direction)
{
    shutdown(descriptor_get(plain_descriptor(t, self)), direction);
}

static void plain_set_option(Thread *t, Handle self, int32_t id, bool is_on, Handle value)
{
    int fd = plain_fd(t, self);
    const LegacyOption *option = fd < 0 || id == OPTION_TIMEOUT ? NULL : legacy_option(t, id);
    if (!option)
        return;
    bool is_linger = option->level == SOL_SOCKET && option->name == SO_LINGER;
    int number = option->is_flag       ? is_on
                 : is_linger && !is_on ? -1
                                       : library_unbox('I', handle_get(value)).i;
    legacy_check(t, socket_set_option(fd, option->level, option->name, number),
                 "Error setting socket option");
}

/* A flag that is off reads as -1. The local address goes into the container. */
static int32_t plain_get_option(Thread *t, Handle self, int32_t id, Handle container)
{
    int fd = plain_fd(t, self);
    if (id == OPTION_LOCAL_ADDRESS) {
        BUILD_SET(t, container, "addr", legacy_local_inet(t, fd));
        return 0;
    }
    const LegacyOption *option = fd < 0 ? NULL : legacy_option(t, id);
    if (!option)
        return -1;
    int value;
    legacy_check(t, socket_get_option(fd, option->level, option->name, &value),
                 "Error getting socket option");
    return option->is_flag && !value ? -1 : value;
}

static bool send_fully(Thread *t, int fd, const char *data, size_t size, int flags)
{
    while (size > 0 && thread_poll(t)) {
        WriteKind kind = sockets_begin_write(isolate_sockets(t), fd);
        ssize_t count = send(fd, data, size, flags | MSG_DONTWAIT);
        sockets_end_write(isolate_sockets(t), fd, kind, &(struct iovec){(char *)data, size}, count);
        if (count >= 0) {
            data += count;
            size -= count;
        } else if (errno != EAGAIN || !legacy_await(t, fd, POLLOUT, NO_DEADLINE, "Write")) {
            legacy_check(t, count, "Write failed");
            return false;
        }
    }
    return size == 0;
}

static void plain_send_urgent(Thread *t, Handle self, int32_t byte)
{
    int fd = plain_fd(t, self);
    if (fd >= 0)
        send_fully(t, fd, &(char){(char)byte}, 1, MSG_OOB);
}

static const Native socket_natives[] = {
    NATIVE("socketCreate(ZZ)V", plain_create),
    NATIVE("socketConnect(LII)V", plain_connect),
    NATIVE("socketBind(LI)V", plain_bind),
    NATIVE("socketListen(I)V", plain_listen),
    NATIVE("socketAccept(L)V", plain_accept),
    NATIVE("socketAvailable()I", plain_available),
    NATIVE("socketClose0(Z)V", plain_close),
    NATIVE("socketShutdown(I)V", plain_shutdown),
    NATIVE("socketSetOption0(IZL)V", plain_set_option),
    NATIVE("socketGetOption(IL)I", plain_get_option),
    NATIVE("socketSendUrgentData(I)V", plain_send_urgent),
    NATIVE_NOTHING("initProto()V"),
};

/* The callers have checked the ranges. */

static int32_t input_read(Thread *t, UNUSED Handle self, Handle descriptor, Handle bytes,
                          int32_t offset, int32_t length, int32_t millis)
{
    int64_t deadline = legacy_deadline(millis);
    int fd = legacy_require_open(t, handle_get(descriptor));
    if (fd < 0)
        return -1;
    sockets_note_want(isolate_sockets(t), fd);
    ssize_t count;
    do {
        /* This does not wait, so it can fill the array in place. */
        char *data = ARRAY_DATA(handle_get(bytes), char) + offset;
        count = recv(fd, data, MIN(length, PIECE_BYTES), MSG_DONTWAIT);
    } while (count < 0 && errno == EAGAIN && legacy_await(t, fd, POLLIN, deadline, "Read"));

    if (count < 0 && (errno == ECONNRESET || errno == EPIPE))
        exception_throw(t, "sun/net/ConnectionResetException", "Connection reset");
    socket_note_read(t, fd, count);
    return legacy_check(t, count, "Read failed");
}

static const Native input_natives[] = {
    NATIVE("socketRead0(LLIII)I", input_read),
    NATIVE_NOTHING("init()V"),
};

static void output_write(Thread *t, UNUSED Handle self, Handle descriptor, Handle bytes,
                         int32_t offset, int32_t length)
{
    int fd = legacy_require_open(t, handle_get(descriptor));
    size_t piece = MIN(length, PIECE_BYTES);
    char *buffer = fd < 0 ? NULL : scratch_alloc_buffer(t, &piece);
    for (size_t done = 0; buffer && done < (size_t)length; done += piece) {
        size_t size = MIN(length - done, piece);
        memcpy(buffer, ARRAY_DATA(handle_get(bytes), char) + offset + done, size);
        if (!send_fully(t, fd, buffer, size, 0))
            return;
    }
}

static const Native output_natives[] = {
    NATIVE("socketWrite0(LLII)V", output_write),
    NATIVE_NOTHING("init()V"),
};

static void cleanable_close(Thread *t, int32_t fd)
{
    stdio_close(t, fd);
}

static const Native cleanable_natives[] = {
    NATIVE("cleanupClose0(I)V", cleanable_close),
};

CONSTANT_NATIVE(has_reuse_port, true)

static const Native abstract_natives[] = {
    NATIVE("isReusePortAvailable0()Z", has_reuse_port),
};

const NativeClass legacy_stream_natives[] = {
    NATIVE_CLASS("java/net/PlainSocketImpl", socket_natives),
    NATIVE_CLASS("java/net/SocketInputStream", input_natives),
    NATIVE_CLASS("java/net/SocketOutputStream", output_natives),
    NATIVE_CLASS("java/net/SocketCleanable", cleanable_natives),
    NATIVE_CLASS("java/net/AbstractPlainSocketImpl", abstract_natives),
    NATIVE_CLASS("java/net/AbstractPlainDatagramSocketImpl", abstract_natives),
    {0},
};
