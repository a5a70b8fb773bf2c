#include "runtime/threads/threads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/vector.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "os/own_threads.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/object.h"
#include "runtime/resources/mappings.h"
#include "runtime/resources/notices.h"
#include "runtime/resources/rations.h"
#include "runtime/resources/working_memory.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/loss.h"
#include "runtime/threads/monitor.h"
#include "runtime/threads/reaper.h"
#include "runtime/threads/roster.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/scheduler.h"
#include "runtime/threads/stack_memory.h"
#include "runtime/threads/stack_meter.h"
#include "runtime/timing/sampler.h"

/* The functions from here to enlist_new need threads.lock. */

/* Sets attention bits of each thread, and interrupts its wait, unless that is native code's. */
static void alert(Isolate *isolate, uint32_t attention)
{
    EACH_THREAD (thread, isolate) {
        if (!thread->listing.is_launched)
            continue;
        thread->carrier.attention |= attention;
        thread_wake(thread);
        if (thread->carrier.has_os_thread && thread->carrier.is_safe &&
            thread->wait.kind == WAIT_NONE && !thread->library.is_in_native_code)
            pthread_kill(thread->carrier.os_thread, BLOCKING_SIGNAL);
    }
}

/* In a server, a program cannot ask for a stack larger than its heap, unless -Xss gives that. */
static size_t stack_bytes_for(const Options *options, size_t wanted)
{
    if (!wanted)
        return options->stack_bytes;
    return options_stand_alone(options)
               ? wanted
               : MIN(wanted, MAX(options->heap_bytes, options->stack_bytes));
}

/* An isolate's first thread skips the budget and the rations, since the host has already decided to
 * admit the isolate. */
static bool has_room_for_thread(Isolate *isolate)
{
    uint32_t limit = isolate->options->spec.limits.threads;
    if (limit && isolate->threads.count >= limit) {
        notice_met(isolate, MET_THREADS, NULL);
        return false;
    }
    if (!isolate->threads.count)
        return true;
    if (!budget_permits(isolate, 0)) {
        budget_report_refusal(isolate);
        return false;
    }
    return rations_allow_thread(isolate, isolate->threads.count);
}

static void count_launch(Thread *thread)
{
    thread->listing.is_launched = true;
    thread->isolate->threads.users++;
    thread->isolate->threads.workers++;
    thread->isolate->threads.started++;
}

static Thread *enlist_new(Isolate *isolate, ThreadPlan plan)
{
    Thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return NULL;
    /* A thread that ends enters a monitor, to wake those that join it. That must not fail, so room
     * for one held lock is reserved here. */
    if (!VECTOR_RESERVE(thread->stack.locks, thread->stack.lock_capacity, 1) ||
        (isolate->resources.cpu_share && !scheduler_admit(isolate->resources.cpu_share, thread))) {
        free(thread->stack.locks);
        free(thread);
        return NULL;
    }
    thread->carrier.body = plan.body;
    thread->carrier.argument = plan.argument;
    thread->object = plan.object;
    thread->serial = plan.serial;
    thread->memory.wanted_bytes = stack_bytes_for(isolate->options, plan.stack_bytes);
    thread->listing.is_daemon = plan.is_daemon;
    roster_add(isolate, thread);
    if (plan.object)
        threads_bind(plan.object, thread);
    return thread;
}

static void destroy(Thread *thread)
{
    scheduler_dismiss(thread);
    library_release_thread(thread);
    stack_memory_unmap(thread);
    free(thread->stack.locks);
    free(thread);
}

/* The last worker closes the isolate's descriptors. The kernel would close them only after the last
 * thread has been joined, when the host may already have been told that the isolate's ports and
 * file locks are free. */
static void finish_work(Thread *t)
{
    Isolate *isolate = t->isolate;
    lock_acquire(&isolate->threads.lock);
    bool was_last = --isolate->threads.workers == 0;
    lock_release(&isolate->threads.lock);
    if (was_last && isolate->resources.has_own_descriptors) {
        blocking_begin(t); /* A socket may linger. */
        close_range(options_have_caller(isolate->options) ? 0 : STDERR_FILENO + 1, ~0U, 0);
        blocking_end(t);
    }
}

/* A thread that was cut short may still be in a monitor's queue, so it must not be freed while any
 * other runs. */
