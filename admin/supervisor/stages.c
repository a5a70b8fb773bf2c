#include "admin/supervisor/stages.h"

#include "admin/supervisor/captures.h"
#include "admin/supervisor/code.h"
#include "admin/supervisor/crashes.h"
#include "admin/supervisor/disposal.h"
#include "admin/supervisor/fallback.h"
#include "admin/supervisor/lineage.h"
#include "admin/supervisor/output.h"
#include "admin/supervisor/ports.h"
#include "admin/supervisor/readiness.h"
#include "admin/supervisor/redact.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/restart.h"
#include "admin/supervisor/retirement.h"
#include "admin/supervisor/start_profile.h"
#include "admin/supervisor/takeoff.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <string.h>

static void set_active(Run *run, bool active)
{
    if (active && !run->is_active)
        LIST_INSERT_HEAD(&run->supervisor->active, run, active_link);
    else if (!active && run->is_active)
        LIST_REMOVE(run, active_link);
    run->is_active = active;
}

/* ---- Ending ---- */

static bool has_failed_trial(const Run *run)
{
    return run->trial && run->row.current && !run->unloading &&
           (run->row.crashes || run->expects_ready) && fallback_is_of_use(run);
}

static void decide_future(Supervisor *supervisor, Run *run)
{
    RunRow *row = &run->row;
    restart_cancel(run);
    row->rolled_back = has_failed_trial(run);
    if (row->rolled_back) /* trial.c goes on from here. */
        return;
    if (run->caller) { /* A command ends with its client, and holds no name after that. */
        registry_retire(supervisor, run);
    } else if (run->unloading) {
        /* At a shutdown, a run stays current, so that the next server takes over its name and
         * supervision. */
        if (run->ends_program || !(row->supervised || row->name))
            registry_retire(supervisor, run);
    } else if (restart_is_due(run)) {
        restart_schedule(run);
    } else {
        row->supervised = false;
        row->current &= row->name != NULL;
    }
}

/* The reason is redacted, since more people can read the server's log than hold the admin token. */
static void log_restart(const Run *run)
{
    const RunRow *row = &run->row;
    json_t *spec = row->reason ? spec_parse(row->spec) : NULL;
    char *reason = spec ? redact_message(spec, row->reason) : NULL;
    log_line("isolate %s (%s) %s%s%s; restarting it in %.1f s", run->id_text,
             row->name ? row->name : "unnamed", row->state, reason ? ": " : "",
             reason ? reason : "", (double)run->backoff_ns / NS_PER_SECOND);
    free(reason);
    json_decref(spec);
}

void stages_end_relatives(Run *run)
{
    EACH_RELATIVE (other, run) {
        if (other->stage == STAGE_ENDED || other->mourner)
            continue;
        other->mourner = run_retain(run);
        run->releases++;
        retirement_stop(other, 0);
    }
}

static void tell_mourner(Run *run)
{
    Run *mourner = run->mourner;
    run->mourner = NULL;
    if (!mourner)
        return;
    mourner->releases--;
    run_tell_watchers(mourner);
    run_release(mourner);
}

/* Returns its successor, if it has one. */
static Run *finish_one(Run *run, RunState state, const char *reason)
{
    Supervisor *supervisor = run->supervisor;
    RunRow *row = &run->row;
    stages_confirm(supervisor, run->successor);
    run->stage = STAGE_ENDED;
    row->reason = *reason ? strdup(reason) : NULL; /* It may be the guest's. */
    run_release_guest(run);
    input_free(run->input);
    run->input = NULL;
    readiness_close(run);
    set_active(run, false);
    row->ended_at = strdup(timestamp_ago(0).text);
    run_row_clear_holdings(row);
    crashes_note_end(run, state);
    captures_note_end(run);
    retirement_update(run);

    decide_future(supervisor, run);
    if (run->caller)
        caller_release(run->caller);
    run->caller = NULL;
    ports_release(run);
    registry_set_state(supervisor, run, run->unloading ? STATE_UNLOADED : state);
    supervisor->totals.ended[run->state]++;
    if (row->supervised && !run->unloading && !row->rolled_back)
        log_restart(run);

    bool is_last = !row->current && !run->hands_over;
    if (is_last)
        stages_end_relatives(run);
    disposal_release(supervisor, run,
                     (run->unloading ? RELEASE_RUN : RELEASE_IF_EMPTY) |
                         (is_last ? RELEASE_PROGRAM : 0));
    Run *successor = run->successor;
    run->successor = NULL;
    run_retain(run); /* A watcher may unload it. */
    run_tell_watchers(run);
    registry_settle(supervisor, run);
    tell_mourner(run);
    run_release(run);
    return successor;
}

