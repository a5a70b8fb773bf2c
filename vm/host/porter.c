/* The porter: a thread that an isolate gets for as long as it carries out a PortOrder. Only one of
 * the isolate's own threads can reach its descriptors. It runs no Java code. */
#include "atoll.h"

#include "base/port_talk.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

#define LOOK_PERIOD_NS (25 * NS_PER_MS)

/* Time for a thread that waits on a listener to notice that it has been interrupted. */
#define QUICK_LOOK_PERIOD_NS (NS_PER_MS / 2)
enum { QUICK_LOOKS = 4 };

/* A connection that was accepted at the last moment may not have been entered at the first look. */
enum { QUIET_LOOKS = 3 };

/* A thread that waits on a listener goes on waiting on the socket that it began with. */
static void interrupt_waits(Thread *t)
{
    Isolate *isolate = t->isolate;
    lock_acquire(&isolate->threads.lock);
    EACH_THREAD (other, isolate) {
        if (other != t && other->carrier.has_os_thread && other->carrier.is_safe &&
            other->wait.kind == WAIT_NONE && !other->library.is_in_native_code)
            pthread_kill(other->carrier.os_thread, BLOCKING_SIGNAL);
    }
    lock_release(&isolate->threads.lock);
}

static bool move_ports(Thread *t, bool to_private, PortTopic topic)
{
    Address failed;
    blocking_begin(t);
    int error = ports_move_all(t->isolate, to_private, &failed);
    t->isolate->resources.listeners.sockets.is_draining |= to_private;
    interrupt_waits(t);
    listeners_note_moves(t->isolate);
    ports_report(t->isolate, topic, error, &failed);
    return blocking_end(t);
}

static void open_ports(Thread *t, __attribute__((unused)) intptr_t unused)
{
    move_ports(t, false, TELL_OPENED);
}

static void drain_ports(Thread *t, __attribute__((unused)) intptr_t unused)
{
    Sockets *sockets = &t->isolate->resources.listeners.sockets;
    if (!move_ports(t, true, TELL_WITHDRAWN))
        return;
    /* Native code accepts unseen. */
    for (int i = 0; i < QUICK_LOOKS && !options_allow_foreign_code(t->isolate->options); i++) {
        if (sockets_are_deserted(sockets)) {
            ports_report(t->isolate, TELL_DRAINED, 0, NULL);
            return;
        }
        if (!thread_sleep(t, thread_wakeups(t), clock_after(1, QUICK_LOOK_PERIOD_NS)))
            return;
    }
    for (int quiet = 0; quiet < QUIET_LOOKS;) {
        if (!thread_sleep(t, thread_wakeups(t), clock_after(1, LOOK_PERIOD_NS)))
            return;
        blocking_begin(t);
        quiet = sockets_drain(sockets) ? 0 : quiet + 1;
        if (quiet == QUIET_LOOKS)
            ports_report(t->isolate, TELL_DRAINED, 0, NULL);
        if (!blocking_end(t))
            return;
    }
}

void atoll_isolate_direct_ports(AtollIsolate *isolate, PortOrder order)
{
    ThreadPlan plan = {order == PORTS_OPEN ? open_ports : drain_ports, .is_daemon = true};
    if (threads_use_if_open(isolate)) {
        threads_request(isolate, plan);
        threads_drop_user(isolate);
    }
}