static void outwait_workers(Thread *t)
{
    ThreadList *list = &t->isolate->threads;
    blocking_begin(t);
    for (bool has_workers = true; has_workers;) {
        nanosleep(&(struct timespec){.tv_nsec = REAPER_REMINDER_NS}, NULL);
        lock_acquire(&list->lock);
        has_workers = list->workers != 0;
        lock_release(&list->lock);
    }
    blocking_end(t);
}

static void unbind(Thread *t)
{
    if (!t->object)
        return;
    threads_lock_for(t->isolate, t->object);
    threads_bind(t->object, NULL);
    t->object = NULL;
    t->current = t->scoped_values = 0;
    lock_release(&t->isolate->threads.lock);
}

/* All that the thread does with the heap. */
static void work(Thread *t, intptr_t argument)
{
    if (blocking_end(t)) {
        if (!t->current)
            t->current = ref_encode(t, t->object);
        t->carrier.body(t, argument);
    }
    if (t->wait.object)
        monitor_leave_waiters(t);
    sampler_finish(t);
    unbind(t);
}

static void *run(void *argument)
{
    Thread *t = argument;
    Isolate *isolate = t->isolate;
    own_threads_enter();
    carrier_enter(t);
    lock_acquire(&isolate->threads.lock);
    t->carrier.os_thread = pthread_self();
    t->carrier.os_id = gettid();
    t->carrier.has_os_thread = true;
    lock_release(&isolate->threads.lock);

    bool is_whole = loss_attempt(t, work, t->carrier.argument);
    scratch_release(t, NULL);
    working_memory_give_back(t, t->stack.working_bytes);
    finish_work(t);
    if (!is_whole)
        outwait_workers(t);
    scheduler_dismiss(t);

    lock_acquire(&isolate->threads.lock);
    isolate->threads.ended_cpu_ns += clock_read(CLOCK_THREAD_CPUTIME_ID);
    roster_remove(t);
    if (t->carrier.attention & ATTENTION_LAUNCH)
        reaper_schedule(isolate, 0); /* Another thread must do the launch. */
    lock_release(&isolate->threads.lock);
    carrier_leave();
    reaper_bury(t);
    own_threads_leave();
    return NULL;
}

/* For a thread that has been counted among the isolate's users, and cannot start. */
static void give_up(Thread *thread)
{
    Isolate *isolate = thread->isolate;
    monitor_leave_waiters(thread);
    lock_acquire(&isolate->threads.lock);
    roster_remove(thread);
    isolate->threads.users--;
    isolate->threads.workers--;
    isolate->threads.started--;
    lock_release(&isolate->threads.lock);
    destroy(thread);
}

static int give_stack(Thread *thread)
{
    int error = stack_memory_map(thread);
    if (error)
        give_up(thread);
    return error;
}

int threads_launch(Thread *thread)
{
    pthread_attr_t attributes;
    pthread_t started;
    pthread_attr_init(&attributes);
    int error = stack_memory_lend(thread, &attributes);
    if (!error)
        error = pthread_create(&started, &attributes, run, thread);
    pthread_attr_destroy(&attributes);
    if (error)
        give_up(thread);
    return error;
}

int threads_prepare(Isolate *isolate, ThreadPlan plan, Thread **prepared)
{
    threads_lock_for(isolate, plan.object);
    bool has_room = has_room_for_thread(isolate);
    Thread *thread = *prepared = has_room ? enlist_new(isolate, plan) : NULL;
    if (thread)
        count_launch(thread);
    lock_release(&isolate->threads.lock);
    return thread ? give_stack(thread) : has_room ? ENOMEM : EAGAIN;
}

int threads_start(Isolate *isolate, ThreadPlan plan)
{
    Thread *thread = NULL;
    int error = threads_prepare(isolate, plan, &thread);
    return error ? error : threads_launch(thread);
}

int threads_request(Isolate *isolate, ThreadPlan plan)
{
    lock_acquire(&isolate->threads.lock);
    int error = isolate->life.is_dying ? ESRCH : enlist_new(isolate, plan) ? 0 : ENOMEM;
    if (!error) {
        isolate->threads.unlaunched++;
        isolate->threads.alerted_at = clock_now();
        alert(isolate, ATTENTION_LAUNCH);
        reaper_schedule(isolate, clock_after(1, REAPER_REMINDER_NS));
    }
    lock_release(&isolate->threads.lock);
    return error;
}