/* A waiting successor may itself have been replaced, and so on, so this follows the chain. */
void stages_finish(Run *run, RunState state, const char *reason)
{
    Run *next = finish_one(run, state, reason);
    while (next && next->unloading)
        next = finish_one(next, STATE_UNLOADED, "");
    if (next) {
        next->queued_ns = clock_now_ns() - next->requested_ns;
        stages_launch(next);
    }
}

/* ---- News from the VM ---- */

static void store_timings(Supervisor *supervisor, Run *run)
{
    set_active(run, timings_drain(run, supervisor->store, &supervisor->totals,
                                  supervisor->tunables->max_class_records));
}

static void note_limits(Supervisor *supervisor, Run *run, const AtollStatus *status)
{
    RunRow *row = &run->row;
    if (strcmp(row->limits_met, status->limits_met) == 0)
        return;
    memcpy(row->limits_met, status->limits_met, sizeof row->limits_met);
    registry_save(supervisor, run);
    log_line("isolate %s (%s) has met %s", run->id_text, row->name ? row->name : "unnamed",
             row->limits_met);
}

static void note_deadlock(Supervisor *supervisor, Run *run)
{
    const RunRow *row = &run->row;
    registry_save(supervisor, run);
    if (row->deadlocked_threads > 0)
        log_line("isolate %s (%s) has a deadlock of %d threads", run->id_text,
                 row->name ? row->name : "unnamed", (int)row->deadlocked_threads);
}

static void note_progress(Supervisor *supervisor, Run *run, const AtollStatus *status)
{
    RunRow *row = &run->row;
    bool was_hibernated = row->hibernated;
    int64_t were_deadlocked = row->deadlocked_threads;
    run_row_set_figures(row, status);
    note_limits(supervisor, run, status);
    if (row->deadlocked_threads != were_deadlocked)
        note_deadlock(supervisor, run);
    if (run->input)
        run->input->is_wanted = status->wants_input;
    if (*status->java_version && row->java_version &&
        strcmp(row->java_version, status->java_version) != 0) {
        free(row->java_version);
        row->java_version = strdup(status->java_version);
    }
    captures_update(run, &status->snapshot);
    if (status->template_id && row->template_id == ATOLL_NEVER)
        timings_note_template(run, status->template_id, &supervisor->templates, supervisor->store);
    if (status->main_at_ns != ATOLL_NEVER && row->startup_ns == ATOLL_NEVER) {
        row->startup_ns = status->main_at_ns - run->requested_ns;
        histogram_observe(&supervisor->totals.startup, row->startup_ns);
        registry_set_state(supervisor, run, STATE_RUNNING);
    }
    if (status->is_hibernated != was_hibernated && status->state == ATOLL_RUNNING)
        supervisor->hibernation_changed(supervisor->context, run);
}

void stages_refresh(Supervisor *supervisor, Run *run)
{
    if (run->stage != STAGE_ALIVE)
        return;
    AtollStatus status;
    guest_status(run->guest, &status);
    run->row.records_dropped = (int64_t)status.records_dropped + run->store_dropped;
    note_progress(supervisor, run, &status);
    readiness_refresh(run);
}

void stages_collect(Supervisor *supervisor, Run *run)
{
    if (run->stage != STAGE_ALIVE)
        return;
    output_take(run);
    store_timings(supervisor, run);
    timings_note_open(run, supervisor->store, supervisor->tunables->max_class_records);
    stages_refresh(supervisor, run);
    run_tell_watchers(run);
}

