#include "runtime/threads/reaper.h"

#include <sys/param.h>

#include "os/futex.h"
#include "os/lock.h"
#include "os/precedence.h"
#include "os/stack_pool.h"
#include "runtime/isolate.h"
#include "runtime/threads/threads.h"

#define JOIN_PATIENCE_NS (NS_PER_MS / 2)

static struct {
    pthread_mutex_t lock;
    Thread *buried;
    Thread *lingering; /* Buried threads that could not be joined yet. */
    int64_t lingering_since;
    int64_t retry_at;
    LIST_HEAD(, AtollIsolate) scheduled;
    TAILQ_HEAD(, AtollIsolate) notified;
    int64_t due_at;        /* No later than the due_at of any scheduled isolate. */
    _Atomic uint32_t news; /* A futex. */
    pthread_mutex_t conclusion_lock;
    ReaperDuties duties;
    pthread_t thread;
    void (*chore)(void); /* Only the reaper uses it. */
} reaper = {
    .lock = PTHREAD_MUTEX_INITIALIZER,
    .notified = TAILQ_HEAD_INITIALIZER(reaper.notified),
    .retry_at = INT64_MAX,
    .due_at = INT64_MAX,
    .conclusion_lock = PTHREAD_MUTEX_INITIALIZER,
};

void reaper_schedule(Isolate *isolate, int64_t at)
{
    lock_acquire(&reaper.lock);
    if (!isolate->reaping.is_scheduled)
        LIST_INSERT_HEAD(&reaper.scheduled, isolate, reaping.scheduled);
    if (!isolate->reaping.is_scheduled || at < isolate->reaping.due_at)
        isolate->reaping.due_at = at;
    isolate->reaping.is_scheduled = true;
    bool is_sooner = at < reaper.due_at;
    if (is_sooner)
        reaper.due_at = at;
    lock_release(&reaper.lock);
    if (is_sooner)
        futex_advance(&reaper.news);
}

void reaper_bury(Thread *thread)
{
    lock_acquire(&reaper.lock);
    thread->listing.next = reaper.buried;
    reaper.buried = thread;
    lock_release(&reaper.lock);
    futex_advance(&reaper.news);
}

static bool has_listener(const Isolate *isolate)
{
    return reaper.duties.notify && (isolate_is_hosted(isolate) || isolate_is_foreground(isolate));
}

void reaper_notify(Isolate *isolate)
{
    if (!has_listener(isolate))
        return;
    lock_acquire(&reaper.lock);
    bool is_new = !isolate->reaping.is_notified && !isolate->reaping.is_concluded;
    if (is_new) {
        TAILQ_INSERT_TAIL(&reaper.notified, isolate, reaping.notified);
        isolate->reaping.is_notified = true;
    }
    lock_release(&reaper.lock);
    if (is_new)
        futex_advance(&reaper.news);
}

bool reaper_defer(void (*chore)(void))
{
    if (!pthread_equal(pthread_self(), reaper.thread) || reaper.chore)
        return false;
    reaper.chore = chore;
    return true;
}

void reaper_await_notified(void)
{
    lock_acquire(&reaper.conclusion_lock);
    lock_release(&reaper.conclusion_lock);
}

/* This and the functions below run on the reaper's thread, with its lock held on entry and exit. */
static void tend(Isolate *isolate)
{
    lock_release(&reaper.lock);
    Fate fate = reaper.duties.tend(isolate);
    lock_acquire(&reaper.lock);
    if (fate == FATE_OPEN)
        return;
    if (fate == FATE_GONE && isolate->reaping.is_scheduled)
        LIST_REMOVE(isolate, reaping.scheduled);
    if (isolate->reaping.is_notified)
        TAILQ_REMOVE(&reaper.notified, isolate, reaping.notified);
    bool was_stuck = isolate->reaping.is_concluded;
    isolate->reaping.is_notified = false;
    isolate->reaping.is_concluded = true;
    lock_release(&reaper.lock);

    if (was_stuck) {
        reaper.duties.disown(isolate);
    } else {
        lock_acquire(&reaper.conclusion_lock);
        reaper.duties.conclude(isolate);
        if (has_listener(isolate))
            reaper.duties.notify(isolate->life.host_context);
        lock_release(&reaper.conclusion_lock);
    }
    if (reaper.chore)
        reaper.chore();
    reaper.chore = NULL;
    lock_acquire(&reaper.lock);
}

static void join(Thread *thread, int64_t patience_ns)
{
    Isolate *isolate = thread->isolate;
    lock_release(&reaper.lock);
    if (!threads_reap(thread, patience_ns)) {
        lock_acquire(&reaper.lock);
        int64_t now = clock_now();
        if (patience_ns)
            reaper.lingering_since = now;
        thread->listing.next = reaper.lingering;
        reaper.lingering = thread;
        reaper.retry_at = reaper_next_reminder(reaper.lingering_since, now);
        return;
    }
    bool was_last = threads_drop_joined_user(isolate);
    lock_acquire(&reaper.lock);
    if (was_last)
        tend(isolate);
}

static void join_lingering(void)
{
    Thread *first = reaper.lingering;
    reaper.lingering = NULL;
    reaper.retry_at = INT64_MAX;
    for (Thread *thread = first, *next = NULL; thread; thread = next) {
        next = thread->listing.next;
        join(thread, 0);
    }
}

static void notify_one(void)
{
    Isolate *isolate = TAILQ_FIRST(&reaper.notified);
    TAILQ_REMOVE(&reaper.notified, isolate, reaping.notified);
    isolate->reaping.is_notified = false;
    lock_release(&reaper.lock);
    reaper.duties.notify(isolate->life.host_context);
    lock_acquire(&reaper.lock);
}

/* Only this thread takes isolates off the list, and others add only at its head. */
static void tend_due(int64_t now)
{
    reaper.due_at = INT64_MAX;
    for (Isolate *each = LIST_FIRST(&reaper.scheduled), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, reaping.scheduled);
        if (each->reaping.due_at <= now) {
            LIST_REMOVE(each, reaping.scheduled);
            each->reaping.is_scheduled = false;
            tend(each);
        } else if (each->reaping.due_at < reaper.due_at) {
            reaper.due_at = each->reaping.due_at;
        }
    }
}

static void *run(__attribute__((unused)) void *unused)
{
    pthread_setname_np(pthread_self(), "atoll-reaper");
    precedence_set(PRECEDENCE_PROMPT);
    lock_acquire(&reaper.lock);
    for (;;) {
        uint32_t seen = reaper.news;
        int64_t now = clock_now();
        int64_t due_at = MIN(reaper.due_at, reaper.retry_at);
        if (reaper.due_at <= now)
            tend_due(now);
        if (reaper.retry_at <= now)
            join_lingering();
        Thread *thread = reaper.buried;
        if (thread) {
            reaper.buried = thread->listing.next;
            join(thread, JOIN_PATIENCE_NS);
        }
        if (!TAILQ_EMPTY(&reaper.notified)) {
            notify_one();
        } else if (!thread && due_at > now) {
            lock_release(&reaper.lock);
            stack_pool_tidy();
            futex_wait(&reaper.news, seen, due_at);
            lock_acquire(&reaper.lock);
        }
    }
    return NULL;
}

int reaper_start(ReaperDuties duties)
{
    reaper.duties = duties;
    int error = atoll_thread_create(&reaper.thread, run, NULL);
    return error ? error : pthread_detach(reaper.thread);
}
