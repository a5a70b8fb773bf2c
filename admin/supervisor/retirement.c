#include "admin/supervisor/retirement.h"

#include "base/port_talk.h"

#include <stdarg.h>
#include <stdlib.h>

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

static void on_drain_over(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Run *run = argument;
    retirement_stop(run, run->grace_ns);
}

void retirement_drain(Run *run, int64_t grace_ns, int64_t drain_ns)
{
    struct timeval limit = timeval_from_ns(drain_ns);
    if (run->stage == STAGE_ALIVE && !run->unloading && run->ports && grace_ns && drain_ns)
        run->drain_timer = evtimer_new(run->supervisor->base, on_drain_over, run);
    if (run->unloading || !run->drain_timer || evtimer_add(run->drain_timer, &limit) != 0) {
        retirement_stop(run, grace_ns);
        return;
    }
    run->unloading = true;
    run->grace_ns = grace_ns;
    guest_direct_ports(run->guest, PORTS_DRAIN);
}

void retirement_update(Run *run)
{
    if (run->stage == STAGE_ENDED)
        end_drain(run);
    else if (run->drain_timer && run->port_report.topic == TELL_DRAINED)
        retirement_stop(run, run->grace_ns);
}

void retirement_condemn(Run *run, const char *format, ...)
{
    if (run->stage != STAGE_ALIVE || run->unloading || run->condemnation)
        return;
    va_list args;
    va_start(args, format);
    if (vasprintf(&run->condemnation, format, args) < 0)
        run->condemnation = NULL;
    va_end(args);
    guest_stop(run->guest, run->supervisor->tunables->stop_grace_ns);
}