void threads_launch_requested(Thread *t)
{
    Isolate *isolate = t->isolate;
    t->carrier.attention &= ~(uint32_t)ATTENTION_LAUNCH;
    for (;;) {
        lock_acquire(&isolate->threads.lock);
        Thread *thread = isolate->threads.unlaunched ? isolate->threads.first : NULL;
        while (thread && (thread->listing.is_launched || thread->listing.is_visitor))
            thread = thread->listing.next;
        if (thread) {
            isolate->threads.unlaunched--;
            count_launch(thread);
        }
        lock_release(&isolate->threads.lock);
        if (!thread)
            return;
        int error = give_stack(thread);
        if (error || (error = threads_launch(thread)))
            isolate_fail(isolate, "cannot start a thread that the VM needs: %s",
                         allowance_cause(error).text);
    }
}

RACES void threads_lock_for(Isolate *isolate, const Object *object)
{
    if (object)
        (void)*(Thread *volatile *)library_thread_peer(object);
    lock_acquire(&isolate->threads.lock);
}

void threads_bind(Object *object, Thread *thread)
{
    *library_thread_peer(object) = thread;
}

Thread *threads_find(const Isolate *isolate, const Object *object)
{
    Thread *thread = *library_thread_peer(object);
    assert(!thread || thread == THREAD_DORMANT || thread->isolate == isolate);
    return thread == THREAD_DORMANT ? NULL : thread;
}

/* The low two bits of a Linux CPU clock say what it counts. */
enum { CPU_CLOCK_KIND_MASK = 3, CPU_CLOCK_USER = 1, CPU_CLOCK_ALL = 2 };

static int64_t read_cpu_clock(const Thread *thread, int kind)
{
    clockid_t clock = 0;
    if (!thread->carrier.has_os_thread ||
        pthread_getcpuclockid(thread->carrier.os_thread, &clock) != 0)
        return 0;
    return clock_read((clock & ~CPU_CLOCK_KIND_MASK) | kind);
}

int64_t threads_cpu_ns(const Thread *thread)
{
    return read_cpu_clock(thread, CPU_CLOCK_ALL);
}

/* That clock counts whole ticks, so it can be ahead of the exact total. */
int64_t threads_user_ns(const Thread *thread)
{
    int64_t user_ns = read_cpu_clock(thread, CPU_CLOCK_USER);
    int64_t all_ns = threads_cpu_ns(thread);
    return user_ns < all_ns ? user_ns : all_ns;
}

bool threads_deliver_stop(Thread *t)
{
    for (uint32_t seen = thread_wakeups(t); t->carrier.attention & ATTENTION_SUSPEND;
         seen = thread_wakeups(t))
        if (!thread_sleep(t, seen, NO_DEADLINE))
            return false;
    if (!mappings_deliver_fault(t))
        return false;
    if (!(t->carrier.attention & ATTENTION_THROW))
        return true;
    lock_acquire(&t->isolate->threads.lock);
    t->carrier.attention &= ~(uint32_t)ATTENTION_THROW;
    exception_raise(t, t->stop_reason);
    t->stop_reason = NULL;
    lock_release(&t->isolate->threads.lock);
    return false;
}

bool threads_await_last(Thread *t)
{
    Isolate *isolate = t->isolate;
    for (;;) {
        uint32_t seen = thread_wakeups(t);
        lock_acquire(&isolate->threads.lock);
        bool is_over = isolate->threads.non_daemon_count == 1 || exception_is_death(t);
        isolate->threads.exit_waiter = is_over ? NULL : t;
        lock_release(&isolate->threads.lock);
        if (is_over)
            return !exception_is_death(t);
        thread_sleep(t, seen, NO_DEADLINE);
    }
}

void threads_leave(Thread *t)
{
    Isolate *isolate = t->isolate;
    carrier_leave();
    scratch_release(t, NULL);
    working_memory_give_back(t, t->stack.working_bytes);
    lock_acquire(&isolate->threads.lock);
    roster_remove(t);
    lock_release(&isolate->threads.lock);
    threads_drop_user(isolate);
}

