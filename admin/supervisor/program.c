/* A program's life: it is loaded, its runs replace one another, and it is unloaded. They share a
 * program_id, the folder of their name and the artifacts that they keep. */
#include "admin/supervisor/registry.h"

#include "admin/supervisor/folders.h"
#include "admin/support/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Whether a run that replaces this one, which may be NULL, is of the same program. */
static bool is_continued(const Run *previous)
{
    return previous && previous->row.current && !previous->ends_program;
}

static bool admit(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    if (supervisor->closing)
        return error_set(error, "the server is shutting down");
    bool adds_one = !order->replaces || order->replaces->stage == STAGE_ENDED;
    if (adds_one && !capacity_check(&supervisor->capacity, supervisor->tunables,
                                    supervisor_alive(supervisor), error))
        return false;
    /* A supervised program keeps its place. If it is the one that grows, the VM will refuse it. */
    bool is_newcomer = adds_one && !(order->replaces && order->replaces->row.supervised);
    if (is_newcomer && !memory_admit(&supervisor->memory, supervisor->tunables, error))
        return false;
    StoreStatus store = store_status(supervisor->store);
    return !store.overflowing ||
           error_set(error, "too much history waits to be written: %s", store.problem);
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
        .heap_max_bytes = json_integer_value(heap_limit),
        .restarts = order->restarts,
        .current = true,
        .supervised = policy != RESTART_NEVER,
        .declared = order->declared,
        .template_id = ATOLL_NEVER,
        .spec = json_dumps(order->spec, JSON_COMPACT),
    };
    row.program_id = is_continued(order->replaces) ? order->replaces->row.program_id : row.id;
    Run *run = row.id && row.spec ? run_new(&row) : NULL;
    free(row.spec);
    if (!run) {
        error_set(error,
                  row.id ? "out of memory" : "no id is left until the database can be written");
        return NULL;
    }
    if (order->has_input && !(run->input = input_new(supervisor->base))) {
        error_set(error, "cannot make a pipe for its input: %s", strerror(errno));
        run_release(run);
        return NULL;
    }
    run->stage = STAGE_WAITING;
    run->policy = policy;
    run->requested_ns = order->requested_ns;
    return run;
}

/* Replaces previous in name only, which supervisor_revoke can undo. */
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

/* Returns whether the run has to wait for the one that it replaces. */
static bool take_over(Supervisor *supervisor, Run *run)
{
    Takeover takeover = run->takeover;
    Run *previous = takeover.previous;
    run->takeover = (Takeover){0};
    bool follows = previous && previous->stage != STAGE_ENDED;
    if (follows) {
        run_stop(previous, takeover.grace_ns);
    } else if (previous) {
        previous->successor = NULL;
        folders_release(supervisor, previous, RELEASE_RUN);
        registry_settle(supervisor, previous);
    }
    run_release(previous);
    return follows;
}

void supervisor_confirm(Supervisor *supervisor, Run *run)
{
    if (run && run->takeover.is_tentative && !take_over(supervisor, run))
        run_launch(run);
}

/* Whatever else is done to either side of a tentative load builds on it. */
static void confirm_around(Supervisor *supervisor, Run *run)
{
    supervisor_confirm(supervisor, run->successor);
    supervisor_confirm(supervisor, run);
}

bool supervisor_revoke(Supervisor *supervisor, Run *run, const char *reason)
{
    Takeover takeover = run->takeover;
    Run *previous = takeover.previous;
    if (!takeover.is_tentative)
        return false;
    run->takeover = (Takeover){0};
    run->policy = RESTART_NEVER;
    run->hands_over = true;
    registry_retire(supervisor, run);
    run_finish(run, STATE_FAILED, reason);
    if (previous)
        previous->successor = NULL;
    if (previous && takeover.was_current) {
        previous->hands_over = false;
        registry_reinstate(supervisor, previous, takeover.was_supervised);
        if (previous->stage == STAGE_ENDED && previous->row.supervised && !previous->unloading)
            restart_schedule(previous);
    }
    run_release(previous);
    return true;
}

Run *supervisor_load(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    Run *previous = order->replaces;
    if (previous)
        confirm_around(supervisor, previous);
    bool follows = previous && previous->stage != STAGE_ENDED;
    bool admitted = admit(supervisor, order, error);
    if (!admitted && (follows || !order->keeps_refusal))
        return NULL;
    Run *run = create(supervisor, order, error);
    if (!run)
        return NULL;
    run->takeover = (Takeover){.is_tentative = true, .grace_ns = order->grace_ns};
    if (previous)
        supersede(supervisor, run, previous);
    registry_add(supervisor, run);
    registry_set_state(supervisor, run, STATE_STARTING);
    supervisor->totals.created++;

    run->refused = !admitted;
    if (!admitted) {
        take_over(supervisor, run);
        run_finish(run, STATE_FAILED, error->message);
    } else if (!order->is_tentative) {
        supervisor_confirm(supervisor, run);
    }
    return run;
}

bool supervisor_runs_spec(const Run *run, const json_t *spec)
{
    json_t *own = run->unloading ? NULL : spec_parse(run->row.spec);
    bool same = json_equal(own, spec);
    json_decref(own);
    return same;
}

Run *supervisor_find_program(Supervisor *supervisor, int64_t program_id)
{
    Run *run = TAILQ_FIRST(&supervisor->runs);
    while (run && !(run->row.current && run->row.program_id == program_id))
        run = TAILQ_NEXT(run, link);
    return run;
}

void supervisor_unload(Supervisor *supervisor, Run *run, int64_t grace_ns)
{
    confirm_around(supervisor, run);
    bool was_current = run->row.current;
    run->ends_program = true;
    if (run->stage != STAGE_ENDED) {
        if (run->row.supervised) {
            run->row.supervised = false;
            registry_save(supervisor, run);
        }
        run_stop(run, grace_ns);
    } else if (run->state != STATE_UNLOADED || was_current) {
        registry_retire(supervisor, run);
        registry_set_state(supervisor, run, STATE_UNLOADED);
        folders_release(supervisor, run, RELEASE_RUN | (was_current ? RELEASE_PROGRAM : 0));
        registry_settle(supervisor, run);
    }
}
