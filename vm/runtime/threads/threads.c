/* A thread joins its isolate's list as safe, with the attention that the others have, so it may do
 * so during a pause. It leaves the list only while running, which no pause can overlap. */
#include "runtime/threads/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "gc/reservation.h"
#include "host/faults.h"
#include "os/allowance.h"
#include "os/futex.h"
#include "os/hash.h"
#include "os/vector.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/resources/mappings.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/rations.h"
#include "runtime/resources/working_memory.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/reaper.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/scheduler.h"
#include "runtime/threads/stack.h"

/* The functions up to run need the isolate's lock. */

static void enlist(Isolate *isolate, Thread *thread)
{
    int64_t now = clock_now();
    thread->isolate = isolate;
    thread->serial = ++isolate->next_serial ? isolate->next_serial : ++isolate->next_serial;
    thread->hash_seed = hash_bytes(thread->serial, (const char *)&now, sizeof now) | 1;
    thread->is_safe = true;
    thread->attention |=
        (isolate->pauser ? ATTENTION_PAUSE : 0) | (isolate->is_dying ? ATTENTION_DIE : 0);
    thread->awaited_socket = -1;
    if (isolate->heap)
        heap_attach(isolate->heap, thread);
    thread->next = isolate->threads;
    if (thread->next)
        thread->next->previous = thread;
    isolate->threads = thread;
    if (thread->is_visitor)
        return;
    isolate->user_thread_count += !thread->is_daemon;
    rations_count_threads(isolate->thread_count, isolate->thread_count + 1);
    if (++isolate->thread_count > isolate->peak_thread_count)
        isolate->peak_thread_count = isolate->thread_count;
}

static void delist(Thread *thread)
{
    Isolate *isolate = thread->isolate;
    if (thread->previous)
        thread->previous->next = thread->next;
    else
        isolate->threads = thread->next;
    if (thread->next)
        thread->next->previous = thread->previous;
    if (thread->object)
        threads_bind(thread->object, NULL);
    if (isolate->pauser)
        futex_advance(&isolate->safe_epoch);
    if (thread->is_visitor)
        return;
    rations_count_threads(isolate->thread_count, isolate->thread_count - 1);
    isolate->thread_count--;
    isolate->ended_allocated_bytes += thread->allocated_bytes;
    isolate->user_thread_count -= !thread->is_daemon;
    if (isolate->exit_waiter && isolate->user_thread_count == 1)
        thread_wake(isolate->exit_waiter);
}

/* In a server, a program cannot ask for a stack larger than its heap, unless -Xss gives that. */
static size_t stack_bytes_for(const Options *options, size_t wanted)
{
    if (!wanted)
        return options->stack_bytes;
    return options->spec.foreground ? wanted
                                    : MIN(wanted, MAX(options->heap_bytes, options->stack_bytes));
}

/* The host has found room for the first. */
static bool has_room_for_thread(Isolate *isolate)
{
    uint32_t limit = isolate->options.spec.limits.threads;
    if (limit && isolate->thread_count >= limit) {
        notice_met(isolate, MET_THREADS, NULL);
        return false;
    }
    if (!isolate->thread_count)
        return true;
    if (!budget_permits(isolate, 0)) {
        budget_report_refusal(isolate);
        return false;
    }
    return rations_allow_thread(isolate, isolate->thread_count);
}

static void count_launch(Thread *thread)
{
    thread->is_launched = true;
    thread->isolate->users++;
    thread->isolate->workers++;
    thread->isolate->threads_started++;
}

static Thread *enlist_new(Isolate *isolate, ThreadPlan plan)
{
    Thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    /* Its end takes a lock, to wake those that join it, and that must not fail. */
    if (!VECTOR_RESERVE(thread->locks, thread->lock_capacity, 1) ||
        (isolate->cpu_share && !scheduler_admit(isolate->cpu_share, thread))) {
        free(thread->locks);
        free(thread);
        return NULL;
    }
    thread->body = plan.body;
    thread->argument = plan.argument;
    thread->object = plan.object;
    thread->stack_bytes = stack_bytes_for(&isolate->options, plan.stack_bytes);
    thread->is_daemon = plan.is_daemon;
    enlist(isolate, thread);
    if (plan.object)
        threads_bind(plan.object, thread);
    return thread;
}

static void destroy(Thread *thread)
{
    scheduler_dismiss(thread);
    library_release_thread(thread);
    stack_unmap(thread);
    free(thread->locks);
    free(thread);
}

/* The kernel would close the descriptors only after the last thread has been joined, when the host
 * may already have been told that the isolate's ports and file locks are free. */
