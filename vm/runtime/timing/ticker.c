#include "runtime/timing/ticker.h"

#include "os/lock.h"
#include "runtime/thread.h"

static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Thread) threads;
} ticker = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void unlist(Thread *t)
{
    LIST_REMOVE(t, sampling.ticking.link);
    t->sampling.ticking.is_listed = false;
}

void ticker_tick(int64_t now)
{
    lock_acquire(&ticker.lock);
    for (Thread *t = LIST_FIRST(&ticker.threads), *next = NULL; t; t = next) {
        next = LIST_NEXT(t, sampling.ticking.link);
        if (t->sampling.ticking.due_at <= now) {
            t->carrier.attention |= ATTENTION_SAMPLE;
            unlist(t);
        }
    }
    lock_release(&ticker.lock);
}

void ticker_ask(Thread *t, int64_t due_at)
{
    Ticking *ticking = &t->sampling.ticking;
    lock_acquire(&ticker.lock);
    if (!ticking->is_listed) {
        ticking->due_at = due_at;
        ticking->is_listed = true;
        LIST_INSERT_HEAD(&ticker.threads, t, sampling.ticking.link);
    }
    lock_release(&ticker.lock);
}

void ticker_cancel(Thread *t)
{
    if (!t->sampling.ticking.is_listed)
        return;
    lock_acquire(&ticker.lock);
    if (t->sampling.ticking.is_listed)
        unlist(t);
    lock_release(&ticker.lock);
}
