/* The library's part is in VirtualThread: the VM sets the state in which the thread unmounts, and
 * hands the threads that may try again to the library's unblocker, through ROOT_UNBLOCKED. The
 * library also resumes a thread at its time limit or an interrupt, and now and then for no reason.
 */
#include "jdk/virtual/monitors.h"

#include "classfile/names.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "jdk/shape.h"
#include "jdk/virtual/continuations.h"
#include "jdk/virtual/lobby.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/blocking.h"

/* Values of VirtualThread.state, in 25. */
#define STATES(X) \
    X(RUNNING, 2) \
    X(BLOCKING, 12) X(BLOCKED, 13) X(WAITING, 15) X(WAIT, 16) X(TIMED_WAITING, 17) X(TIMED_WAIT, 18)

#define AS_ENUM(name, value) name = (value),
enum { STATES(AS_ENUM) };
#undef AS_ENUM

void monitors_check_states(Thread *t, const Class *cls)
{
#define AS_ROW(name, value) {#name, value},
    static const struct {
        const char *name;
        int32_t value;
    } states[] = {STATES(AS_ROW)};
#undef AS_ROW
    for (size_t i = 0; library_monitors_unmount() && i < COUNT_OF(states); i++)
        if (!class_declared_field(cls, states[i].name, "I") ||
            *(const int32_t *)native_static(t, cls, states[i].name) != states[i].value)
            exception_throw(t, JDK_INTERNAL_ERROR,
                            "Atoll does not know this update's VirtualThread.%s", states[i].name);
}

static _Atomic int32_t *state_of(Object *thread)
{
    return &JDK_FIELD(thread, _Atomic int32_t, "state");
}

static _Atomic bool *notified_flag(Object *thread)
{
    return &JDK_FIELD(thread, _Atomic bool, "notified");
}

bool library_monitors_unmount(void)
{
    return release_is(IN_25);
}

/* ---- Leaving the carrier ---- */

/* Returns the thread's ticket. If that is null the thread is pinned, or the heap has no room. */
static Handle prepare(Thread *t, Handle object, Departure *departure)
{
    Handle thread = handle_new(t, ref_decode(t, t->current));
    Handle ticket = handle_new(t, NULL);
    if (!monitor_may_unmount(t) ||
        !native_class_is(object_class(handle_get(thread)), JDK_VIRTUAL_THREAD) ||
        *state_of(handle_get(thread)) != RUNNING || continuation_has_c_frames(t, t->stack.mount))
        return ticket;
    handle_set(ticket, lobby_new_ticket(t, thread, object));
    if (handle_get(ticket) && !continuations_prepare(t, true, departure))
        handle_set(ticket, NULL);
    exception_catch(t);
    return ticket;
}

static void leave(Thread *t, Object *ticket, int32_t state, const Departure *departure)
{
    object_set_ref(t, handle_get(t->stack.mount->chunk), jdk.chunk_ticket, ticket);
    *state_of(ticket_thread(t, ticket)) = state;
    continuation_leave(t, departure);
}

/* Takes the lock, or else puts the ticket in the line for it. */
static bool seize(Thread *t, Object *ticket)
{
    lock_acquire(&t->isolate->monitors.lock);
    lobby_leave(t, ticket);
    bool has_lock = monitor_seize_or_mark(ticket_object(t, ticket));
    if (!has_lock)
        lobby_join(t, ticket, LINE_ENTERING);
    lock_release(&t->isolate->monitors.lock);
    return has_lock;
}

bool library_block_virtual(Thread *t, Handle object)
{
    Departure departure;
    Object *ticket = handle_get(prepare(t, object, &departure));
    bool has_lock = ticket && seize(t, ticket);
    if (has_lock)
        continuation_stay(&departure);
    else if (ticket)
        leave(t, ticket, BLOCKING, &departure);
    return has_lock;
}

