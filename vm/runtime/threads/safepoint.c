/* Pausing, and the waits that let it happen: safepoint.h and blocking.h.
 *
 * A thread sets is_safe and then reads its attention; a pauser sets attention and then reads
 * is_safe. Both are sequentially consistent, so at least one of them sees the other. Only
 * blocking_begin_native is not, and for that the pauser looks again every millisecond. */
#include "runtime/threads/safepoint.h"

#include <sys/param.h>

#include "os/futex.h"
#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/loss.h"
#include "runtime/threads/scheduler.h"
#include "runtime/threads/stack_meter.h"
#include "runtime/threads/threads.h"
#include "runtime/timing/sampler.h"

/* How much C stack a thread may use below the frame in which it becomes safe: if it only waits on
 * futexes here, and if it makes a system call, which the dynamic linker may have to find first. */
#ifdef ATOLL_SANITIZE
enum { FUTEX_DEPTH = 128 * 1024, SYSTEM_CALL_DEPTH = FUTEX_DEPTH };
#else
enum { FUTEX_DEPTH = 1024, SYSTEM_CALL_DEPTH = 8 * 1024 };
#endif

#define BELOW_THIS_FRAME(bytes) ((const char *)__builtin_frame_address(0) - (bytes))

static inline void become_safe(Thread *t, const char *c_stack_end)
{
    if (UNLIKELY(t->memory.cost > STACK_KEPT_BYTES))
        stack_meter_trim(t);
    atomic_store_explicit(&t->carrier.c_stack_end, c_stack_end, memory_order_relaxed);
    t->carrier.is_safe = true;
    if (UNLIKELY(t->carrier.attention & ATTENTION_PAUSE))
        futex_advance(&t->isolate->pause.safe_epoch);
}

void blocking_begin(Thread *t)
{
    sampler_wait_begin(t, ACTIVITY_IO);
    become_safe(t, NULL);
}

void blocking_begin_busy(Thread *t)
{
    sampler_wait_begin(t, ACTIVITY_RUNNING);
    become_safe(t, NULL);
}

void blocking_begin_shallow(Thread *t)
{
    sampler_wait_begin(t, ACTIVITY_IO);
    carrier_set_poise(&t->carrier, POISE_IN_CALL);
    become_safe(t, BELOW_THIS_FRAME(SYSTEM_CALL_DEPTH));
}

static void become_running(Thread *t)
{
    for (;;) {
        t->carrier.is_safe = false;
        if (LIKELY(!(t->carrier.attention & ATTENTION_PAUSE)))
            break;
        uint32_t epoch = t->isolate->pause.end_epoch;
        become_safe(t, BELOW_THIS_FRAME(FUTEX_DEPTH));
        if (t->carrier.attention & ATTENTION_PAUSE)
            futex_wait(&t->isolate->pause.end_epoch, epoch, NO_DEADLINE);
    }
    loss_check(t);
}

static bool obey(Thread *t)
{
    if ((t->carrier.attention & (ATTENTION_TURN | ATTENTION_DIE)) == ATTENTION_TURN)
        scheduler_await_turn(t);
    if (t->carrier.attention & ATTENTION_DIE) {
        exception_raise_death(t);
        return false;
    }
    if (t->carrier.attention & ATTENTION_SIGNALLED) {
        t->carrier.attention &= ~(uint32_t)ATTENTION_SIGNALLED;
        stack_memory_clear_signals(&t->memory);
    }
    if (t->carrier.attention & ATTENTION_LAUNCH)
        threads_launch_requested(t);
    return true;
}

bool blocking_end(Thread *t)
{
    blocking_note_deadline(t, 0);
    t->carrier.is_safe = false;
    if (LIKELY(!t->carrier.attention && !t->sampling.recording))
        return true;
    int saved = errno;
    become_running(t);
    sampler_wait_end(t);
    bool alive = obey(t);
    errno = saved;
    return alive;
}

bool blocking_end_shallow(Thread *t, int64_t result)
{
    carrier_set_poise(&t->carrier, result == -1 && errno == EINTR ? POISE_INTERRUPTED : POISE_NONE);
    bool is_alive = blocking_end(t);
    carrier_set_poise(&t->carrier, POISE_NONE);
    return is_alive;
}

static void note_pause_begin(Thread *t)
{
    timeline_pause_begin(t);
    sampler_wait_begin(t, ACTIVITY_GC);
}

