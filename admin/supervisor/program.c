#include "admin/supervisor/program.h"

#include "admin/supervisor/captures.h"
#include "admin/supervisor/code.h"
#include "admin/supervisor/crashes.h"
#include "admin/supervisor/disposal.h"
#include "admin/supervisor/lineage.h"
#include "admin/supervisor/ports.h"
#include "admin/supervisor/readiness.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/restart.h"
#include "admin/supervisor/retirement.h"
#include "admin/supervisor/stages.h"
#include "admin/supervisor/starts.h"
#include "admin/support/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Until a run has ended, its timer marks the end of its probation (crashes.h). */
static void on_timer(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Run *run = argument;
    if (run->stage == STAGE_ENDED) {
        program_restart(run);
    } else {
        run->row.crashes = 0;
        registry_save(run->supervisor, run);
    }
}

static void begin_probation(Run *run)
{
    struct timeval probation = timeval_from_ns(run->probation_ns);
    if (run->restart_timer && run->stage != STAGE_ENDED && run->row.crashes > 0)
        evtimer_add(run->restart_timer, &probation);
}

/* Without memory for the timer, restart.c logs that there will be no restart. */
void program_register(Supervisor *supervisor, Run *run)
{
    if (run->row.supervised)
        run->restart_timer = evtimer_new(supervisor->base, on_timer, run);
    begin_probation(run);
    registry_add(supervisor, run);
}

/* Whether a run that replaces previous, which may be NULL, belongs to the same program. */
static bool is_continued(const Run *previous)
{
    return previous && previous->row.current && !previous->ends_program;
}

static bool adds_one(const LoadOrder *order)
{
    return !order->replaces || order->replaces->stage == STAGE_ENDED;
}

/* A supervised program is readmitted even when memory stays short. If it is the one that grows, the
 * VM will refuse it memory. error is filled in unless room is found. */
static RoomNeed look_for_room(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    if (!adds_one(order) || memory_admit(&supervisor->memory, supervisor->tunables, error))
        return ROOM_FOUND;
    return order->replaces && order->replaces->row.supervised ? ROOM_WANTED : ROOM_NEEDED;
}

bool program_lacks_memory(Supervisor *supervisor, const LoadOrder *order)
{
    AtollError unused;
    return !supervisor->closing && look_for_room(supervisor, order, &unused) == ROOM_NEEDED;
}

static bool admit(Supervisor *supervisor, const LoadOrder *order, RoomNeed *room, AtollError *error)
{
    if (supervisor->closing)
        return error_set(error, "the server is shutting down");
    if (adds_one(order) && !capacity_check(&supervisor->capacity, supervisor->tunables,
                                           supervisor_alive(supervisor), error))
        return false;
    *room = look_for_room(supervisor, order, error);
    if (*room == ROOM_NEEDED && !order->keeps_refusal)
        return false;
    StoreStatus store = store_status(supervisor->store);
    return !store.overflowing ||
           error_set(error, "too much history waits to be written: %s", store.problem);
}

static bool was_to_be_ready(const Run *run)
{
    return run->expects_ready || run->row.ready_ns != ATOLL_NEVER || run->row.known_ports;
}

/* A new version of a service is a service. Only a plain replacement with another main class may be
 * a different program that has taken the name. */
static bool is_same_service(const LoadOrder *order, const Fallback *fallback)
{
    return fallback->proof == PROOF_READY &&
           (order->patience_ns || spec_starts_first(order->spec) ||
            json_equal(json_object_get(order->spec, "main_class"),
                       json_object_get(fallback->spec, "main_class")));
}

/* After a rollback the disk still has the code that failed, so a restart by policy keeps to the
 * code that was put back. */
static void inherit_version(Run *run, const LoadOrder *order)
{
    const Run *previous = order->replaces;
    if (order->restores) {
        run->row.code = code_pin(order->restores->code, &previous->row);
        run->row.proof = order->restores->proof;
        run->expects_ready |= run->row.proof == PROOF_READY;
        return;
    }
    if (order->is_by_policy && code_is_pinned(previous->row.code)) {
        run->row.code = strdup(previous->row.code);
        run->row.proof = fallback_proof(previous);
        return;
    }
    if (!order->caller && !previous->caller)
        run->row.fallback = fallback_after(previous, order->is_by_policy);
    Fallback fallback;
    if (fallback_read(&run->row, &fallback))
        run->expects_ready |= is_same_service(order, &fallback);
    json_decref(fallback.whole);
}