static void finish_work(Thread *t)
{
    Isolate *isolate = t->isolate;
    pthread_mutex_lock(&isolate->lock);
    bool was_last = --isolate->workers == 0;
    pthread_mutex_unlock(&isolate->lock);
    if (was_last && isolate->has_own_descriptors) {
        blocking_begin(t); /* A socket may linger. */
        close_range(STDERR_FILENO + 1, ~0U, 0);
        blocking_end(t);
    }
}

static void *run(void *argument)
{
    Thread *t = argument;
    Isolate *isolate = t->isolate;
    t->os_thread = pthread_self();
    t->os_id = gettid();
    faults_enter(t);
    pthread_mutex_lock(&isolate->lock);
    t->has_os_thread = true;
    pthread_mutex_unlock(&isolate->lock);

    if (blocking_end(t))
        t->body(t, t->argument);
    scratch_release(t, NULL);
    working_memory_give_back(t, t->working_bytes);
    finish_work(t);
    scheduler_dismiss(t);

    pthread_mutex_lock(&isolate->lock);
    isolate->ended_cpu_ns += clock_read(CLOCK_THREAD_CPUTIME_ID);
    delist(t);
    if (t->attention & ATTENTION_LAUNCH)
        reaper_schedule(isolate, 0); /* Another thread must do it. */
    pthread_mutex_unlock(&isolate->lock);
    faults_leave();
    reaper_bury(t);
    return NULL;
}

/* The thread has been counted among the isolate's users. If it cannot start, it is destroyed. */
static int launch(Thread *thread)
{
    Isolate *isolate = thread->isolate;
    pthread_attr_t attributes;
    pthread_t started;
    pthread_attr_init(&attributes);
    int error = stack_map(thread, &attributes);
    if (!error)
        error = pthread_create(&started, &attributes, run, thread);
    pthread_attr_destroy(&attributes);
    if (error) {
        pthread_mutex_lock(&isolate->lock);
        delist(thread);
        isolate->users--;
        isolate->workers--;
        isolate->threads_started--;
        pthread_mutex_unlock(&isolate->lock);
        destroy(thread);
    }
    return error;
}

int threads_start(Isolate *isolate, ThreadPlan plan)
{
    pthread_mutex_lock(&isolate->lock);
    bool has_room = has_room_for_thread(isolate);
    Thread *thread = has_room ? enlist_new(isolate, plan) : NULL;
    if (thread)
        count_launch(thread);
    pthread_mutex_unlock(&isolate->lock);
    return thread ? launch(thread) : has_room ? ENOMEM : EAGAIN;
}

int threads_request(Isolate *isolate, ThreadPlan plan)
{
    pthread_mutex_lock(&isolate->lock);
    int error = isolate->is_dying ? ESRCH : enlist_new(isolate, plan) ? 0 : ENOMEM;
    if (!error) {
        isolate->unlaunched++;
        isolate->alerted_at = clock_now();
        threads_alert(isolate, ATTENTION_LAUNCH);
        reaper_schedule(isolate, clock_after(1, REAPER_REMINDER_NS));
    }
    pthread_mutex_unlock(&isolate->lock);
    return error;
}

void threads_launch_requested(Thread *t)
{
    Isolate *isolate = t->isolate;
    t->attention &= ~(uint32_t)ATTENTION_LAUNCH;
    for (;;) {
        pthread_mutex_lock(&isolate->lock);
        Thread *thread = isolate->unlaunched ? isolate->threads : NULL;
        while (thread && (thread->is_launched || thread->is_visitor))
            thread = thread->next;
        if (thread) {
            isolate->unlaunched--;
            count_launch(thread);
        }
        pthread_mutex_unlock(&isolate->lock);
        if (!thread)
            return;
        int error = launch(thread);
        if (error)
            isolate_fail(isolate, "cannot start a thread that the VM needs: %s",
                         allowance_cause(error).text);
    }
}

void threads_bind(Object *object, Thread *thread)
{
    FIELD(object, Thread *volatile, known.thread_peer) = thread;
}

Thread *threads_find(const Isolate *isolate, const Object *object)
{
    Thread *thread = FIELD(object, Thread *const, known.thread_peer);
    assert(!thread || thread == THREAD_DORMANT || thread->isolate == isolate);
    return thread == THREAD_DORMANT ? NULL : thread;
}

int64_t threads_cpu_ns(const Thread *thread)
{
    clockid_t clock = 0;
    if (!thread->has_os_thread || pthread_getcpuclockid(thread->os_thread, &clock) != 0)
        return 0;
    return clock_read(clock);
}

