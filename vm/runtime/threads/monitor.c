/* MARK_LOCKED is taken and given back by compare-and-swap. A thread that is about to sleep for
 * the lock sets MARK_CONTENDED, under the table's lock, which sends the owner's exit through the
 * table to wake one sleeper. That thread then competes for the lock again. */
#include "runtime/threads/monitor.h"

#include "os/clock.h"
#include "os/futex.h"
#include "os/lock.h"
#include "os/processor.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/library_objects.h"
#include "runtime/resources/working_memory.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/mount.h"

enum { SPIN_TURNS = 100 };

static Thread **queue_for(Thread *t, Object *object)
{
    return &t->isolate->monitors.queues[object_identity_hash(t, object) % MONITOR_QUEUES];
}

/* The functions up to wake_one need the table's lock. */

static void enqueue(Thread *t, Object *object, WaitKind kind)
{
    Thread **queue = queue_for(t, object);
    t->wait.object = object;
    t->wait.kind = kind;
    t->wait.is_woken = false;
    if (*queue) {
        t->wait.next = *queue;
        t->wait.previous = (*queue)->wait.previous;
    } else {
        *queue = t->wait.next = t->wait.previous = t;
    }
    t->wait.next->wait.previous = t;
    t->wait.previous->wait.next = t;
}

static void dequeue(Thread **queue, Thread *waiter)
{
    waiter->wait.next->wait.previous = waiter->wait.previous;
    waiter->wait.previous->wait.next = waiter->wait.next;
    if (*queue == waiter)
        *queue = waiter->wait.next == waiter ? NULL : waiter->wait.next;
    waiter->wait.is_woken = true;
}

/* The first waiter of that kind behind `after`, or from the head if that is NULL. */
static Thread *find_waiter(Thread *head, const Thread *after, const Object *object, WaitKind kind)
{
    if (!head || (after && after->wait.next == head))
        return NULL;
    Thread *waiter = after ? after->wait.next : head;
    do {
        if (waiter->wait.object == object && waiter->wait.kind == kind)
            return waiter;
        waiter = waiter->wait.next;
    } while (waiter != head);
    return NULL;
}

static bool wake_one(Thread **queue, const Object *object, WaitKind kind)
{
    Thread *waiter = find_waiter(*queue, NULL, object, kind);
    if (waiter) {
        dequeue(queue, waiter);
        thread_wake(waiter);
    }
    return waiter != NULL;
}

static void set_state(const Thread *t, ThreadState state)
{
    if (t->object)
        library_set_thread_state(t, state);
}

static bool is_interrupted(const Thread *t)
{
    return (t->carrier.attention & ATTENTION_THROW) ||
           (t->object && library_thread_is_interrupted(t));
}

/* Sleeps in a queue until taken off it, or until death. A thread that waits to be notified also
 * leaves on an interrupt or at the deadline. Returns the object, which may have moved. */
static Object *await_dequeue(Thread *t, int64_t deadline)
{
    deadlock_begin_wait(t);
    for (uint32_t seen = thread_wakeups(t); !t->wait.is_woken; seen = thread_wakeups(t)) {
        if (t->wait.kind != WAIT_NOTIFY)
            deadline = NO_DEADLINE;
        else if (is_interrupted(t) || (deadline != NO_DEADLINE && clock_now() >= deadline))
            break;
        if (!deadlock_sleep(t, seen, deadline))
            break;
    }
    /* Taking the table's lock also waits for a waker that is still using this Thread. */
    Object *object = t->wait.object;
    monitor_leave_waiters(t);
    deadlock_end_wait(t);
    return object;
}

static bool try_lock(Object *object)
{
    return !(object->mark & MARK_LOCKED) &&
           !(atomic_fetch_or(&object->mark, MARK_LOCKED) & MARK_LOCKED);
}

static bool spin(Object *object)
{
    for (unsigned turn = 0; turn < SPIN_TURNS; turn++) {
        if (try_lock(object))
            return true;
        processor_relax();
    }
    return false;
}

bool monitor_seize_or_mark(Object *object)
{
    return !(atomic_fetch_or(&object->mark, MARK_LOCKED | MARK_CONTENDED) & MARK_LOCKED);
}

/* Returns the object, locked, or NULL if death is pending. */
static Object *lock(Thread *t, Object *object)
{
    if (spin(object))
        return object;
    stall_begin(&t->wait.blocked);
    set_state(t, THREAD_STATE_BLOCKED);
    while (!exception_is_death(t) && !try_lock(object)) {
        lock_acquire(&t->isolate->monitors.lock);
        bool must_sleep = atomic_fetch_or(&object->mark, MARK_CONTENDED) & MARK_LOCKED;
        if (must_sleep)
            enqueue(t, object, WAIT_MONITOR);
        lock_release(&t->isolate->monitors.lock);
        if (must_sleep)
            object = await_dequeue(t, NO_DEADLINE);
    }
    stall_end(&t->wait.blocked);
    set_state(t, THREAD_STATE_RUNNABLE);
    return exception_is_death(t) ? NULL : object;
}