static Run *create(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    Timestamp now = timestamp_ago(0);
    const json_t *heap_limit =
        json_object_get(json_object_get(order->spec, "limits"), "heap_bytes");
    RestartPolicy policy = spec_restart_policy(order->spec);
    RunRow row = {
        .id = store_new_id(supervisor->store),
        .name = (char *)spec_text(order->spec, "name"),
        .state = state_names[STATE_STARTING],
        .exit_code = ATOLL_NEVER,
        .created_at = now.text,
        .startup_ns = ATOLL_NEVER,
        .ready_ns = ATOLL_NEVER,
        .ready_thread = ATOLL_NEVER,
        .class_path_rows = ATOLL_NEVER,
        .pid = ATOLL_NEVER,
        .heap_max_bytes = json_integer_value(heap_limit),
        .restarts = order->restarts,
        .current = true,
        .supervised = policy != RESTART_NEVER,
        .declared = order->declared,
        .command = order->caller != NULL,
        .template_id = ATOLL_NEVER,
        .restored_from = ATOLL_NEVER,
        .spec = json_dumps(order->spec, JSON_COMPACT),
    };
    row.program_id = is_continued(order->replaces) ? order->replaces->row.program_id : row.id;
    bool is_restart = order->replaces && order->restarts > 0;
    row.first_id =
        is_restart || is_continued(order->replaces) ? order->replaces->row.first_id : row.id;
    Run *run = row.id && row.spec ? run_new(&row) : NULL;
    free(row.spec);
    const Run *previous = is_continued(order->replaces) ? order->replaces : NULL;
    if (!run || !captures_prepare(run, order->spec) ||
        !readiness_open(run, supervisor->base, order->spec)) {
        error_set(error,
                  row.id ? "out of memory" : "no id is left until the database can be written");
        run_release(run);
        return NULL;
    }
    if (!lineage_join(supervisor, run, previous) ||
        (order->has_input && !(run->input = input_new(supervisor->base)))) {
        error_set(error, "%s%s", run->lineage ? "cannot make a pipe for its input: " : "",
                  strerror(errno));
        lineage_leave(run);
        readiness_close(run);
        run_release(run);
        return NULL;
    }
    run->stage = STAGE_WAITING;
    run->policy = policy;
    run->caller = order->caller;
    run->requested_ns = order->requested_ns;
    run->patience_ns = order->patience_ns;
    run->priority = json_integer_value(json_object_get(order->spec, "priority"));
    run->expects_ready =
        readiness_has_rule(run) || (is_restart && was_to_be_ready(order->replaces));
    if (order->is_by_policy)
        crashes_inherit(run, order->replaces);
    if (previous)
        inherit_version(run, order);
    ports_prepare(supervisor, run, order->spec, previous);
    return run;
}

/* Takes over previous's name and updates its row, but does not stop it, so that program_revoke can
 * undo this. */
static void supersede(Supervisor *supervisor, Run *run, Run *previous)
{
    run->takeover.previous = previous;
    run->takeover.was_current = previous->row.current;
    run->takeover.was_supervised = previous->row.supervised;
    previous->hands_over |= is_continued(previous);
    run_retain(previous)->successor = run;
    registry_retire(supervisor, previous);
    registry_save(supervisor, previous);
}

/* Any other change to either side of a tentative load would depend on that load, so the load is
 * confirmed first. */
static void confirm_around(Supervisor *supervisor, Run *run)
{
    stages_confirm(supervisor, run->successor);
    stages_confirm(supervisor, run);
}

static void reinstate(Run *run, bool is_supervised)
{
    run->hands_over = false;
    registry_reinstate(run->supervisor, run, is_supervised);
    begin_probation(run);
}

