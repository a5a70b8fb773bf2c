#include "runtime/life.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/threads/blocking.h"

void isolate_mark_booted(Isolate *isolate)
{
    pthread_mutex_lock(&isolate->life.lock);
    pthread_mutex_lock(&isolate->threads.lock);
    isolate->life.is_booted = true;
    pthread_mutex_unlock(&isolate->threads.lock);
    pthread_mutex_unlock(&isolate->life.lock);
}

void isolate_mark_running(Isolate *isolate)
{
    Life *life = &isolate->life;
    pthread_mutex_lock(&life->lock);
    life->status.state = ATOLL_RUNNING;
    life->status.main_at_ns = clock_now();
    pthread_mutex_unlock(&life->lock);
    reaper_notify(isolate);
}

bool isolate_begin_dying(Isolate *isolate, AtollState outcome)
{
    if (isolate->life.is_dying)
        return false;
    isolate->life.outcome = outcome;
    threads_kill(isolate);
    return true;
}

void isolate_halt(Thread *t, int exit_code)
{
    Isolate *isolate = t->isolate;
    Life *life = &isolate->life;
    /* Nothing can end a thread that stays in native code, so the process does not wait for it. */
    if (isolate_is_foreground(isolate) && isolate_has_native_code(isolate)) {
        blocking_begin(t);
        exit(exit_code);
    }
    pthread_mutex_lock(&life->lock);
    bool never_started = life->status.state == ATOLL_STARTING && exit_code == 1;
    if (isolate_begin_dying(isolate, life->stop_requested ? ATOLL_STOPPED
                                     : never_started      ? ATOLL_FAILED
                                                          : ATOLL_EXITED)) {
        life->status.has_exit_code = true;
        life->status.exit_code = exit_code & UINT8_MAX;
    }
    pthread_mutex_unlock(&life->lock);
    exception_raise_death(t);
}

void isolate_fail(Isolate *isolate, const char *format, ...)
{
    Life *life = &isolate->life;
    va_list args;
    va_start(args, format);
    pthread_mutex_lock(&life->lock);
    if (isolate_begin_dying(isolate, ATOLL_FAILED))
        vsnprintf(life->status.reason, sizeof life->status.reason, format, args);
    pthread_mutex_unlock(&life->lock);
    va_end(args);
}