void monitors_wait(Thread *t, Handle object, int64_t millis)
{
    Departure departure;
    Object *ticket = handle_get(prepare(t, object, &departure));
    if (!ticket)
        return;
    Object *thread = ticket_thread(t, ticket);
    *notified_flag(thread) = false;
    JDK_FIELD(thread, int64_t, "timeout") = millis;
    lock_acquire(&t->isolate->monitors.lock);
    lobby_join(t, ticket, LINE_WAITING);
    lock_release(&t->isolate->monitors.lock);
    monitor_let_go(t, handle_get(object));
    leave(t, ticket, millis ? TIMED_WAITING : WAITING, &departure);
}

/* ---- Coming back ---- */

/* A thread that is both notified and interrupted returns, as in jdk/lang/object.c. */
static void end_wait(Thread *t)
{
    Object *thread = ref_decode(t, t->current);
    if (!*notified_flag(thread) && FIELD(thread, volatile bool, jdk.thread_interrupted))
        exception_throw_plain(t, JDK_INTERRUPTED_EXCEPTION);
}

void monitors_resume(Thread *t, Mount *mount)
{
    Object *ticket = object_get_ref(t, handle_get(mount->chunk), jdk.chunk_ticket);
    if (!seize(t, ticket)) {
        *state_of(ticket_thread(t, ticket)) = BLOCKING;
        return;
    }
    object_set_ref(t, handle_get(mount->chunk), jdk.chunk_ticket, NULL);
    mount->thread = t;
    FrameIterator innermost = frames_of_frozen(mount);
    frames_next(&innermost);
    bool was_waiting =
        innermost.method->code->instructions[innermost.position].operation == DO_call_native;
    continuation_resume(t, mount, (CallEnd){.kind = 'V'}, was_waiting ? end_wait : NULL);
}

/* ---- Waking others ---- */

bool library_unblock_virtual(Thread *t, Object *object, _Atomic uint32_t **sleeper)
{
    Object *ticket = lobby_first(t, object, LINE_ENTERING);
    if (!ticket)
        return false;
    lobby_leave(t, ticket);
    Object *thread = ticket_thread(t, ticket);
    if (!atomic_exchange(&JDK_FIELD(thread, _Atomic bool, "onWaitingList"), true)) {
        JDK_SET_REF(t, thread, "next", isolate_root(t, ROOT_UNBLOCKED));
        isolate_set_root(t, ROOT_UNBLOCKED, thread);
        if (t->isolate->library.unblocker)
            *sleeper = thread_rouse(t->isolate->library.unblocker);
        t->isolate->library.unblocker = NULL;
    }
    return lobby_first(t, object, LINE_ENTERING) != NULL;
}

bool library_notify_virtual(Thread *t, Object *object, bool all)
{
    bool has_notified = false;
    for (Object *ticket = NULL;
         (all || !has_notified) && (ticket = lobby_first(t, object, LINE_WAITING));
         has_notified = true) {
        lobby_leave(t, ticket);
        lobby_join(t, ticket, LINE_ENTERING);
        Object *thread = ticket_thread(t, ticket);
        *notified_flag(thread) = true;
        int32_t state = *state_of(thread);
        if (state == WAIT || state == TIMED_WAIT)
            atomic_compare_exchange_strong(state_of(thread), &state, BLOCKED);
    }
    return has_notified;
}

static Object *take_unblocked(Thread *t)
{
    Isolate *isolate = t->isolate;
    for (;;) {
        uint32_t seen = thread_wakeups(t);
        lock_acquire(&isolate->monitors.lock);
        Object *first = isolate_root(t, ROOT_UNBLOCKED);
        isolate_set_root(t, ROOT_UNBLOCKED, NULL);
        bool is_over = first || exception_pending(t);
        isolate->library.unblocker = is_over ? NULL : t;
        lock_release(&isolate->monitors.lock);
        if (is_over)
            return first;
        thread_sleep(t, seen, NO_DEADLINE);
    }
}

static const Native natives[] = {
    NATIVE("takeVirtualThreadListToUnblock()L", take_unblocked),
};

const NativeClass virtual_monitor_natives[] = {
    NATIVE_CLASS(JDK_VIRTUAL_THREAD, natives),
    {0},
};