static void poll_run(Run *run)
{
    Supervisor *supervisor = run->supervisor;
    /* The status comes first: once it says that the isolate has ended, no more output follows. */
    AtollStatus status;
    guest_status(run->guest, &status);
    note_progress(supervisor, run, &status);
    if (status.state == ATOLL_STARTING || status.state == ATOLL_RUNNING || run->capture.is_saving) {
        output_take(run);
        readiness_update(run);
        retirement_update(run);
        set_active(run, true);
        run_tell_watchers(run);
        return;
    }
    output_take_rest(run);
    readiness_finish(run);
    store_timings(supervisor, run);
    start_profile_end_with_run(run, &status);
    run->row.records_dropped = (int64_t)status.records_dropped + run->store_dropped;
    run->row.exit_code = status.has_exit_code ? status.exit_code & 0xFF : ATOLL_NEVER;
    if (run->condemnation) {
        run->row.exit_code = ATOLL_NEVER;
        stages_finish(run, STATE_FAILED, run->condemnation);
    } else {
        stages_finish(run, status.state == ATOLL_EXITED ? STATE_EXITED : STATE_FAILED,
                      guest_reason(run->guest, &status));
    }
}

static void on_news(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, news);
    atomic_store(&run->has_news, false);
    if (run->stage == STAGE_ALIVE)
        poll_run(run);
    run_release(run);
}

void stages_collect_all(Supervisor *supervisor)
{
    for (Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        if (run->stage == STAGE_ALIVE)
            store_timings(supervisor, run);
    }
}

/* Storing records takes a processor from the compiler, and one that is stored early is stored again
 * as it changes. So a run that is busy starting keeps its records for as many ticks as it can, if a
 * crash is to lose less than a second. */
static bool may_keep_records(Run *run)
{
    enum { MOST_TICKS = 2 };
    if (run->row.ready_ns != ATOLL_NEVER || run->ticks_spared == MOST_TICKS)
        return false;
    AtollStatus status;
    guest_status(run->guest, &status);
    uint64_t before = run->classes_at_tick;
    run->classes_at_tick = status.classes_loaded;
    return run->classes_at_tick > before;
}

void stages_collect_active(Supervisor *supervisor)
{
    int sparable = 4; /* Records that wait take memory. */
    for (Run *run = LIST_FIRST(&supervisor->active), *next; run; run = next) {
        next = LIST_NEXT(run, active_link);
        bool is_spared = sparable && may_keep_records(run);
        sparable -= is_spared;
        run->ticks_spared = is_spared ? run->ticks_spared + 1 : 0;
        if (!is_spared)
            store_timings(supervisor, run);
    }
}

/* ---- Launching ---- */

static void note_place(Run *run)
{
    const char *cell = guest_cell(run->guest);
    run->row.pid = guest_pid(run->guest);
    run->row.cell = cell ? strdup(cell) : NULL;
    run->row.java_version = strdup(guest_jdk(run->guest)->version); /* Unless it was updated. */
}

static void launch_done(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, launch);
    LaunchPapers papers = run->papers;
    run->papers = (LaunchPapers){0};
    free(papers.pinned_code);
    json_decref(papers.code_in_use);
    json_decref(papers.incumbent_spec);
    if (papers.code) {
        free(run->row.code);
        run->row.code = papers.code;
    }
    captures_note_opening(run, papers.snapshot_error);
    if (!run->guest) {
        char *refusal = papers.refusal;
        run->refused = true;
        run->is_misfit = papers.is_misfit;
        stages_finish(run, STATE_FAILED, refusal ? refusal : "out of memory");
        free(refusal);
        return;
    }
    run->stage = STAGE_ALIVE;
    run->row.class_path_rows = papers.class_path_rows;
    note_place(run);
    readiness_begin(run);
    if (run->unloading)
        guest_stop(run->guest, run->grace_ns);
    poll_run(run); /* News that came before this moment was ignored. */
}

