#include "admin/supervisor/checkups.h"

#include "admin/supervisor/deployment_state.h"
#include "admin/supervisor/probe.h"
#include "admin/supervisor/retirement.h"
#include "admin/support/error.h"

#include <stdlib.h>

struct Checkups {
    const json_t *rule;
    const AtollListener *listener;
    int64_t interval_ns;
    int64_t failures; /* In a row. */
    struct event *timer;
    Probe *probe;
};

static void schedule(Checkups *checkups)
{
    struct timeval pause = timeval_from_ns(checkups->interval_ns);
    evtimer_add(checkups->timer, &pause);
}

/* The path is not named, since its query may be a secret. */
static void give_verdict(Run *run, int status)
{
    char cause[64] = "got no answer";
    if (status)
        snprintf(cause, sizeof cause, "got the status %d", status);
    long long failures = run->checkups->failures;
    log_line("isolate %s (%s) is unhealthy: its last check %s", run->id_text,
             run->row.name ? run->row.name : "unnamed", cause);
    if (run->policy != RESTART_NEVER || run->trial)
        retirement_condemn(run, "it failed %lld health check%s in a row; the last %s", failures,
                           failures == 1 ? "" : "s", cause);
}

static void on_result(void *context, int status)
{
    Run *run = context;
    Checkups *checkups = run->checkups;
    if (run_is_leaving(run))
        return;
    run->probe_status = status;
    checkups->failures = probe_has_passed(status) ? 0 : checkups->failures + 1;
    bool is_unhealthy =
        checkups->failures >= json_integer_value(json_object_get(checkups->rule, "failures"));
    if (is_unhealthy && !run->is_unhealthy)
        give_verdict(run, status);
    if (is_unhealthy != run->is_unhealthy)
        supervisor_notify(run);
    run->is_unhealthy = is_unhealthy;
    schedule(checkups);
}

/* If the server cannot make a probe, that says nothing about the run. */
static void on_due(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Run *run = argument;
    Checkups *checkups = run->checkups;
    probe_free(checkups->probe);
    checkups->probe = NULL;
    if (run->unloading || !checkups->listener->is_open) {
        on_result(run, 0);
        return;
    }
    ProbeOrder order = {
        .listener = checkups->listener,
        .path = spec_text(checkups->rule, "path"),
        .patience_ns = checkups->interval_ns,
        .source_port = run->supervisor->deployments->probe_port,
        .done = on_result,
        .context = run,
    };
    checkups->probe = probe_start(run->supervisor->base, &order);
    order.source_port = 0;
    if (!checkups->probe && !(checkups->probe = probe_start(run->supervisor->base, &order)))
        schedule(checkups);
}

void checkups_begin(Run *run, const json_t *rule, const AtollListener *listener)
{
    Checkups *checkups = malloc(sizeof *checkups);
    struct event *timer = checkups ? evtimer_new(run->supervisor->base, on_due, run) : NULL;
    if (!timer) {
        free(checkups);
        log_line("out of memory: the health of %s will not be checked", run_label(run));
        return;
    }
    int64_t seconds = json_integer_value(json_object_get(rule, "interval_seconds"));
    *checkups = (Checkups){rule, listener, seconds * NS_PER_SECOND, .timer = timer};
    run->checkups = checkups;
    schedule(checkups);
}

void checkups_end(Run *run)
{
    Checkups *checkups = run->checkups;
    if (!checkups)
        return;
    probe_free(checkups->probe);
    event_free(checkups->timer);
    free(checkups);
    run->checkups = NULL;
}