void program_reinstate(Run *incumbent, Run *failed)
{
    Supervisor *supervisor = failed->supervisor;
    char *pinned = code_pin(incumbent->row.code, &failed->row);
    free(incumbent->row.code);
    incumbent->row.code = pinned;
    registry_retire(supervisor, failed);
    registry_save(supervisor, failed);
    reinstate(incumbent, incumbent->policy != RESTART_NEVER);
    supervisor->state_changed(supervisor->context, incumbent);
    registry_settle(supervisor, failed);
}

bool program_revoke(Supervisor *supervisor, Run *run, const char *reason)
{
    Takeover takeover = run->takeover;
    Run *previous = takeover.previous;
    if (!takeover.is_tentative)
        return false;
    run->takeover = (Takeover){0};
    run->policy = RESTART_NEVER;
    run->hands_over = true;
    registry_retire(supervisor, run);
    stages_finish(run, STATE_FAILED, reason);
    if (previous)
        previous->successor = NULL;
    if (previous && takeover.was_current) {
        reinstate(previous, takeover.was_supervised);
        if (previous->stage == STAGE_ENDED && previous->row.supervised && !previous->unloading)
            restart_schedule(previous);
    }
    run_release(previous);
    return true;
}

Run *program_load(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    Run *previous = order->replaces;
    if (previous)
        confirm_around(supervisor, previous);
    bool follows = previous && previous->stage != STAGE_ENDED;
    RoomNeed room = ROOM_FOUND;
    bool admitted = admit(supervisor, order, &room, error);
    if (!admitted && (follows || !order->keeps_refusal))
        return NULL;
    Run *run = create(supervisor, order, error);
    if (!run)
        return NULL;
    run->room = room;
    run->takeover = (Takeover){.is_tentative = true,
                               .starts_first = spec_starts_first(order->spec),
                               .grace_ns = order->grace_ns};
    if (previous)
        supersede(supervisor, run, previous);
    program_register(supervisor, run);
    if (run->row.fallback && admitted)
        supervisor->deployments->begin_trial(run);
    registry_set_state(supervisor, run, STATE_STARTING);
    supervisor->totals.created++;

    run->refused = !admitted;
    if (!admitted) {
        stages_take_over(supervisor, run);
        stages_finish(run, STATE_FAILED, error->message);
    } else if (order->restores && previous->lasted_ns) { /* It has the failed run's turn. */
        stages_confirm(supervisor, run);
    } else if (!order->is_tentative) {
        starts_request(run, false);
    }
    return run;
}

void program_restart(Run *run)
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
        .is_by_policy = true,
    };
    AtollError error = {"its stored spec cannot be read"};
    Run *next = spec ? program_load(supervisor, &order, &error) : NULL;
    json_decref(spec);
    if (next) {
        next->backoff_ns = backoff_ns;
        next->is_stored = is_stored;
        supervisor->totals.restarted++;
    } else {
        log_line("cannot restart %s yet: %s", run_label(run), error.message);
        restart_back_off(run);
    }
}

bool program_runs_spec(const Run *run, const json_t *spec)
{
    json_t *own = run->unloading ? NULL : spec_parse(run->row.spec);
    bool same = json_equal(own, spec);
    json_decref(own);
    return same;
}

void program_unload(Supervisor *supervisor, Run *run, int64_t grace_ns)
{
    stages_confirm(supervisor, run->successor);
    bool was_current = run->row.current;
    run->ends_program = true;
    if (run->stage != STAGE_ENDED) {
        if (run->row.supervised) {
            run->row.supervised = false;
            registry_save(supervisor, run);
        }
        run->takeover.starts_first = false;
        EACH_RELATIVE (other, run) {
            if (other == run || (was_current && other->stage != STAGE_ENDED))
                retirement_stop(other, grace_ns);
        }
        stages_confirm(supervisor, run);
    } else if (run->state != STATE_UNLOADED || was_current) {
        registry_retire(supervisor, run);
        registry_set_state(supervisor, run, STATE_UNLOADED);
        if (was_current)
            stages_end_relatives(run);
        disposal_release(supervisor, run, RELEASE_RUN | (was_current ? RELEASE_PROGRAM : 0));
        registry_settle(supervisor, run);
    }
}
