/* Restart policies. The pause doubles with each run that ends early, as Docker's does. */
#include "admin/supervisor/registry.h"

#include "admin/support/error.h"

#define FIRST_BACKOFF_NS (100 * NS_PER_MS)
#define MAX_BACKOFF_NS (60 * NS_PER_SECOND)
#define STABLE_RUN_NS (10 * NS_PER_SECOND)

bool restart_is_due(const Isolate *isolate)
{
    return isolate->policy == RESTART_ALWAYS ||
           (isolate->policy == RESTART_ON_FAILURE && isolate->row.exit_code != 0);
}

static const char *label(const Isolate *isolate)
{
    return isolate->row.name ? isolate->row.name : isolate->id_text;
}

static void on_timer(evutil_socket_t fd, short what, void *isolate)
{
    (void)fd;
    (void)what;
    restart_now(isolate);
}

static void back_off(Isolate *isolate)
{
    int64_t doubled = isolate->backoff_ns ? isolate->backoff_ns * 2 : FIRST_BACKOFF_NS;
    isolate->backoff_ns = doubled < MAX_BACKOFF_NS ? doubled : MAX_BACKOFF_NS;
    struct timeval pause = timeval_from_ns(isolate->backoff_ns);
    if (!isolate->restart_timer)
        isolate->restart_timer = evtimer_new(isolate->supervisor->base, on_timer, isolate);
    if (!isolate->restart_timer || evtimer_add(isolate->restart_timer, &pause) != 0)
        log_line("out of memory: %s will not be restarted", label(isolate));
}

void restart_schedule(Isolate *isolate)
{
    if (clock_now_ns() - isolate->requested_ns >= STABLE_RUN_NS)
        isolate->backoff_ns = 0;
    back_off(isolate);
}

void restart_now(Isolate *isolate)
{
    Supervisor *supervisor = isolate->supervisor;
    int64_t backoff_ns = isolate->backoff_ns;
    bool is_stored = isolate->is_stored;
    json_t *spec = spec_parse(isolate->row.spec);
    LoadOrder order = {
        .spec = spec,
        .requested_ns = clock_now_ns(),
        .replaces = isolate,
        .restarts = isolate->row.restarts + 1,
        .declared = isolate->row.declared,
    };
    AtollError error = {"its stored spec cannot be read"};
    Isolate *next = spec ? supervisor_load(supervisor, &order, &error) : NULL;
    json_decref(spec);
    if (next) {
        next->backoff_ns = backoff_ns;
        next->is_stored = is_stored;
        supervisor->totals.restarted++;
    } else {
        log_line("cannot restart %s yet: %s", label(isolate), error.message);
        back_off(isolate);
    }
}

void restart_cancel(Isolate *isolate)
{
    if (isolate->restart_timer)
        event_free(isolate->restart_timer);
    isolate->restart_timer = NULL;
}