bool threads_deliver_stop(Thread *t)
{
    for (uint32_t seen = thread_wakeups(t); t->attention & ATTENTION_SUSPEND;
         seen = thread_wakeups(t))
        if (!thread_sleep(t, seen, NO_DEADLINE))
            return false;
    if (!mappings_deliver_fault(t))
        return false;
    if (!(t->attention & ATTENTION_THROW))
        return true;
    pthread_mutex_lock(&t->isolate->lock);
    t->attention &= ~(uint32_t)ATTENTION_THROW;
    exception_raise(t, t->stop_reason);
    t->stop_reason = NULL;
    pthread_mutex_unlock(&t->isolate->lock);
    return false;
}

bool threads_await_last(Thread *t)
{
    Isolate *isolate = t->isolate;
    for (;;) {
        uint32_t seen = thread_wakeups(t);
        pthread_mutex_lock(&isolate->lock);
        bool is_over = isolate->user_thread_count == 1 || exception_is_death(t);
        isolate->exit_waiter = is_over ? NULL : t;
        pthread_mutex_unlock(&isolate->lock);
        if (is_over)
            return !exception_is_death(t);
        thread_sleep(t, seen, NO_DEADLINE);
    }
}

bool threads_visit(Isolate *isolate, Thread *visitor)
{
    *visitor = (Thread){.is_visitor = true};
    pthread_mutex_lock(&isolate->lock);
    bool is_open = isolate->is_booted && !isolate->is_dying;
    if (is_open) {
        enlist(isolate, visitor);
        isolate->users++;
    }
    pthread_mutex_unlock(&isolate->lock);
    if (!is_open)
        return false;
    faults_enter(visitor);
    if (blocking_end(visitor))
        return true;
    threads_leave(visitor);
    return false;
}

/* It joins between two pauses and starts its own at once, as it could not leave during another. */
bool threads_visit_paused(Isolate *isolate, Thread *visitor, int64_t deadline)
{
    *visitor = (Thread){.is_visitor = true};
    if (!safepoint_await_end(isolate, deadline))
        return false;
    if (!isolate->is_booted || isolate->is_dying) {
        pthread_mutex_unlock(&isolate->lock);
        return false;
    }
    enlist(isolate, visitor);
    isolate->users++;
    visitor->is_safe = false;
    faults_enter(visitor);
    if (safepoint_begin_by(visitor, deadline))
        return true;
    safepoint_end(visitor);
    threads_leave(visitor);
    return false;
}

void threads_leave(Thread *visitor)
{
    Isolate *isolate = visitor->isolate;
    faults_leave();
    scratch_release(visitor, NULL);
    working_memory_give_back(visitor, visitor->working_bytes);
    pthread_mutex_lock(&isolate->lock);
    delist(visitor);
    if (--isolate->users == 0)
        reaper_schedule(isolate, 0);
    pthread_mutex_unlock(&isolate->lock);
}

Thread *threads_attach(Isolate *isolate, bool is_daemon)
{
    Thread *t = calloc(1, sizeof *t);
    if (!t)
        return NULL;
    t->stack_bytes = isolate->options.stack_bytes;
    t->is_daemon = is_daemon;
    t->os_thread = pthread_self();
    t->os_id = gettid();
    t->is_launched = t->has_os_thread = true;
    bool is_admitted = stack_adopt(t) == 0;
    pthread_mutex_lock(&isolate->lock);
    is_admitted = is_admitted && !isolate->is_dying && has_room_for_thread(isolate);
    if (is_admitted) {
        enlist(isolate, t);
        isolate->users++;
        isolate->threads_started++;
    }
    pthread_mutex_unlock(&isolate->lock);
    if (is_admitted)
        faults_enter(t);
    else
        destroy(t);
    return is_admitted ? t : NULL;
}

void threads_detach(Thread *t)
{
    threads_leave(t);
    destroy(t);
}

void threads_alert(Isolate *isolate, uint32_t attention)
{
    for (Thread *thread = isolate->threads; thread; thread = thread->next) {
        if (!thread->is_launched)
            continue;
        thread->attention |= attention;
        thread_wake(thread);
        if (thread->has_os_thread && thread->is_safe && thread->wait_kind == WAIT_NONE)
            pthread_kill(thread->os_thread, BLOCKING_SIGNAL);
    }
}

void threads_discard(Isolate *isolate)
{
    for (Thread *thread = isolate->threads, *next = NULL; thread; thread = next) {
        next = thread->next;
        destroy(thread);
    }
    isolate->threads = NULL;
    rations_count_threads(isolate->thread_count, 0);
    isolate->thread_count = 0;
}

bool threads_reap(Thread *thread, int64_t patience_ns)
{
    int64_t until = clock_read(CLOCK_REALTIME) + patience_ns;
    struct timespec deadline = {until / NS_PER_SECOND, until % NS_PER_SECOND};
    if (pthread_timedjoin_np(thread->os_thread, NULL, &deadline) != 0)
        return false;
    destroy(thread);
    return true;
}
