#include "admin/supervisor/retirement.h"

#include "admin/support/error.h"
#include "base/port_talk.h"

#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

/* While the next run waits for the end of this one, so do new connections. */
#define LONGEST_AWAITED_DRAIN_NS (2 * NS_PER_SECOND)

static void end_drain(Run *run)
{
    if (run->drain_timer)
        event_free(run->drain_timer);
    run->drain_timer = NULL;
}

void retirement_stop(Run *run, int64_t grace_ns)
{
    if (!run->unloading || grace_ns < run->grace_ns)
        run->grace_ns = grace_ns;
    run->unloading = true;
    end_drain(run);
    if (run->stage == STAGE_ALIVE)
        guest_stop(run->guest, grace_ns);
}

static void stop_after_drain(Run *run)
{
    end_drain(run);
    guest_stop(run->guest, run->grace_ns);
}

static void on_drain_over(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Run *run = argument;
    log_line("isolate %s (%s) is stopped, though it still has busy connections", run->id_text,
             run->row.name ? run->row.name : "unnamed");
    stop_after_drain(run);
}

/* For a run that is alive, and that nothing has told to stop. */
static void drain_and_stop(Run *run, int64_t grace_ns, int64_t drain_ns)
{
    struct timeval limit = timeval_from_ns(drain_ns);
    run->grace_ns = grace_ns;
    if (run->ports && grace_ns && drain_ns)
        run->drain_timer = evtimer_new(run->supervisor->base, on_drain_over, run);
    if (run->drain_timer && evtimer_add(run->drain_timer, &limit) == 0)
        guest_direct_ports(run->guest, PORTS_DRAIN);
    else
        stop_after_drain(run);
}

static int64_t drain_time(const Run *run, bool is_awaited)
{
    int64_t drain_ns = run->supervisor->tunables->drain_time_ns;
    return is_awaited ? MIN(drain_ns, LONGEST_AWAITED_DRAIN_NS) : drain_ns;
}

void retirement_drain(Run *run, int64_t grace_ns, bool is_awaited)
{
    if (!run_is_undisturbed(run)) {
        retirement_stop(run, grace_ns);
        return;
    }
    run->unloading = true;
    drain_and_stop(run, grace_ns, drain_time(run, is_awaited));
}

void retirement_update(Run *run)
{
    if (run->stage == STAGE_ENDED)
        end_drain(run);
    else if (run->drain_timer && run->port_report.topic == TELL_DRAINED)
        stop_after_drain(run);
}

void retirement_condemn(Run *run, const char *format, ...)
{
    if (!run_is_undisturbed(run))
        return;
    va_list args;
    va_start(args, format);
    if (vasprintf(&run->condemnation, format, args) < 0)
        run->condemnation = NULL;
    va_end(args);
    drain_and_stop(run, run->supervisor->tunables->stop_grace_ns,
                   run->condemnation && !run->is_backstage ? drain_time(run, true) : 0);
}
