/* monitor.h: Java's monitors (JVMS 2.11.10, JLS 17.2).
 *
 * There is no monitor object. A bit in the header says that an object is locked, the owner lists
 * it among its held locks, and waiting threads queue in a table of the isolate's. */
#ifndef VM_RUNTIME_THREADS_MONITOR_H
#define VM_RUNTIME_THREADS_MONITOR_H

#include "runtime/object.h"

enum { MONITOR_QUEUES = 32 };

typedef struct {
    pthread_mutex_t lock;
    Thread *queues[MONITOR_QUEUES]; /* Circular lists, chosen by identity hash. */

    /* Virtual threads wait elsewhere; see runtime/library.h. */
    bool has_virtual;
    bool notified_virtual; /* The last notify that had the choice took a virtual thread. */
} MonitorTable;

/* All of these may collect. False means an exception is pending. */
bool monitor_enter_slow(Thread *t, Object *object);
bool monitor_exit_slow(Thread *t, Object *object);

/* monitor_enter_slow for an interpreted frame, which a virtual thread may freeze meanwhile. The
 * call then leaves death pending, and the frame later goes on after its instruction. */
bool monitor_enter_for_code(Thread *t, Object *object);

/* Whether that may happen. */
bool monitor_may_unmount(const Thread *t);

/* Enters, unless that takes more than a short spin. Never collects. */
bool monitor_enter_soon(Thread *t, Object *object);

/* For a virtual thread, whose list of locks has the object all along: these only take and give back
 * the bit in the header. The first needs the table's lock. If it fails, the owner's exit will look
 * for a waiter. */
bool monitor_seize_or_mark(Object *object);
void monitor_let_go(Thread *t, Object *object);

/* Makes room for count locks. False, with nothing pending, if there is no memory. */
bool monitor_reserve(Thread *t, uint32_t count);

/* Makes the thread's locks count from that many entries further on; see JavaStack.outer_locks. */
static inline void monitor_shift_base(Thread *t, int64_t count)
{
    t->stack.locks += count;
    t->stack.lock_count -= (uint32_t)count;
    t->stack.lock_capacity -= (uint32_t)count;
    t->stack.outer_locks += (uint32_t)count;
}

/* For a thread that has been cut short: empties its list, and gives back no lock. */
static inline void monitor_forget_all(Thread *t)
{
    monitor_shift_base(t, -(int64_t)t->stack.outer_locks);
    t->stack.lock_count = 0;
}

/* Takes a free monitor. Never collects. */
static inline bool monitor_try_enter(Thread *t, Object *object, Ref ref)
{
    uint32_t mark = atomic_load_explicit(&object->mark, memory_order_relaxed) & ~MARK_LOCKED;
    if (t->stack.lock_count == t->stack.lock_capacity ||
        !atomic_compare_exchange_strong(&object->mark, &mark, mark | MARK_LOCKED))
        return false;
    t->stack.locks[t->stack.lock_count++] = (HeldLock){ref, true};
    return true;
}

/* Leaves the monitor entered last, if nobody waits for it. Never collects. */
static inline bool monitor_try_exit(Thread *t, Object *object, Ref ref)
{
    if (!t->stack.lock_count || t->stack.locks[t->stack.lock_count - 1].object != ref)
        return false;
    if (t->stack.locks[t->stack.lock_count - 1].is_first) {
        uint32_t mark = atomic_load_explicit(&object->mark, memory_order_relaxed) & ~MARK_CONTENDED;
        if (!atomic_compare_exchange_strong(&object->mark, &mark, mark & ~MARK_LOCKED))
            return false;
    }
    t->stack.lock_count--;
    return true;
}

static inline bool monitor_enter(Thread *t, Object *object)
{
    return monitor_try_enter(t, object, ref_encode(t, object)) || monitor_enter_slow(t, object);
}

/* If the thread holds the monitor, this neither collects nor disturbs a pending exception. */
static inline bool monitor_exit(Thread *t, Object *object)
{
    return monitor_try_exit(t, object, ref_encode(t, object)) || monitor_exit_slow(t, object);
}

/* owner is the calling thread, or any thread while the isolate is paused. */
bool monitor_is_held(const Thread *owner, const Object *object);

/* Leaves monitors until only count entries remain. */
void monitor_release_to(Thread *t, uint32_t count);

/* Object.wait. Returns when the thread is notified or interrupted, or the deadline passes. Only a
 * notification sets t->wait.was_notified. */
bool monitor_wait(Thread *t, Object *object, int64_t deadline);
/* The steps of that, for a restored thread. The first puts it in the queue before any thread runs,
 * unless it had left that. The second is the rest of monitor_wait, and the third is for a thread
 * that never gets there. */
void monitor_join_waiters(Thread *t, Object *object, int64_t deadline);
bool monitor_finish_wait(Thread *t, Object *object);
void monitor_leave_waiters(Thread *t);

bool monitor_notify(Thread *t, Object *object, bool all);

/* For class initialisation, which uses the monitor queues without locking the object: sleeps until
 * the 32-bit word at offset in object differs from value. Whoever changes the word must call
 * monitor_broadcast. */
bool monitor_await_change(Thread *t, Object *object, size_t offset, uint32_t value);
void monitor_broadcast(Thread *t, Object *object);

#endif
