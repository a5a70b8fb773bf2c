/* watch.c: sun.nio.fs.LinuxWatchService, on inotify. */
#include <fcntl.h>
#include <poll.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "jdk/io/path.h"

CONSTANT_NATIVE(watch_event_size, sizeof(struct inotify_event))

static Object *watch_event_offsets(Thread *t)
{
    static const int32_t offsets[] = {
        offsetof(struct inotify_event, wd),     offsetof(struct inotify_event, mask),
        offsetof(struct inotify_event, cookie), offsetof(struct inotify_event, len),
        offsetof(struct inotify_event, name),
    };
    Object *array = heap_alloc_primitives(t, 'I', COUNT_OF(offsets));
    for (size_t i = 0; array && i < COUNT_OF(offsets); i++)
        ARRAY_DATA(array, int32_t)[i] = offsets[i];
    return array;
}

static int32_t watch_create(Thread *t)
{
    return check_unix(t, descriptors_admit(t, inotify_init1(IN_CLOEXEC)));
}

static int32_t watch_add(Thread *t, int32_t fd, const char *path, int32_t mask)
{
    return check_unix(
        t, PATH_CALL(t, held, AT_FDCWD, path, TO_READ, inotify_add_watch(fd, held.name, mask)));
}

static void watch_remove(Thread *t, int32_t fd, int32_t watch)
{
    check_unix(t, inotify_rm_watch(fd, watch));
}

static void watch_set_blocking(Thread *t, int32_t fd, bool blocking)
{
    check_unix(t, descriptor_set_blocking(fd, blocking));
}

/* The library only ever writes to the second and reads the first. Of a pipe, a snapshot can tell
 * which two ends belong together. */
static void watch_socket_pair(Thread *t, Handle result)
{
    int fds[2];
    if (pipe2(fds, O_CLOEXEC) < 0 || !descriptors_admit_pair(t, fds)) {
        check_unix(t, -1);
        return;
    }
    ARRAY_DATA(handle_get(result), int32_t)[0] = fds[0];
    ARRAY_DATA(handle_get(result), int32_t)[1] = fds[1];
}

static int32_t watch_poll(Thread *t, int32_t first, int32_t second)
{
    struct pollfd fds[] = {{first, POLLIN, 0}, {second, POLLIN, 0}};
    int ready;
    BLOCKING_WAIT(t, ready, poll(fds, COUNT_OF(fds), -1));
    return check_unix(t, ready);
}

static const Native natives[] = {
    NATIVE("eventSize()I", watch_event_size),
    NATIVE("eventOffsets()L", watch_event_offsets),
    NATIVE("inotifyInit()I", watch_create),
    NATIVE("inotifyAddWatch(IJI)I", watch_add),
    NATIVE("inotifyRmWatch(II)V", watch_remove),
    NATIVE("configureBlocking(IZ)V", watch_set_blocking),
    NATIVE("socketpair(L)V", watch_socket_pair),
    NATIVE("poll(II)I", watch_poll),
};

const NativeClass watch_natives[] = {
    NATIVE_CLASS("sun/nio/fs/LinuxWatchService", natives),
    {0},
};