Thread *threads_attach(Isolate *isolate, bool is_daemon)
{
    Thread *t = calloc(1, sizeof *t);
    if (!t)
        return NULL;
    /* Native code often blocks every signal, and the kernel kills a process for a blocked fault. */
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
    t->memory.wanted_bytes = isolate->options->stack_bytes;
    t->listing.is_daemon = is_daemon;
    t->carrier.os_thread = pthread_self();
    t->carrier.os_id = gettid();
    t->carrier.has_os_thread = true;
    t->listing.is_launched = true;
    bool is_admitted = stack_memory_adopt(t) == 0;
    lock_acquire(&isolate->threads.lock);
    is_admitted = is_admitted && !isolate->life.is_dying && has_room_for_thread(isolate);
    if (is_admitted) {
        roster_add(isolate, t);
        isolate->threads.users++;
        isolate->threads.started++;
    }
    lock_release(&isolate->threads.lock);
    if (is_admitted)
        carrier_enter(t);
    else
        destroy(t);
    return is_admitted ? t : NULL;
}

void threads_detach(Thread *t)
{
    sampler_finish(t);
    unbind(t);
    threads_leave(t);
    destroy(t);
}

void threads_desert(Thread *t)
{
    outwait_workers(t);
    stack_meter_stop(t);
    threads_leave(t);
}

void threads_report(Isolate *isolate, AtollStatus *status)
{
    ThreadList *list = &isolate->threads;
    lock_acquire(&list->lock);
    status->threads = status->daemon_threads = 0;
    status->cpu_ns = (uint64_t)list->ended_cpu_ns;
    for (const Thread *thread = isolate->heap ? list->first : NULL; thread;
         thread = thread->listing.next) {
        status->threads += thread->listing.is_launched;
        status->daemon_threads += thread->listing.is_launched && thread->listing.is_daemon;
        status->cpu_ns += (uint64_t)threads_cpu_ns(thread);
    }
    status->peak_threads = list->peak_count;
    status->threads_started = list->started;
    lock_release(&list->lock);
}

void threads_kill(Isolate *isolate)
{
    ThreadList *list = &isolate->threads;
    lock_acquire(&list->lock);
    isolate->life.is_dying = true;
    list->alerted_at = clock_now();
    alert(isolate, ATTENTION_DIE);
    reaper_schedule(isolate, list->alerted_at + REAPER_REMINDER_NS);
    lock_release(&list->lock);
}

int64_t threads_remind(Isolate *isolate)
{
    ThreadList *list = &isolate->threads;
    int64_t next = NO_DEADLINE;
    lock_acquire(&list->lock);
    if (isolate->life.is_dying || list->unlaunched) {
        next = reaper_next_reminder(list->alerted_at, clock_now());
        alert(isolate, isolate->life.is_dying ? ATTENTION_DIE : ATTENTION_LAUNCH);
    }
    lock_release(&list->lock);
    return next;
}

bool threads_has_users(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    bool has_users = isolate->threads.users != 0;
    lock_release(&isolate->threads.lock);
    return has_users;
}

void threads_add_user(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    isolate->threads.users++;
    lock_release(&isolate->threads.lock);
}

bool threads_are_open(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    bool result = roster_is_open(isolate);
    lock_release(&isolate->threads.lock);
    return result;
}

bool threads_use_if_open(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    bool result = roster_is_open(isolate);
    isolate->threads.users += result;
    lock_release(&isolate->threads.lock);
    return result;
}

void threads_drop_user(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    if (--isolate->threads.users == 0)
        reaper_schedule(isolate, 0);
    lock_release(&isolate->threads.lock);
}

bool threads_drop_joined_user(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    bool was_last = --isolate->threads.users == 0;
    lock_release(&isolate->threads.lock);
    return was_last;
}

void threads_discard(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    for (Thread *thread = isolate->threads.first, *next = NULL; thread; thread = next) {
        next = thread->listing.next;
        destroy(thread);
    }
    isolate->threads.first = NULL;
    rations_count_threads(isolate->threads.count, 0);
    isolate->threads.count = 0;
    lock_release(&isolate->threads.lock);
}

bool threads_reap(Thread *thread, int64_t patience_ns)
{
    int64_t until = clock_read(CLOCK_REALTIME) + patience_ns;
    struct timespec deadline = {until / NS_PER_SECOND, until % NS_PER_SECOND};
    if (pthread_timedjoin_np(thread->carrier.os_thread, NULL, &deadline) != 0)
        return false;
    destroy(thread);
    return true;
}
