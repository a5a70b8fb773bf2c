/* An isolate's life: waiting, launching, alive, ended. */
#include "admin/supervisor/redact.h"
#include "admin/supervisor/registry.h"

#include "admin/supervisor/folders.h"
#include "admin/supervisor/launch.h"
#include "admin/support/error.h"

#include <stdlib.h>
#include <string.h>

/* Bounds what a crash can lose. */
#define TICK_NS (250 * NS_PER_MS)

static void set_active(Isolate *isolate, bool active)
{
    if (active && !isolate->is_active)
        LIST_INSERT_HEAD(&isolate->supervisor->active, isolate, active_link);
    else if (!active && isolate->is_active)
        LIST_REMOVE(isolate, active_link);
    isolate->is_active = active;
}

/* ---- Ending ---- */

static void decide_future(Supervisor *supervisor, Isolate *isolate)
{
    IsolateRow *row = &isolate->row;
    if (isolate->unloading) {
        /* A shutdown leaves names and supervision to the next server. */
        if (isolate->ends_program || !(row->supervised || row->name))
            registry_retire(supervisor, isolate);
    } else if (restart_is_due(isolate)) {
        restart_schedule(isolate);
    } else {
        row->supervised = false;
        row->current &= row->name != NULL;
    }
}

/* The server's log travels further than the admin token. */
static void log_restart(const Isolate *isolate)
{
    const IsolateRow *row = &isolate->row;
    json_t *spec = row->reason ? spec_parse(row->spec) : NULL;
    char *reason = spec ? redact_message(spec, row->reason) : NULL;
    log_line("isolate %s (%s) %s%s%s; restarting it in %.1f s", isolate->id_text,
             row->name ? row->name : "unnamed", row->state, reason ? ": " : "",
             reason ? reason : "", (double)isolate->backoff_ns / NS_PER_SECOND);
    free(reason);
    json_decref(spec);
}

/* Returns its successor, if it has one. */
static Isolate *finish_one(Isolate *isolate, IsolateState state, const char *reason)
{
    Supervisor *supervisor = isolate->supervisor;
    IsolateRow *row = &isolate->row;
    supervisor_confirm(supervisor, isolate->successor);
    isolate->stage = STAGE_ENDED;
    isolate_release_vm(isolate);
    input_free(isolate->input);
    isolate->input = NULL;
    set_active(isolate, false);
    row->ended_at = strdup(timestamp_ago(0).text);
    row->reason = *reason ? strdup(reason) : NULL;
    row->heap_used_bytes = 0;
    row->threads = 0;

    decide_future(supervisor, isolate);
    registry_set_state(supervisor, isolate, isolate->unloading ? STATE_UNLOADED : state);
    supervisor->totals.ended[isolate->state]++;
    if (row->supervised && !isolate->unloading)
        log_restart(isolate);

    folders_release(supervisor, isolate,
                    (isolate->unloading ? RELEASE_RUN : RELEASE_IF_EMPTY) |
                        (row->current || isolate->hands_over ? 0 : RELEASE_PROGRAM));
    Isolate *successor = isolate->successor;
    isolate->successor = NULL;
    isolate_retain(isolate); /* A watcher may unload it. */
    isolate_tell_watchers(isolate);
    registry_settle(supervisor, isolate);
    isolate_release(isolate);
    return successor;
}

/* Any number of replacements may have been replaced in turn while they waited. */
void run_finish(Isolate *isolate, IsolateState state, const char *reason)
{
    Isolate *next = finish_one(isolate, state, reason);
    while (next && next->unloading)
        next = finish_one(next, STATE_UNLOADED, "");
    if (next)
        run_launch(next);
}

/* ---- News from the VM ---- */

static void store_timings(Supervisor *supervisor, Isolate *isolate)
{
    set_active(isolate, timings_drain(isolate, supervisor->store, &supervisor->totals,
                                      supervisor->tunables->max_class_records));
}

