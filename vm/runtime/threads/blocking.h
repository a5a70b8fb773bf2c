/* blocking.h: the one way for a thread to wait.
 *
 * Between blocking_begin and blocking_end a thread is safe: its isolate may collect, so it must not
 * touch the heap or its handles. When a thread in a system call must die, or start a thread for its
 * isolate, the VM sends it BLOCKING_SIGNAL until it reacts, and the call fails with EINTR. */
#ifndef VM_RUNTIME_THREADS_BLOCKING_H
#define VM_RUNTIME_THREADS_BLOCKING_H

#include <errno.h>
#include <signal.h>

#include "runtime/thread.h"
#include "runtime/threads/stack_meter.h"

/* Installed without SA_RESTART, so it interrupts system calls. The handler is in host/stuck.c, and
 * does nothing unless the thread is stuck. */
#define BLOCKING_SIGNAL (SIGRTMAX - 2)

void blocking_begin(Thread *t);

/* The same for a thread that goes on running code that leaves the heap alone. */
void blocking_begin_busy(Thread *t);

/* As blocking_begin, for a caller that only makes one system call before it ends. The rest of
 * its C stack may be given back meanwhile; see stack_trim.h. */
void blocking_begin_shallow(Thread *t);

/* Returns false, with death pending, if the isolate is being killed. Preserves errno. */
bool blocking_end(Thread *t);

/* The same after blocking_begin_shallow, for a call that has returned this. */
bool blocking_end_shallow(Thread *t, int64_t result);

/* blocking_begin_busy and blocking_end for a library's function, which may take only a few
 * nanoseconds. The first has no fence, so a pause that begins at that moment can miss the news, and
 * must look again; see safepoint_begin_by. Nor does it read the clock, so the call is sampled as
 * Java code is. */
static inline void blocking_begin_native(Thread *t)
{
    if (UNLIKELY(atomic_load_explicit(&t->carrier.attention, memory_order_relaxed) ||
                 t->memory.cost > STACK_KEPT_BYTES)) {
        blocking_begin_busy(t);
        return;
    }
    t->sampling.activity = ACTIVITY_RUNNING;
    atomic_store_explicit(&t->carrier.c_stack_end, NULL, memory_order_relaxed);
    atomic_store_explicit(&t->carrier.is_safe, true, memory_order_release);
}

static inline void blocking_end_native(Thread *t)
{
    t->carrier.is_safe = false;
    if (UNLIKELY(t->carrier.attention || t->sampling.waiting_since))
        blocking_end(t);
}

/* Assigns a system call's value to result, and repeats the call while it fails with EINTR. If
 * the isolate is killed meanwhile, death is pending; result may then still be a success. */
#define BLOCKING_CALL(t, result, call) \
    do {                               \
        blocking_begin(t);             \
        (result) = (call);             \
    } while (blocking_end(t) && (result) == -1 && errno == EINTR)

/* The same with blocking_begin_shallow, for a plain system call in which a thread may idle. A
 * snapshot starts the native method again, so that must have done nothing that it may not repeat.
 */
#define BLOCKING_WAIT(t, result, call) \
    do {                               \
        blocking_begin_shallow(t);     \
        (result) = (call);             \
    } while (blocking_end_shallow(t, result) && (result) == -1 && errno == EINTR)

/* Says when the wait that follows will time out, so that no idle collection is begun just before.
 * blocking_end forgets it. */
static inline void blocking_note_deadline(Thread *t, int64_t deadline)
{
    atomic_store_explicit(&t->carrier.sleeps_until, deadline, memory_order_relaxed);
}

bool thread_attend(Thread *t);

/* Lets a collection or a kill happen; for long loops in C. False means death is pending. */
static inline bool thread_poll(Thread *t)
{
    return !atomic_load_explicit(&t->carrier.attention, memory_order_relaxed) || thread_attend(t);
}

/* To wait for a condition that another thread makes true and follows with thread_wake:
 *     for (uint32_t seen = thread_wakeups(t); !condition; seen = thread_wakeups(t))
 *         if (!thread_sleep(t, seen, NO_DEADLINE))
 *             return;
 * thread_sleep may return early and may collect. False means death is pending. The deadline is
 * on clock_now's scale. */
#define NO_DEADLINE INT64_MAX
bool thread_sleep(Thread *t, uint32_t seen, int64_t deadline);

static inline uint32_t thread_wakeups(const Thread *t)
{
    return t->carrier.wakeups;
}

/* Any thread may call this, as long as it knows that t has not ended. */
void thread_wake(Thread *t);

/* All of that but the system call, which is best made with no lock that t will want. Returns the
 * word for futex_wake, or NULL if there is no need. */
_Atomic uint32_t *thread_rouse(Thread *t);

#endif
