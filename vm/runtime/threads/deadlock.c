#include "runtime/threads/deadlock.h"

#include <sys/param.h>

#include "os/clock.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/library_objects.h"
#include "runtime/object.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/cast.h"
#include "runtime/threads/mount.h"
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

Thread *deadlock_monitor_holder(const Cast *cast, const Object *object, Thread *likely)
{
    if (likely && deadlock_holds(likely, object))
        return likely;
    EACH_IN_CAST (thread, cast)
        if (deadlock_holds(thread, object))
            return thread;
    return NULL;
}

static Thread *initializer_of(const Cast *cast, const ClassState *state)
{
    EACH_IN_CAST (thread, cast)
        if (state->status == STATUS_INITIALIZING && thread->serial == state->initializer)
            return thread;
    return NULL;
}

static Thread *holder_for(const Cast *cast, const Thread *waiter, DeadlockScope scope,
                          Thread *likely)
{
    const Isolate *isolate = waiter->isolate;
    WaitKind kind = waiter->wait.kind;
    if (kind == WAIT_MONITOR)
        return deadlock_monitor_holder(cast, waiter->wait.object, likely);
    if (kind == WAIT_CLASS && scope == THROUGH_ALL)
        return initializer_of(cast, (const ClassState *)waiter->wait.object);
    const Object *owner = kind == WAIT_PARK ? parked_behind(waiter, scope) : NULL;
    return owner ? threads_find(isolate, owner) : NULL;
}

void deadlock_link(const Cast *cast, DeadlockScope scope)
{
    Thread *likely = NULL;
    EACH_IN_CAST (thread, cast) {
        thread->wait.holder = holder_for(cast, thread, scope, likely);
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
static uint32_t number_circles(const Cast *cast)
{
    uint32_t circles = 0;
    uint32_t members = 0;
    EACH_IN_CAST (thread, cast)
        thread->wait.deadlock = 0;
    EACH_IN_CAST (start, cast) {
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

/* Only a thread that holds something can be in a circle. A lock of the library names its owner, and
 * a monitor does not. */
static void add_holders(void *cast, Object *waiter)
{
    const Thread *t = ((Cast *)cast)->taker;
    Unmounted unmounted = library_unmounted(t, waiter);
    const Object *locks =
        unmounted.chunk ? object_get_ref(t, unmounted.chunk, known.chunk_locks) : NULL;
    for (int32_t i = 0; locks && i < array_length(locks); i += REFS_PER_LOCK)
        if (array_get(t, locks, (size_t)i) != unmounted.monitor)
            cast_add(cast, waiter);
    if (unmounted.owner)
        cast_add(cast, unmounted.owner);
}

void deadlock_find(Cast *cast)
{
    Isolate *isolate = cast->taker->isolate;
    library_visit_locked_out(cast->taker, add_holders, cast);
    EACH_IN_CAST (thread, cast) {
        const Object *owner =
            thread->wait.kind == WAIT_PARK ? parked_behind(thread, THROUGH_ALL) : NULL;
        if (owner)
            cast_add(cast, (Object *)owner);
    }
    deadlock_link(cast, THROUGH_ALL);
    uint32_t members = number_circles(cast);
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

/* A circle that is known may have been broken, and only another look can tell. */
static void look_again(Deadlocks *deadlocks)
{
    if (deadlocks->virtual_since <= deadlocks->looked_at)
        deadlocks->virtual_since = clock_now();
}

void deadlock_note_virtual(Isolate *isolate, bool has_begun)
{
    Deadlocks *deadlocks = &isolate->deadlocks;
    deadlocks->locked_out += has_begun ? 1 : -1;
    if (isolate_is_hosted(isolate) && (has_begun || deadlocks->threads))
        look_again(deadlocks);
    else if (!deadlocks->locked_out)
        deadlocks->virtual_since = 0;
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
    if (isolate->deadlocks.threads && isolate->deadlocks.locked_out)
        look_again(&isolate->deadlocks);
    reaper_notify(isolate);
}

/* Looks if that is due. Returns when it will be, or NO_DEADLINE once this wait has been checked. */
static int64_t look_if_due(Thread *t)
{
    Deadlocks *deadlocks = &t->isolate->deadlocks;
    int64_t since = t->wait.unchecked_since;
    int64_t looked_at = deadlocks->looked_at;
    if (since <= looked_at && t->wait.kind == WAIT_PARK)
        since = deadlocks->virtual_since;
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
        Cast cast = cast_open(t);
        deadlock_find(&cast);
        cast_close(&cast);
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
