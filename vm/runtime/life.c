#include "runtime/life.h"

#include <stdio.h>

#include "os/lock.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/thread.h"

void isolate_mark_booted(Isolate *isolate)
{
    lock_acquire(&isolate->life.lock);
    lock_acquire(&isolate->threads.lock);
    isolate->life.is_booted = true;
    lock_release(&isolate->threads.lock);
    lock_release(&isolate->life.lock);
}

void isolate_mark_running(Isolate *isolate)
{
    Life *life = &isolate->life;
    lock_acquire(&life->lock);
    life->status.state = ATOLL_RUNNING;
    life->status.main_at_ns = clock_now();
    lock_release(&life->lock);
    reaper_notify(isolate);
}

bool isolate_begin_dying(Isolate *isolate, AtollState outcome)
{
    if (isolate->life.is_dying)
        return false;
    isolate->life.outcome = outcome;
    listeners_close_all(isolate);
    threads_kill(isolate);
    return true;
}

void isolate_end_with(Isolate *isolate, int exit_code)
{
    Life *life = &isolate->life;
    lock_acquire(&life->lock);
    bool never_started = life->status.state == ATOLL_STARTING && exit_code == 1;
    if (isolate_begin_dying(isolate, life->stop_requested ? ATOLL_STOPPED
                                     : never_started      ? ATOLL_FAILED
                                                          : ATOLL_EXITED)) {
        life->status.has_exit_code = true;
        life->status.exit_code = exit_code & UINT8_MAX;
    }
    lock_release(&life->lock);
}

void isolate_halt(Thread *t, int exit_code)
{
    if (isolate_has_native_code(t->isolate) && !(t->carrier.attention & ATTENTION_DIE))
        library_end_native_code(t, exit_code);
    isolate_end_with(t->isolate, exit_code);
    exception_raise_death(t);
}

void isolate_fail(Isolate *isolate, const char *format, ...)
{
    Life *life = &isolate->life;
    va_list args;
    va_start(args, format);
    lock_acquire(&life->lock);
    if (isolate_begin_dying(isolate, ATOLL_FAILED))
        vsnprintf(life->status.reason, sizeof life->status.reason, format, args);
    lock_release(&life->lock);
    va_end(args);
}
