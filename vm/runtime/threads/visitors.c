#include "runtime/threads/visitors.h"

#include "os/lock.h"
#include "runtime/frames.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"
#include "runtime/threads/loss.h"
#include "runtime/threads/roster.h"

/* Under threads.lock, between two pauses. The next one waits for the visitor. */
static void admit_visitor(Isolate *isolate, Thread *visitor)
{
    *visitor = (Thread){.listing.is_visitor = true};
    roster_add(isolate, visitor);
    isolate->threads.users++;
    visitor->carrier.is_safe = false;
    carrier_enter(visitor);
}

Visit threads_visit(Isolate *isolate, Thread *visitor, PauseListener *listener)
{
    lock_acquire(&isolate->threads.lock);
    Visit visit = !roster_is_open(isolate) ? VISIT_REFUSED
                  : isolate->pause.holder  ? VISIT_PUT_OFF
                                           : VISIT_BEGUN;
    if (visit == VISIT_BEGUN)
        admit_visitor(isolate, visitor);
    else if (visit == VISIT_PUT_OFF)
        isolate->pause.listener = listener;
    lock_release(&isolate->threads.lock);
    return visit;
}

static void settle_frames(Thread *visitor, __attribute__((unused)) intptr_t unused)
{
    frames_settle(visitor);
}

/* The visitor joins the list between two pauses and starts its own at once. Otherwise another pause
 * could begin first, and the visitor could not leave at its deadline. */
bool threads_visit_paused(Isolate *isolate, Thread *visitor, int64_t deadline)
{
    if (!safepoint_await_end(isolate, deadline))
        return false;
    if (!roster_is_open(isolate)) {
        lock_release(&isolate->threads.lock);
        return false;
    }
    admit_visitor(isolate, visitor);
    if (!safepoint_begin_by(visitor, deadline))
        safepoint_end(visitor);
    else if (loss_attempt(visitor, settle_frames, 0))
        return true;
    threads_leave(visitor);
    return false;
}

bool threads_inspect(Isolate *isolate, int64_t deadline, ThreadBody *body, intptr_t argument)
{
    Thread visitor;
    if (!threads_visit_paused(isolate, &visitor, deadline))
        return false;
    bool is_whole = loss_attempt(&visitor, body, argument);
    threads_leave(&visitor);
    return is_whole;
}