static void note_limits(Supervisor *supervisor, Isolate *isolate, const AtollStatus *status)
{
    IsolateRow *row = &isolate->row;
    if (strcmp(row->limits_met, status->limits_met) == 0)
        return;
    memcpy(row->limits_met, status->limits_met, sizeof row->limits_met);
    registry_save(supervisor, isolate);
    log_line("isolate %s (%s) has met %s", isolate->id_text, row->name ? row->name : "unnamed",
             row->limits_met);
}

static void note_progress(Supervisor *supervisor, Isolate *isolate, const AtollStatus *status)
{
    IsolateRow *row = &isolate->row;
    isolate_row_set_figures(row, status);
    note_limits(supervisor, isolate, status);
    if (isolate->input)
        isolate->input->is_wanted = status->wants_input;
    if (status->template_id && row->template_id == ATOLL_NEVER)
        timings_note_template(isolate, status->template_id, &supervisor->templates,
                              supervisor->store);
    if (status->main_at_ns != ATOLL_NEVER && row->startup_ns == ATOLL_NEVER) {
        row->startup_ns = status->main_at_ns - isolate->requested_ns;
        histogram_observe(&supervisor->totals.startup, row->startup_ns);
        registry_set_state(supervisor, isolate, STATE_RUNNING);
    }
}

void supervisor_refresh(Supervisor *supervisor, Isolate *isolate)
{
    if (isolate->stage != STAGE_ALIVE)
        return;
    AtollStatus status;
    atoll_isolate_status(isolate->vm, &status);
    isolate->row.records_dropped = (int64_t)status.records_dropped + isolate->store_dropped;
    note_progress(supervisor, isolate, &status);
}

void supervisor_collect(Supervisor *supervisor, Isolate *isolate)
{
    if (isolate->stage != STAGE_ALIVE)
        return;
    output_take(isolate);
    store_timings(supervisor, isolate);
    supervisor_refresh(supervisor, isolate);
    isolate_tell_watchers(isolate);
}

static void poll_isolate(Isolate *isolate)
{
    Supervisor *supervisor = isolate->supervisor;
    /* The status comes first: once it says that the isolate has ended, no more output follows. */
    AtollStatus status;
    atoll_isolate_status(isolate->vm, &status);
    note_progress(supervisor, isolate, &status);
    if (status.state == ATOLL_STARTING || status.state == ATOLL_RUNNING) {
        output_take(isolate);
        set_active(isolate, true);
        isolate_tell_watchers(isolate);
        return;
    }
    output_take_rest(isolate);
    store_timings(supervisor, isolate);
    isolate->row.records_dropped = (int64_t)status.records_dropped + isolate->store_dropped;
    isolate->row.exit_code = status.has_exit_code ? status.exit_code & 0xFF : ATOLL_NEVER;
    run_finish(isolate, status.state == ATOLL_EXITED ? STATE_EXITED : STATE_FAILED, status.reason);
}

static void on_news(Task *task)
{
    Isolate *isolate = CONTAINER_OF(task, Isolate, news);
    atomic_store(&isolate->has_news, false);
    if (isolate->stage == STAGE_ALIVE)
        poll_isolate(isolate);
    isolate_release(isolate);
}

void supervisor_notify(void *isolate_context)
{
    Isolate *isolate = isolate_context;
    if (!atomic_exchange(&isolate->has_news, true))
        workers_post(isolate->supervisor->workers, &isolate_retain(isolate)->news);
}

void supervisor_collect_all(Supervisor *supervisor)
{
    for (Isolate *isolate = TAILQ_FIRST(&supervisor->isolates); isolate;
         isolate = TAILQ_NEXT(isolate, link)) {
        if (isolate->stage == STAGE_ALIVE)
            store_timings(supervisor, isolate);
    }
}

static void on_tick(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Supervisor *supervisor = argument;
    for (Isolate *isolate = LIST_FIRST(&supervisor->active), *next; isolate; isolate = next) {
        next = LIST_NEXT(isolate, active_link);
        store_timings(supervisor, isolate);
    }
    outflow_round(supervisor);
    store_flush(supervisor->store);
    memory_tick(&supervisor->memory, supervisor->tunables);
}

/* ---- Launching ---- */