static void note_pause_end(Thread *t)
{
    sampler_wait_end(t);
    timeline_pause_end(t);
}

bool thread_attend(Thread *t)
{
    loss_check(t);
    sampler_poll(t, ACTIVITY_RUNNING);
    if (t->carrier.attention & ATTENTION_PAUSE) {
        note_pause_begin(t);
        become_running(t);
        note_pause_end(t);
    }
    return obey(t);
}

static Activity activity_of_sleep(const Thread *t)
{
    return scheduler_holds_back(t)        ? ACTIVITY_TURN
           : t->wait.kind == WAIT_SLEEP   ? ACTIVITY_SLEEPING
           : t->wait.kind == WAIT_MONITOR ? ACTIVITY_LOCK
                                          : ACTIVITY_WAITING;
}

bool thread_sleep(Thread *t, uint32_t seen, int64_t deadline)
{
    scheduler_pass_turn(t);
    sampler_wait_begin(t, activity_of_sleep(t));
    become_safe(t, BELOW_THIS_FRAME(FUTEX_DEPTH));
    blocking_note_deadline(t, deadline);
    if (!(t->carrier.attention & (ATTENTION_DIE | ATTENTION_LAUNCH)))
        futex_wait(&t->carrier.wakeups, seen, deadline);
    return blocking_end(t);
}

/* A thread that is not yet safe has not reached futex_wait, which will see the new count. So only a
 * safe thread needs the system call. */
_Atomic uint32_t *thread_rouse(Thread *t)
{
    sampler_note_wake(t);
    t->carrier.wakeups++;
    return t->carrier.is_safe ? &t->carrier.wakeups : NULL;
}

void thread_wake(Thread *t)
{
    if (thread_rouse(t))
        futex_wake(&t->carrier.wakeups);
}

/* Returns with threads.lock held and no pause in force. */
static void await_turn(Thread *t)
{
    Isolate *isolate = t->isolate;
    for (;;) {
        lock_acquire(&isolate->threads.lock);
        if (!isolate->pause.holder)
            return;
        lock_release(&isolate->threads.lock);
        become_running(t);
    }
}

bool safepoint_await_end(Isolate *isolate, int64_t deadline)
{
    for (;;) {
        uint32_t epoch = isolate->pause.end_epoch;
        lock_acquire(&isolate->threads.lock);
        if (!isolate->pause.holder)
            return true;
        lock_release(&isolate->threads.lock);
        if (clock_now() >= deadline)
            return false;
        futex_wait(&isolate->pause.end_epoch, epoch, deadline);
    }
}

bool safepoint_begin_by(Thread *t, int64_t deadline)
{
    Isolate *isolate = t->isolate;
    isolate->pause.holder = t;
    EACH_THREAD (other, isolate)
        if (other != t)
            other->carrier.attention |= ATTENTION_PAUSE;

    /* Running threads may need the lock on their way to a poll. Once all are safe the list stays
     * still without it, since threads join and leave it only while running or between pauses. */
    for (;;) {
        uint32_t epoch = isolate->pause.safe_epoch;
        const Thread *other = isolate->threads.first;
        while (other && (other == t || other->carrier.is_safe))
            other = other->listing.next;
        lock_release(&isolate->threads.lock);
        if (!other || clock_now() >= deadline)
            return !other && !isolate->life.is_lost;
        int64_t soon = isolate_has_native_code(isolate) ? clock_now() + NS_PER_MS : NO_DEADLINE;
        futex_wait(&isolate->pause.safe_epoch, epoch, MIN(deadline, soon));
        lock_acquire(&isolate->threads.lock);
    }
}

void safepoint_begin(Thread *t)
{
    note_pause_begin(t);
    await_turn(t);
    if (safepoint_begin_by(t, NO_DEADLINE))
        frames_settle(t);
    else
        loss_check(t);
}

void safepoint_end(Thread *t)
{
    Isolate *isolate = t->isolate;
    lock_acquire(&isolate->threads.lock);
    isolate->pause.holder = NULL;
    isolate->pause.is_survey = false;
    isolate->pause.count++;
    PauseListener *listener = atomic_exchange(&isolate->pause.listener, NULL);
    EACH_THREAD (other, isolate)
        other->carrier.attention &= ~(uint32_t)ATTENTION_PAUSE;
    lock_release(&isolate->threads.lock);
    futex_advance(&isolate->pause.end_epoch);
    if (listener)
        listener();
    note_pause_end(t);
}
