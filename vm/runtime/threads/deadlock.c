#include "runtime/threads/deadlock.h"

#include <sys/param.h>

#include "os/clock.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/library_objects.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"
#include "runtime/timing/sampler.h"

#define LONG_WAIT_NS NS_PER_SECOND

/* A program whose threads often wait long is paused no more than every 16 s. */
enum { MAX_BACKOFF = 4 };

/* ---- Who waits for whom ---- */

/* The java.lang.Thread that owns the lock for which a thread is parked, or NULL. */
static const Object *parked_behind(const Thread *thread, DeadlockScope scope)
{
    const Object *blocker = thread->object ? library_park_blocker(thread) : NULL;
    if (!blocker || scope == THROUGH_MONITORS)
        return NULL;
    const Object *owner = library_lock_owner(thread, blocker);
    return owner || scope == THROUGH_LOCKS ? owner : library_condition_owner(thread, blocker);
}

bool deadlock_holds(const Thread *thread, const Object *object)
{
    return thread->wait.object != object && monitor_is_held(thread, object);
}

Thread *deadlock_monitor_holder(const Isolate *isolate, const Object *object, Thread *likely)
{
    if (likely && deadlock_holds(likely, object))
        return likely;
    EACH_THREAD (thread, isolate)
        if (deadlock_holds(thread, object))
            return thread;
    return NULL;
}

static Thread *initializer_of(const Isolate *isolate, const ClassState *state)
{
    EACH_THREAD (thread, isolate)
        if (state->status == STATUS_INITIALIZING && thread->serial == state->initializer)
            return thread;
    return NULL;
}

static Thread *holder_for(const Thread *waiter, DeadlockScope scope, Thread *likely)
{
    const Isolate *isolate = waiter->isolate;
    WaitKind kind = waiter->wait.kind;
    if (kind == WAIT_MONITOR)
        return deadlock_monitor_holder(isolate, waiter->wait.object, likely);
    if (kind == WAIT_CLASS && scope == THROUGH_ALL)
        return initializer_of(isolate, (const ClassState *)waiter->wait.object);
    const Object *owner = kind == WAIT_PARK ? parked_behind(waiter, scope) : NULL;
    return owner ? threads_find(isolate, owner) : NULL;
}

void deadlock_link(const Isolate *isolate, DeadlockScope scope)
{
    Thread *likely = NULL;
    EACH_THREAD (thread, isolate) {
        thread->wait.holder = holder_for(thread, scope, likely);
        thread->wait.walked_from = NULL;
        likely = thread->wait.holder ? thread->wait.holder : likely;
    }
}

/* Each thread waits for at most one other, so a walk that meets itself has found a circle. */
uint32_t deadlock_walk(Thread *start)
{
    uint32_t passed = 0;
    Thread *at = start;
    for (; at && !at->wait.walked_from; at = at->wait.holder, passed++)
        at->wait.walked_from = start;
    return at && at->wait.walked_from == start ? passed : 0;
}

/* Returns how many threads are in a circle. */
static uint32_t number_circles(const Isolate *isolate)
{
    uint32_t circles = 0;
    uint32_t members = 0;
    EACH_THREAD (thread, isolate)
        thread->wait.deadlock = 0;
    EACH_THREAD (start, isolate) {
        uint32_t passed = deadlock_walk(start);
        if (!passed)
            continue;
        Thread *at = start;
        while (passed--)
            at = at->wait.holder;
        for (circles++; !at->wait.deadlock; at = at->wait.holder, members++)
            at->wait.deadlock = circles;
    }
    return members;
}

void deadlock_find(Thread *t)
{
    Isolate *isolate = t->isolate;
    deadlock_link(isolate, THROUGH_ALL);
    uint32_t members = number_circles(isolate);
    if (atomic_exchange(&isolate->deadlocks.threads, members) != members)
        reaper_notify(isolate);
}

/* ---- When to look ---- */

void deadlock_begin_wait(Thread *t)
{
    WaitKind kind = t->wait.kind;
    bool is_watched =
        isolate_is_hosted(t->isolate) && (kind == WAIT_MONITOR || kind == WAIT_CLASS ||
                                          (kind == WAIT_PARK && parked_behind(t, THROUGH_LOCKS)));
    t->wait.unchecked_since = is_watched ? clock_now() : 0;
}

/* A time limit or an interrupt can break a circle. */
void deadlock_end_wait(Thread *t)
{
    if (!t->wait.deadlock)
        return;
    Isolate *isolate = t->isolate;
    lock_acquire(&isolate->threads.lock);
    uint32_t circle = t->wait.deadlock;
    EACH_THREAD (thread, isolate) {
        if (circle && thread->wait.deadlock == circle) {
            thread->wait.deadlock = 0;
            isolate->deadlocks.threads--;
        }
    }
    lock_release(&isolate->threads.lock);
    reaper_notify(isolate);
}

/* Looks if that is due. Returns when it will be, or NO_DEADLINE once this wait has been checked. */
static int64_t look_if_due(Thread *t)
{
    Deadlocks *deadlocks = &t->isolate->deadlocks;
    int64_t since = t->wait.unchecked_since;
    int64_t looked_at = deadlocks->looked_at;
    if (!since || looked_at > since)
        return NO_DEADLINE;
    int64_t gap = LONG_WAIT_NS << deadlocks->backoff;
    int64_t due_at = MAX(since + LONG_WAIT_NS, looked_at + gap);
    int64_t now = clock_now();
    if (now < due_at)
        return due_at;
    if (atomic_compare_exchange_strong(&deadlocks->looked_at, &looked_at, now)) {
        bool is_frequent = now - looked_at < 2 * (LONG_WAIT_NS << MAX_BACKOFF);
        deadlocks->backoff = is_frequent ? MIN(deadlocks->backoff + 1, MAX_BACKOFF) : 0;
        safepoint_begin(t);
        deadlock_find(t);
        safepoint_end(t);
    }
    return NO_DEADLINE;
}

bool deadlock_sleep(Thread *t, uint32_t seen, int64_t deadline)
{
    int64_t due_at = look_if_due(t);
    while (due_at < deadline) {
        bool is_alive = thread_sleep(t, seen, due_at);
        if (!is_alive || thread_wakeups(t) != seen)
            return is_alive;
        sampler_aside_begin(t);
        due_at = look_if_due(t);
        sampler_aside_end(t);
    }
    return thread_sleep(t, seen, deadline);
}