void monitor_let_go(Thread *t, Object *object)
{
    if (!(atomic_fetch_and(&object->mark, ~(uint32_t)MARK_LOCKED) & MARK_CONTENDED))
        return;
    lock_acquire(&t->isolate->monitors.lock);
    Thread **queue = queue_for(t, object);
    wake_one(queue, object, WAIT_MONITOR);
    /* One of each sort is woken, since a virtual thread may find no carrier. */
    _Atomic uint32_t *sleeper = NULL;
    bool has_virtual =
        t->isolate->monitors.has_virtual && library_unblock_virtual(t, object, &sleeper);
    if (!has_virtual && !find_waiter(*queue, NULL, object, WAIT_MONITOR))
        object->mark &= ~(uint32_t)MARK_CONTENDED;
    lock_release(&t->isolate->monitors.lock);
    if (sleeper)
        futex_wake(sleeper);
}

enum { NOT_HELD = INT32_MIN };

/* The innermost entry for object. Those outside a continuation have negative indexes. */
static int64_t find_held(const Thread *owner, const Object *object)
{
    Ref ref = ref_encode(owner, object);
    for (int64_t i = owner->stack.lock_count; i-- > -(int64_t)owner->stack.outer_locks;)
        if (owner->stack.locks[i].object == ref)
            return i;
    return NOT_HELD;
}

bool monitor_is_held(const Thread *owner, const Object *object)
{
    return (object->mark & MARK_LOCKED) && find_held(owner, object) != NOT_HELD;
}

bool monitor_reserve(Thread *t, uint32_t count)
{
    uint32_t outer = t->stack.outer_locks;
    monitor_shift_base(t, -(int64_t)outer);
    bool has_room = WORKING_RESERVE(t, t->stack.locks, t->stack.lock_capacity, outer + count);
    monitor_shift_base(t, outer);
    return has_room;
}

static bool add_held(Thread *t, const Object *object, bool is_first)
{
    t->stack.locks[t->stack.lock_count++] = (HeldLock){ref_encode(t, object), is_first};
    return true;
}

bool monitor_enter_slow(Thread *t, Object *object)
{
    if (!monitor_reserve(t, t->stack.lock_count + 1)) {
        exception_throw_out_of_memory(t, "C heap space");
        return false;
    }
    bool is_first = !monitor_is_held(t, object);
    return (!is_first || (object = lock(t, object))) && add_held(t, object, is_first);
}

bool monitor_enter_soon(Thread *t, Object *object)
{
    bool is_first = !monitor_is_held(t, object);
    return monitor_reserve(t, t->stack.lock_count + 1) && (!is_first || spin(object)) &&
           add_held(t, object, is_first);
}

bool monitor_may_unmount(const Thread *t)
{
    const Mount *mount = t->stack.mount;
    return mount && mount->virtual_thread.slot && !mount->pins && library_monitors_unmount();
}

bool monitor_enter_for_code(Thread *t, Object *object)
{
    if (!monitor_may_unmount(t) || !monitor_reserve(t, t->stack.lock_count + 1))
        return monitor_enter_slow(t, object);
    if (monitor_enter_soon(t, object))
        return true;
    HANDLE_SCOPE(t);
    Handle rooted = handle_new(t, object);
    add_held(t, object, true);
    if (library_block_virtual(t, rooted))
        return true;
    if (!t->stack.mount->has_left)
        t->stack.lock_count--;
    return !exception_pending(t) && monitor_enter_slow(t, handle_get(rooted));
}

static bool check_owner(Thread *t, const Object *object)
{
    if (monitor_is_held(t, object))
        return true;
    exception_throw(t, JDK_ILLEGAL_MONITOR_STATE_EXCEPTION, "current thread is not owner");
    return false;
}

bool monitor_exit_slow(Thread *t, Object *object)
{
    if (!check_owner(t, object))
        return false;
    int64_t index = find_held(t, object);
    /* Only native code could try to leave a monitor from outside its continuation. */
    if (index < 0) {
        exception_throw_plain(t, JDK_ILLEGAL_MONITOR_STATE_EXCEPTION);
        return false;
    }
    bool is_first = t->stack.locks[index].is_first;
    for (t->stack.lock_count--; index < t->stack.lock_count; index++)
        t->stack.locks[index] = t->stack.locks[index + 1];
    if (is_first)
        monitor_let_go(t, object);
    return true;
}

