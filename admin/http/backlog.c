#include "admin/http/backlog.h"

#include "admin/support/clock.h"

enum {
    LARGE_BYTES = 256 << 10, /* A stream that is paced by its client stays below this. */
    SOFT_LIMIT = 32 << 20,   /* Past this, clients that have stalled are dropped. */
    HARD_LIMIT = 192 << 20,  /* Past this, the slowest of the other clients are dropped too. */
};

#define STALL_NS (2 * NS_PER_SECOND)
#define CHECK_PERIOD_NS (250 * NS_PER_MS)

static void count(Backlog *backlog, size_t bytes, bool was_read)
{
    Backlogs *all = backlog->all;
    bool was_large = backlog->counted_bytes > 0;
    if (was_large && (was_read || bytes == 0))
        TAILQ_REMOVE(&all->large, backlog, link);
    if (bytes > 0 && (was_read || !was_large)) {
        TAILQ_INSERT_TAIL(&all->large, backlog, link);
        backlog->read_ns = clock_now_ns();
    }
    all->bytes += bytes - backlog->counted_bytes;
    backlog->counted_bytes = bytes;
}

static void check_later(Backlogs *all)
{
    struct timeval delay = timeval_from_ns(CHECK_PERIOD_NS);
    if (all->bytes > SOFT_LIMIT && !evtimer_pending(all->check, NULL))
        evtimer_add(all->check, &delay);
}

/* Called while the buffer is in use, so connections are closed from the timer, not from here. */
static void on_change(struct evbuffer *output, const struct evbuffer_cb_info *change,
                      void *argument)
{
    Backlog *backlog = argument;
    size_t bytes = evbuffer_get_length(output);
    count(backlog, bytes > LARGE_BYTES ? bytes : 0, change->n_deleted > 0);
    if (change->n_added > 0 && backlog->all->bytes > HARD_LIMIT)
        event_active(backlog->all->check, EV_TIMEOUT, 0);
    else
        check_later(backlog->all);
}

Backlog *backlogs_next_to_drop(Backlogs *all)
{
    Backlog *slowest = TAILQ_FIRST(&all->large);
    if (slowest) {
        bool has_stalled = clock_now_ns() - slowest->read_ns >= STALL_NS;
        if (all->bytes - slowest->counted_bytes > (has_stalled ? SOFT_LIMIT : HARD_LIMIT))
            return slowest;
    }
    check_later(all);
    return NULL;
}

bool backlogs_init(Backlogs *all, struct event_base *base, event_callback_fn on_check)
{
    *all = (Backlogs){.check = evtimer_new(base, on_check, all)};
    TAILQ_INIT(&all->large);
    return all->check != NULL;
}

void backlogs_destroy(Backlogs *all)
{
    if (all->check)
        event_free(all->check);
}

bool backlog_watch(Backlog *backlog, Backlogs *all, struct evbuffer *output)
{
    *backlog = (Backlog){.all = all, .output = output};
    return evbuffer_add_cb(output, on_change, backlog) != NULL;
}

void backlog_forget(Backlog *backlog)
{
    evbuffer_remove_cb(backlog->output, on_change, backlog);
    count(backlog, 0, false);
}
