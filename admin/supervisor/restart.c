#include "admin/supervisor/restart.h"

#include "admin/support/error.h"

#define FIRST_BACKOFF_NS (100 * NS_PER_MS)
#define MAX_BACKOFF_NS (60 * NS_PER_SECOND)

bool restart_is_due(const Run *run)
{
    return run->policy == RESTART_ALWAYS ||
           (run->policy == RESTART_ON_FAILURE && run->row.exit_code != 0);
}

void restart_back_off(Run *run)
{
    int64_t doubled = run->backoff_ns ? run->backoff_ns * 2 : FIRST_BACKOFF_NS;
    run->backoff_ns = doubled < MAX_BACKOFF_NS ? doubled : MAX_BACKOFF_NS;
    struct timeval pause = timeval_from_ns(run->backoff_ns);
    if (!run->restart_timer || evtimer_add(run->restart_timer, &pause) != 0)
        log_line("out of memory: %s will not be restarted", run_label(run));
}

void restart_schedule(Run *run)
{
    if (clock_now_ns() - run->requested_ns >= STABLE_RUN_NS)
        run->backoff_ns = 0;
    restart_back_off(run);
}

void restart_cancel(Run *run)
{
    if (run->restart_timer)
        evtimer_del(run->restart_timer);
}
