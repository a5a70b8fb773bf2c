#include "admin/supervisor/trial.h"

#include "admin/supervisor/fallback.h"
#include "admin/supervisor/lineage.h"
#include "admin/supervisor/ports.h"
#include "admin/supervisor/program.h"
#include "admin/supervisor/readiness.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/retirement.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* How long each side has for its part of the handover, which takes it a moment unless it hangs. */
#define WITHDRAWAL_NS (5 * NS_PER_SECOND)
#define OPENING_NS (30 * NS_PER_SECOND)

typedef enum { AWAITING_LAUNCH, OBSERVING, WITHDRAWING, OPENING } TrialPhase;

struct Trial {
    Run *run; /* Registered for as long as this lasts. */
    TrialPhase phase;
    int64_t deadline; /* Of the last two phases. */
    Watcher watcher;
    Watcher incumbent_watcher;
    Run *watched; /* Holds a reference, while incumbent_watcher is in its list. */
    struct event *timer;
};

static void look_again_in(Trial *trial, int64_t ns)
{
    struct timeval pause = timeval_from_ns(MAX(ns, 0));
    evtimer_add(trial->timer, &pause);
}

static void close_trial(Trial *trial)
{
    if (trial->watched)
        LIST_REMOVE(&trial->incumbent_watcher, link);
    run_release(trial->watched);
    LIST_REMOVE(&trial->watcher, link);
    event_free(trial->timer);
    trial->run->trial = NULL;
    free(trial);
}

static void release_incumbent(Run *run)
{
    run_release(run->incumbent);
    run->incumbent = NULL;
    run->is_backstage = false;
}

/* ---- The verdicts ---- */

static void pass(Run *run)
{
    close_trial(run->trial);
    if (run->incumbent && !run->incumbent->unloading && run->incumbent->stage != STAGE_ENDED)
        retirement_drain(run->incumbent, run->incumbent_grace_ns, false);
    release_incumbent(run);
    fallback_drop(run);
    registry_save(run->supervisor, run);
    if (run->row.current && run->stage == STAGE_ALIVE)
        ports_settle(run);
}

void trial_roll_back(Run *run)
{
    Supervisor *supervisor = run->supervisor;
    Run *incumbent = run->incumbent;
    Fallback fallback;
    AtollError error = {"out of memory"};
    const Run *restored = NULL;
    run_retain(run);
    if (incumbent && incumbent->stage == STAGE_ALIVE && !incumbent->unloading) {
        program_reinstate(incumbent, run);
        restored = incumbent;
    } else if (fallback_read(&run->row, &fallback)) {
        LoadOrder order = {
            .spec = fallback.spec,
            .requested_ns = clock_now_ns(),
            .replaces = run,
            .declared = fallback.is_declared,
            .restores = &fallback,
            .keeps_refusal = true,
        };
        restored = program_load(supervisor, &order, &error);
        json_decref(fallback.whole);
    }
    release_incumbent(run);
    supervisor->totals.rolled_back++;
    const char *cause = run->row.last_error ? run->row.last_error : "it ended before it was ready";
    if (restored)
        log_line("isolate %s (%s) is rolled back, and %s runs the version before: %s", run->id_text,
                 run->row.name ? run->row.name : "unnamed", restored->id_text, cause);
    else
        log_line("cannot roll %s back: %s", run_label(run), error.message);
    run_release(run);
}

/* One that was unloaded keeps its fallback, for the run that replaces it or the next server. */
static void conclude(Run *run)
{
    if (!run->unloading && !run->row.rolled_back && run->row.current) {
        pass(run);
        return;
    }
    close_trial(run->trial);
    if (run->row.rolled_back)
        trial_roll_back(run);
    else
        release_incumbent(run);
}

/* ---- Judging ---- */

/* When it has lasted long enough; ATOLL_NEVER if that has not begun. */
static int64_t time_of_passing(const Run *run)
{
    const RunRow *row = &run->row;
    int64_t trial_ns = run->supervisor->tunables->trial_time_ns;
    if (run->is_ready)
        return run->requested_ns + row->ready_ns + trial_ns;
    if (run->expects_ready || run->is_withheld || row->startup_ns == ATOLL_NEVER)
        return ATOLL_NEVER;
    return run->requested_ns + row->startup_ns +
           (run->has_timed_out ? 0 : MAX(trial_ns, run->patience_ns));
}