/* The workers write only vm and refusal, which the loop leaves alone in this stage. */
static void launch_work(Task *task)
{
    Isolate *isolate = CONTAINER_OF(task, Isolate, launch);
    AtollError error = {"out of memory"};
    json_t *spec = spec_parse(isolate->row.spec);
    if (spec)
        isolate->vm = launch_start(spec, isolate->supervisor->dir, &isolate->row,
                                   isolate->input ? isolate->input->source : 0, isolate, &error);
    json_decref(spec);
    if (!isolate->vm)
        isolate->refusal = strdup(error.message);
}

static void launch_done(Task *task)
{
    Isolate *isolate = CONTAINER_OF(task, Isolate, launch);
    if (!isolate->vm) {
        char *refusal = isolate->refusal;
        isolate->refusal = NULL;
        isolate->refused = true;
        run_finish(isolate, STATE_FAILED, refusal ? refusal : "out of memory");
        free(refusal);
        return;
    }
    isolate->stage = STAGE_ALIVE;
    if (isolate->unloading)
        atoll_isolate_stop(isolate->vm, isolate->grace_ns);
    poll_isolate(isolate); /* News that came before this moment was ignored. */
}

static void prepare_work(Task *task)
{
    Isolate *isolate = CONTAINER_OF(task, Isolate, launch);
    Supervisor *supervisor = isolate->supervisor;
    AtollError error = {"out of memory"};
    json_t *spec = spec_parse(isolate->row.spec);
    bool ok = spec && folders_prepare(supervisor->dir, &isolate->row, spec, &error);
    json_decref(spec);
    *task = (Task){.work = launch_work, .done = launch_done};
    if (ok) {
        workers_submit(supervisor->workers, LANE_LAUNCH, task);
    } else {
        isolate->refusal = strdup(error.message);
        workers_post(supervisor->workers, task);
    }
}

void run_launch(Isolate *isolate)
{
    if (isolate->unloading) {
        run_finish(isolate, STATE_UNLOADED, "");
        return;
    }
    isolate->stage = STAGE_LAUNCHING;
    isolate->news.done = on_news;
    isolate->launch = (Task){.work = prepare_work};
    workers_submit(isolate->supervisor->workers, LANE_FOLDERS, &isolate->launch);
}

void run_stop(Isolate *isolate, int64_t grace_ns)
{
    if (!isolate->unloading || grace_ns < isolate->grace_ns)
        isolate->grace_ns = grace_ns;
    isolate->unloading = true;
    if (isolate->stage == STAGE_ALIVE)
        atoll_isolate_stop(isolate->vm, grace_ns);
}

/* ---- The supervisor's own life ---- */

bool supervisor_start(Supervisor *supervisor, AtollError *error)
{
    TAILQ_INIT(&supervisor->isolates);
    capacity_init(&supervisor->capacity, supervisor->workers);
    struct timeval period = timeval_from_ns(TICK_NS);
    supervisor->tick = event_new(supervisor->base, -1, EV_PERSIST, on_tick, supervisor);
    if (!outflow_start(supervisor) || !supervisor->tick ||
        event_add(supervisor->tick, &period) != 0)
        return error_set(error, "out of memory");
    return memory_start(&supervisor->memory, supervisor->tunables, error) &&
           recover_isolates(supervisor, error);
}

void supervisor_close(Supervisor *supervisor, int64_t grace_ns)
{
    supervisor->closing = true;
    for (Isolate *isolate = TAILQ_FIRST(&supervisor->isolates); isolate;
         isolate = TAILQ_NEXT(isolate, link)) {
        supervisor_confirm(supervisor, isolate);
        restart_cancel(isolate);
        if (isolate->stage != STAGE_ENDED)
            run_stop(isolate, grace_ns);
    }
}

void supervisor_free(Supervisor *supervisor)
{
    while (!TAILQ_EMPTY(&supervisor->isolates))
        registry_remove(supervisor, TAILQ_FIRST(&supervisor->isolates));
    if (supervisor->tick)
        event_free(supervisor->tick);
    outflow_free(supervisor);
    map_free(&supervisor->by_id);
    map_free(&supervisor->by_name);
    timings_free_templates(supervisor->templates);
}
