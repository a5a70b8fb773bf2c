/* The natives of jdk.attach, with which a program attaches to a JVM. An isolate that has
 * neighbours can attach only to itself. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "jdk/instrument/attach_listener.h"
#include "jdk/io/system.h"

#define IO_EXCEPTION "java/io/IOException"

static void refuse(Thread *t)
{
    exception_throw(t, IO_EXCEPTION, "%s",
                    t->isolate->options->refuses_tools
                        ? "attaching is turned off by -XX:+DisableAttachMechanism"
                        : "a program in an Atoll server can attach only to itself");
}

/* To a hosted isolate its own socket always seems to be there, so it asks only others to listen. */
static void ask_to_listen(Thread *t, int32_t pid)
{
    bool is_own = pid == t->isolate->resources.pid.number;
    if (!options_stand_alone(t->isolate->options) || (is_own && t->isolate->options->refuses_tools))
        refuse(t);
    else if (is_own)
        attach_listener_start(t);
    else
        check_io(t, kill(pid, SIGQUIT));
}

/* The path of a socket that the isolate may use; NULL if it is served without one, or on failure.
 */
static const char *socket_path(Thread *t, Handle name)
{
    const char *path =
        exception_require(t, name) ? string_to_utf8(t, handle_get(name), NULL) : NULL;
    if (!path || isolate_is_foreground(t->isolate))
        return path;
    if (attach_listener_is_own(t, path))
        return NULL;
    if (options_stand_alone(t->isolate->options))
        return path;
    refuse(t);
    return NULL;
}

/* Only a socket that nobody else could have made, or could use, is trusted. */
static void check_permissions(Thread *t, Handle name)
{
    const char *path = socket_path(t, name);
    struct stat file = {0};
    if (!path || check_io(t, SYSTEM_CALL(t, stat(path, &file))) < 0)
        return;
    if ((geteuid() != 0 && (file.st_uid != geteuid() || file.st_gid != getegid())) ||
        (file.st_mode & (S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH)))
        exception_throw(t, IO_EXCEPTION, "well-known file %s is not secure", path);
}

static int32_t open_socket(Thread *t)
{
    return (int32_t)check_io(t,
                             descriptors_admit(t, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)));
}

static void connect_to_self(Thread *t, int fd)
{
    int end = (int)check_io(t, attach_listener_connect(t));
    if (end < 0)
        return;
    check_io(t, dup3(end, fd, O_CLOEXEC));
    close(end);
}

static void connect_socket(Thread *t, int32_t fd, Handle name)
{
    const char *path = socket_path(t, name);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (path) {
        strncpy(address.sun_path, path, sizeof address.sun_path - 1);
        check_io(t, SYSTEM_CALL(t, connect(fd, (const struct sockaddr *)&address, sizeof address)));
    } else if (!exception_pending(t)) {
        connect_to_self(t, fd);
    }
}

static void close_socket(Thread *t, int32_t fd)
{
    stdio_close(t, fd);
}

static int32_t read_bytes(Thread *t, int32_t fd, Handle array, int32_t offset, int32_t length)
{
    size_t size = (size_t)length;
    void *buffer =
        bytes_check_range(t, array, offset, length) ? scratch_alloc_buffer(t, &size) : NULL;
    int64_t count = buffer ? check_io(t, SYSTEM_CALL(t, read(fd, buffer, size))) : -1;
    if (count <= 0 || exception_pending(t))
        return -1;
    memcpy(ARRAY_DATA(handle_get(array), char) + offset, buffer, (size_t)count);
    return (int32_t)count;
}

static void write_bytes(Thread *t, int32_t fd, Handle array, int32_t offset, int32_t length)
{
    Bytes bytes = native_copy_bytes(t, array, offset, length);
    for (int64_t at = 0; at < bytes.length && !exception_pending(t);)
        at += check_io(t, SYSTEM_CALL(t, send(fd, bytes.data + at, (size_t)(bytes.length - at),
                                              MSG_NOSIGNAL)));
}

static const Native natives[] = {
    NATIVE("sendQuitTo(I)V", ask_to_listen), NATIVE("checkPermissions(L)V", check_permissions),
    NATIVE("socket()I", open_socket),        NATIVE("connect(IL)V", connect_socket),
    NATIVE("close(I)V", close_socket),       NATIVE("read(ILII)I", read_bytes),
    NATIVE("write(ILII)V", write_bytes),
};

const NativeClass attach_natives[] = {
    NATIVE_CLASS("sun/tools/attach/VirtualMachineImpl", natives),
    {0},
};