void monitor_release_to(Thread *t, uint32_t count)
{
    while (t->stack.lock_count > count) {
        HeldLock held = t->stack.locks[--t->stack.lock_count];
        if (held.is_first)
            monitor_let_go(t, ref_decode(t, held.object));
    }
}

void monitor_join_waiters(Thread *t, Object *object, int64_t deadline)
{
    lock_acquire(&t->isolate->monitors.lock);
    enqueue(t, object, WAIT_NOTIFY);
    t->wait.was_notified = false;
    t->wait.deadline = deadline;
    lock_release(&t->isolate->monitors.lock);
}

void monitor_leave_waiters(Thread *t)
{
    lock_acquire(&t->isolate->monitors.lock);
    if (t->wait.object && !t->wait.is_woken)
        dequeue(queue_for(t, t->wait.object), t);
    t->wait.kind = WAIT_NONE;
    t->wait.object = NULL;
    lock_release(&t->isolate->monitors.lock);
}

/* The thread's entries for the object stay in its list while it waits. */
bool monitor_wait(Thread *t, Object *object, int64_t deadline)
{
    if (!check_owner(t, object))
        return false;
    stall_begin(&t->wait.waited);
    set_state(t, deadline == NO_DEADLINE ? THREAD_STATE_WAITING : THREAD_STATE_TIMED_WAITING);
    monitor_join_waiters(t, object, deadline);
    monitor_let_go(t, object);
    return monitor_finish_wait(t, object);
}

bool monitor_finish_wait(Thread *t, Object *object)
{
    if (t->wait.kind != WAIT_NONE)
        object = await_dequeue(t, t->wait.deadline);
    if (exception_is_death(t) || !lock(t, object)) {
        t->stack.lock_count =
            0; /* No lock is given back in a dying isolate: nothing more may run. */
        return false;
    }
    stall_end(&t->wait.blocked);
    stall_end(&t->wait.waited);
    set_state(t, THREAD_STATE_RUNNABLE);
    return true;
}

/* Returns whether that was all that notify had to do. If both sorts of thread wait, it takes them
 * in turn, so that neither starves. */
static bool notify_virtual(Thread *t, Thread *head, Object *object, bool all)
{
    MonitorTable *table = &t->isolate->monitors;
    if (!all && find_waiter(head, NULL, object, WAIT_NOTIFY) &&
        !(table->notified_virtual = !table->notified_virtual))
        return false;
    bool has_notified = library_notify_virtual(t, object, all);
    if (has_notified)
        object->mark |= MARK_CONTENDED;
    return has_notified && !all;
}

/* A notified thread is not woken yet, but moves to the line of those that want the lock. */
bool monitor_notify(Thread *t, Object *object, bool all)
{
    if (!check_owner(t, object))
        return false;
    if (object->mark >> MARK_HASH_SHIFT == 0)
        return true; /* A waiter would have given the object a hash, so there is none. */
    lock_acquire(&t->isolate->monitors.lock);
    Thread *head = *queue_for(t, object);
    bool is_done = t->isolate->monitors.has_virtual && notify_virtual(t, head, object, all);
    for (Thread *waiter = NULL;
         !is_done && (waiter = find_waiter(head, waiter, object, WAIT_NOTIFY));) {
        waiter->wait.kind = WAIT_MONITOR;
        waiter->wait.was_notified = true;
        stall_begin(&waiter->wait.blocked);
        set_state(waiter, THREAD_STATE_BLOCKED);
        object->mark |= MARK_CONTENDED;
        if (!all)
            break;
    }
    lock_release(&t->isolate->monitors.lock);
    return true;
}

bool monitor_await_change(Thread *t, Object *object, size_t offset, uint32_t value)
{
    while (!exception_is_death(t)) {
        lock_acquire(&t->isolate->monitors.lock);
        bool unchanged = FIELD(object, _Atomic uint32_t, offset) == value;
        if (unchanged)
            enqueue(t, object, WAIT_CLASS);
        lock_release(&t->isolate->monitors.lock);
        if (!unchanged)
            return true;
        object = await_dequeue(t, NO_DEADLINE);
    }
    return false;
}

void monitor_broadcast(Thread *t, Object *object)
{
    lock_acquire(&t->isolate->monitors.lock);
    if (object->mark >> MARK_HASH_SHIFT)
        while (wake_one(queue_for(t, object), object, WAIT_CLASS))
            continue;
    lock_release(&t->isolate->monitors.lock);
}
