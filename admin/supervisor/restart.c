/* Restart policies. The pause doubles with each run that ends early, as Docker's does. */
#include "admin/supervisor/registry.h"

#include "admin/support/error.h"

#define FIRST_BACKOFF_NS (100 * NS_PER_MS)
#define MAX_BACKOFF_NS (60 * NS_PER_SECOND)
#define STABLE_RUN_NS (10 * NS_PER_SECOND)

bool restart_is_due(const Run *run)
{
    return run->policy == RESTART_ALWAYS ||
           (run->policy == RESTART_ON_FAILURE && run->row.exit_code != 0);
}

static const char *label(const Run *run)
{
    return run->row.name ? run->row.name : run->id_text;
}

static void on_timer(evutil_socket_t fd, short what, void *run)
{
    (void)fd;
    (void)what;
    restart_now(run);
}

static void back_off(Run *run)
{
    int64_t doubled = run->backoff_ns ? run->backoff_ns * 2 : FIRST_BACKOFF_NS;
    run->backoff_ns = doubled < MAX_BACKOFF_NS ? doubled : MAX_BACKOFF_NS;
    struct timeval pause = timeval_from_ns(run->backoff_ns);
    if (!run->restart_timer)
        run->restart_timer = evtimer_new(run->supervisor->base, on_timer, run);
    if (!run->restart_timer || evtimer_add(run->restart_timer, &pause) != 0)
        log_line("out of memory: %s will not be restarted", label(run));
}

void restart_schedule(Run *run)
{
    if (clock_now_ns() - run->requested_ns >= STABLE_RUN_NS)
        run->backoff_ns = 0;
    back_off(run);
}

void restart_now(Run *run)
{
    Supervisor *supervisor = run->supervisor;
    int64_t backoff_ns = run->backoff_ns;
    bool is_stored = run->is_stored;
    json_t *spec = spec_parse(run->row.spec);
    LoadOrder order = {
        .spec = spec,
        .requested_ns = clock_now_ns(),
        .replaces = run,
        .restarts = run->row.restarts + 1,
        .declared = run->row.declared,
    };
    AtollError error = {"its stored spec cannot be read"};
    Run *next = spec ? supervisor_load(supervisor, &order, &error) : NULL;
    json_decref(spec);
    if (next) {
        next->backoff_ns = backoff_ns;
        next->is_stored = is_stored;
        supervisor->totals.restarted++;
    } else {
        log_line("cannot restart %s yet: %s", label(run), error.message);
        back_off(run);
    }
}

void restart_cancel(Run *run)
{
    if (run->restart_timer)
        event_free(run->restart_timer);
    run->restart_timer = NULL;
}