static void enter_phase(Trial *trial, TrialPhase phase, int64_t limit_ns)
{
    trial->phase = phase;
    trial->deadline = clock_now_ns() + limit_ns;
}

static void on_incumbent_changed(Watcher *watcher)
{
    look_again_in(CONTAINER_OF(watcher, Trial, incumbent_watcher), 0);
}

static void ask_for_ports(Trial *trial)
{
    Run *run = trial->run;
    trial->watched = run_retain(run->incumbent);
    trial->incumbent_watcher = (Watcher){.changed = on_incumbent_changed};
    LIST_INSERT_HEAD(&trial->watched->watchers, &trial->incumbent_watcher, link);
    enter_phase(trial, WITHDRAWING, WITHDRAWAL_NS);
    if (run->incumbent->stage != STAGE_ENDED)
        retirement_drain(run->incumbent, run->incumbent_grace_ns, false);
}

static bool has_ports(const Run *run)
{
    if (!run->lineage)
        return false;
    EACH_BERTH (berth, &run->lineage->berths) {
        if (berth->tenant == run->row.id)
            return true;
    }
    return false;
}

/* Each of these returns whether the run has passed. */

static bool observe(Trial *trial, int64_t now)
{
    Run *run = trial->run;
    int neglected = run->is_ready && !readiness_has_rule(run) ? ports_find_neglected(run) : 0;
    int64_t passes_at = neglected ? ATOLL_NEVER : time_of_passing(run);
    if (neglected && run->has_timed_out)
        retirement_condemn(run,
                           "it did not listen on port %d, which its spec maps, within "
                           "ready.timeout_seconds",
                           neglected);
    else if (passes_at == ATOLL_NEVER && run->has_timed_out && !run->is_withheld)
        readiness_condemn(run);
    else if (passes_at > now)
        look_again_in(trial, passes_at - now);
    return passes_at != ATOLL_NEVER && passes_at <= now;
}

static bool hand_over(Trial *trial, int64_t now)
{
    Run *run = trial->run;
    if (trial->phase == WITHDRAWING && (now >= trial->deadline || !has_ports(trial->watched))) {
        run->is_backstage = false;
        guest_direct_ports(run->guest, PORTS_OPEN);
        enter_phase(trial, OPENING, OPENING_NS);
    }
    const PortReport *report = &run->port_report;
    if (report->topic == TELL_OPENED && report->error)
        retirement_condemn(run, "it cannot have port %d: %s", report->port,
                           strerror(report->error));
    else if (report->topic != TELL_OPENED && now >= trial->deadline)
        retirement_condemn(run, "it did not take over its ports, since it hangs");
    else
        look_again_in(trial, trial->deadline - now);
    return report->topic == TELL_OPENED && !report->error &&
           (now >= trial->deadline || !ports_are_listed_stale(run));
}

static bool judge(Trial *trial)
{
    Run *run = trial->run;
    if (!run_is_undisturbed(run))
        return false;
    if (trial->phase == AWAITING_LAUNCH) {
        if (!fallback_is_of_use(run))
            return true;
        trial->phase = OBSERVING;
    }
    int64_t now = clock_now_ns();
    if (trial->phase == OBSERVING) {
        if (run->incumbent && !run->row.current)
            return false; /* The run that replaces it is about to take the incumbent. */
        if (!observe(trial, now))
            return false;
        if (!run->incumbent)
            return true;
        ask_for_ports(trial);
    }
    return hand_over(trial, now);
}

static void on_run_changed(Watcher *watcher)
{
    Trial *trial = CONTAINER_OF(watcher, Trial, watcher);
    Run *run = trial->run;
    if (run->stage == STAGE_ENDED)
        conclude(run);
    else if (judge(trial))
        pass(run);
    else
        return;
    run_tell_watchers(run);
}

/* The run may have ended a moment ago, and must not pass then. */
static void on_timer(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    const Trial *trial = argument;
    supervisor_notify(trial->run);
}

void trial_begin(Run *run)
{
    Trial *trial = malloc(sizeof *trial);
    struct event *timer = trial ? evtimer_new(run->supervisor->base, on_timer, trial) : NULL;
    if (!timer) {
        free(trial);
        return;
    }
    *trial = (Trial){run, .watcher.changed = on_run_changed, .timer = timer};
    LIST_INSERT_HEAD(&run->watchers, &trial->watcher, link);
    run->trial = trial;
}
