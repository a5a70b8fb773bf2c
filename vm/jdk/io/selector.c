/* selector.c: how sun.nio.ch waits for channels, and wakes the threads that wait. */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "jdk/io/system.h"
#include "runtime/isolate.h"
#include "runtime/timing/sampler.h"

/* ---- EPoll, PollSelectorImpl and EventFD ---- */

CONSTANT_NATIVE(epoll_event_size, sizeof(struct epoll_event))
CONSTANT_NATIVE(epoll_events_offset, offsetof(struct epoll_event, events))
CONSTANT_NATIVE(epoll_data_offset, offsetof(struct epoll_event, data))

static int32_t epoll_open(Thread *t)
{
    return check_io(t, descriptors_admit(t, epoll_create1(EPOLL_CLOEXEC)));
}

/* Returns 0 or an errno value. */
static int32_t epoll_control(Thread *t, int32_t epoll, int32_t operation, int32_t fd,
                             int32_t events)
{
    struct epoll_event event = {.events = events, .data.fd = fd};
    return ports_epoll_ctl(t->isolate, epoll, operation, fd, &event) == 0 ? 0 : errno;
}

static int await_events(Thread *t, int epoll, struct epoll_event *events, int capacity, int millis)
{
    int count = epoll_wait(epoll, events, capacity, millis);
    for (int i = 0; i < count && t->isolate->sampling.current; i++)
        sampler_hear(t, events[i].data.fd);
    return count;
}

static int32_t epoll_await(Thread *t, int32_t epoll, struct epoll_event *events, int32_t capacity,
                           int32_t millis)
{
    note_timeout(t, millis);
    return io_status(t, SYSTEM_WAIT(t, await_events(t, epoll, events, capacity, millis)));
}

static const Native epoll_natives[] = {
    NATIVE("eventSize()I", epoll_event_size),   NATIVE("eventsOffset()I", epoll_events_offset),
    NATIVE("dataOffset()I", epoll_data_offset), NATIVE("create()I", epoll_open),
    NATIVE("ctl(IIII)I", epoll_control),        NATIVE("wait(IJII)I", epoll_await),
};

static int32_t poll_await(Thread *t, struct pollfd *fds, int32_t count, int32_t millis)
{
    note_timeout(t, millis);
    return io_status(t, SYSTEM_WAIT(t, poll(fds, count, millis)));
}

static const Native poll_natives[] = {
    NATIVE("poll(JII)I", poll_await),
};

static int32_t event_open(Thread *t)
{
    return check_io(t, descriptors_admit(t, eventfd(0, EFD_CLOEXEC)));
}

static int32_t event_set(Thread *t, int32_t fd)
{
    uint64_t one = 1;
    sampler_ring(t, fd);
    return io_status(t, SYSTEM_CALL(t, write(fd, &one, sizeof one)));
}

static const Native event_natives[] = {
    NATIVE("eventfd0()I", event_open),
    NATIVE("set0(I)I", event_set),
};

/* ---- IOUtil ---- */

/* Returns the end to read in the upper half, and the end to write in the lower. */
static int64_t util_make_pipe(Thread *t, bool blocking)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | (blocking ? 0 : O_NONBLOCK)) < 0 ||
        !descriptors_admit_pair(t, ends))
        return check_io(t, -1);
    return (int64_t)ends[0] << 32 | ends[1];
}

static int32_t util_write_byte(Thread *t, int32_t fd, int8_t byte)
{
    return io_status(t, SYSTEM_CALL(t, write(fd, &byte, 1)));
}

/* Returns whether there was anything to read. */
static bool util_drain(Thread *t, int32_t fd)
{
    char buffer[16];
    for (bool found = false;; found = true) {
        int64_t count = io_status(t, stdio_read(t, fd, buffer, sizeof buffer));
        if (count < (int64_t)sizeof buffer || exception_pending(t))
            return found || count > 0;
    }
}

static int32_t util_drain_byte(Thread *t, int32_t fd)
{
    char byte;
    int64_t status = io_status(t, SYSTEM_CALL_ONCE(t, read(fd, &byte, 1)));
    return status == IO_UNAVAILABLE ? 0 : status;
}

static void util_set_blocking(Thread *t, Handle descriptor, bool blocking)
{
    check_io(t, descriptor_set_blocking(descriptor_for_kernel(t, descriptor), blocking));
}

static int32_t util_number(UNUSED Thread *t, Handle descriptor)
{
    return descriptor_get(handle_get(descriptor));
}

static void util_set_number(UNUSED Thread *t, Handle descriptor, int32_t fd)
{
    descriptor_set(handle_get(descriptor), fd);
}

static int32_t util_descriptor_limit(Thread *t)
{
    struct rlimit limit;
    if (check_io(t, getrlimit(RLIMIT_NOFILE, &limit)) < 0)
        return -1;
    rlim_t own = isolate_spec(t)->limits.open_files;
    return (int32_t)MIN(MIN(limit.rlim_max, own ? own : RLIM_INFINITY), INT32_MAX);
}

CONSTANT_NATIVE(util_iov_max, IOV_MAX)

static int64_t util_writev_max(void)
{
    return INT32_MAX;
}

static const Native util_natives[] = {
    NATIVE("makePipe(Z)J", util_make_pipe),
    NATIVE("write1(IB)I", util_write_byte),
    NATIVE("drain(I)Z", util_drain),
    NATIVE("drain1(I)I", util_drain_byte),
    NATIVE("configureBlocking(LZ)V", util_set_blocking),
    NATIVE("fdVal(L)I", util_number),
    NATIVE("setfdVal(LI)V", util_set_number),
    NATIVE("fdLimit()I", util_descriptor_limit),
    NATIVE("iovMax()I", util_iov_max),
    NATIVE("writevMax()J", util_writev_max),
    NATIVE_NOTHING("randomBytes(L)Z"), /* Only Windows uses it. False means no bytes. */
    NATIVE_NOTHING("initIDs()V"),
};

/* ---- NativeThread ---- */

/* A thread is identified by its serial, not its pthread_t: a thread that is killed during a call
 * leaves its id in the channel, and a stale pthread_t must not be signalled. */
static int64_t thread_current(Thread *t)
{
    return t->serial;
}

static bool has_serial(Thread *thread, int64_t serial)
{
    return thread->serial == serial;
}

static void thread_interrupt_call(Thread *t, int64_t serial)
{
    interrupt_system_calls(t, has_serial, serial);
}

static const Native native_thread_natives[] = {
    NATIVE_RENAMED("current", "()J", thread_current),
    NATIVE_RENAMED("signal", "(J)V", thread_interrupt_call),
    NATIVE_NOTHING("supportPendingSignals0()Z"), /* True only on AIX. */
    NATIVE_NOTHING("init()V"),
};

const NativeClass selector_natives[] = {
    NATIVE_CLASS("sun/nio/ch/EPoll", epoll_natives),
    NATIVE_CLASS("sun/nio/ch/PollSelectorImpl", poll_natives),
    NATIVE_CLASS("sun/nio/ch/EventFD", event_natives),
    NATIVE_CLASS("sun/nio/ch/IOUtil", util_natives),
    NATIVE_CLASS("sun/nio/ch/NativeThread", native_thread_natives),
    {0},
};