static json_t *list_code_in_use(const Run *run)
{
    json_t *list = json_array();
    Fallback fallback;
    if (fallback_read(&run->row, &fallback) && fallback.code)
        json_array_append_new(list, json_string(fallback.code));
    json_decref(fallback.whole);
    EACH_RELATIVE (other, run) {
        if (other->stage == STAGE_ALIVE && other->row.code)
            json_array_append_new(list, json_string(other->row.code));
    }
    return list;
}

static void launch_if_room(WorkerTask *task)
{
    Run *run = CONTAINER_OF(task, Run, launch);
    Supervisor *supervisor = run->supervisor;
    AtollError error;
    run->refused = run->room == ROOM_NEEDED && !run->unloading &&
                   !memory_admit(&supervisor->memory, supervisor->tunables, &error);
    run->room = ROOM_FOUND;
    if (run->refused) {
        log_line("cannot start %s: %s", run_label(run), error.message);
        stages_finish(run, STATE_FAILED, error.message);
    } else {
        stages_launch(run);
    }
}

static void launch_after_delay(WorkerTask *task)
{
    stages_launch(CONTAINER_OF(task, Run, launch));
}

void stages_launch(Run *run)
{
    run->unloading |= run->supervisor->closing;
    if (run->unloading) {
        stages_finish(run, STATE_UNLOADED, "");
        return;
    }
    run->stage = STAGE_LAUNCHING;
    if (run->room != ROOM_FOUND) {
        run->launch = (WorkerTask){.done = launch_if_room};
        memory_make_room(&run->supervisor->memory, &run->launch);
        return;
    }
    if (captures_delay_launch(run, launch_after_delay))
        return;
    captures_offer(run);
    run->news.done = on_news;
    if (takeoff_keeps_code(run)) {
        run->papers.pinned_code = code_is_pinned(run->row.code) ? strdup(run->row.code) : NULL;
        run->papers.code_in_use = list_code_in_use(run);
        run->papers.incumbent_spec = run->incumbent ? spec_parse(run->incumbent->row.spec) : NULL;
    }
    takeoff_begin(run, launch_done);
}

/* ---- Replacing ---- */

static bool can_serve(const Run *run)
{
    return run && run_is_undisturbed(run) && run_has_come_up(run) &&
           (!run->trial || (run->is_ready && !run->is_backstage));
}

/* If the run that is replaced is on trial beside an incumbent, that incumbent is the one to keep
 * or to wait for. */
static bool take_over_live(Run *run, const Takeover *takeover)
{
    Run *previous = takeover->previous;
    Run *keeper = can_serve(previous->incumbent) ? previous->incumbent : previous;
    if (keeper != previous) {
        previous->incumbent = NULL;
        retirement_stop(previous, takeover->grace_ns);
    } else {
        run_retain(keeper);
    }
    if (takeover->starts_first && run->trial && can_serve(keeper)) {
        run->incumbent = keeper;
        run->incumbent_grace_ns = takeover->grace_ns;
        run->is_backstage = true;
        previous->successor = keeper == previous ? NULL : run;
        return keeper != previous;
    }
    previous->successor = NULL;
    keeper->successor = run;
    retirement_drain(keeper, takeover->grace_ns, true);
    run_release(keeper);
    return true;
}

bool stages_take_over(Supervisor *supervisor, Run *run)
{
    Takeover takeover = run->takeover;
    Run *previous = takeover.previous;
    run->takeover = (Takeover){0};
    bool follows = false;
    if (previous && previous->stage != STAGE_ENDED) {
        follows = take_over_live(run, &takeover);
    } else if (previous) {
        previous->successor = NULL;
        if (!previous->row.rolled_back)
            disposal_release(supervisor, previous, RELEASE_RUN);
        registry_settle(supervisor, previous);
    }
    run_release(previous);
    return follows;
}

void stages_confirm(Supervisor *supervisor, Run *run)
{
    if (!run || !run->takeover.is_tentative || stages_take_over(supervisor, run))
        return;
    if (run->start_slot)
        run->queued_ns = clock_now_ns() - run->requested_ns;
    stages_launch(run);
}
