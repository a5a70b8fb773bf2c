/* A program's life: it is loaded, its runs replace one another, and it is unloaded. They share a
 * program_id, the folder of their name and the artifacts that they keep. */
#include "admin/supervisor/registry.h"

#include "admin/supervisor/folders.h"
#include "admin/support/error.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Whether a run that replaces this one, which may be NULL, is of the same program. */
static bool is_continued(const Isolate *previous)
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

static Isolate *create(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    Timestamp now = timestamp_ago(0);
    const json_t *heap_limit =
        json_object_get(json_object_get(order->spec, "limits"), "heap_bytes");
    RestartPolicy policy = spec_restart_policy(order->spec);
    IsolateRow row = {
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
    Isolate *isolate = row.id && row.spec ? isolate_new(&row) : NULL;
    free(row.spec);
    if (!isolate) {
        error_set(error,
                  row.id ? "out of memory" : "no id is left until the database can be written");
        return NULL;
    }
    if (order->has_input && !(isolate->input = input_new(supervisor->base))) {
        error_set(error, "cannot make a pipe for its input: %s", strerror(errno));
        isolate_release(isolate);
        return NULL;
    }
    isolate->stage = STAGE_WAITING;
    isolate->policy = policy;
    isolate->requested_ns = order->requested_ns;
    return isolate;
}

/* Replaces previous in name only, which supervisor_revoke can undo. */
static void supersede(Supervisor *supervisor, Isolate *isolate, Isolate *previous)
{
    isolate->takeover.previous = previous;
    isolate->takeover.was_current = previous->row.current;
    isolate->takeover.was_supervised = previous->row.supervised;
    previous->hands_over |= is_continued(previous);
    isolate_retain(previous)->successor = isolate;
    registry_retire(supervisor, previous);
    registry_save(supervisor, previous);
}

/* Returns whether the isolate has to wait for the one that it replaces. */
static bool take_over(Supervisor *supervisor, Isolate *isolate)
{
    Takeover takeover = isolate->takeover;
    Isolate *previous = takeover.previous;
    isolate->takeover = (Takeover){0};
    bool follows = previous && previous->stage != STAGE_ENDED;
    if (follows) {
        run_stop(previous, takeover.grace_ns);
    } else if (previous) {
        previous->successor = NULL;
        folders_release(supervisor, previous, RELEASE_RUN);
        registry_settle(supervisor, previous);
    }
    isolate_release(previous);
    return follows;
}

void supervisor_confirm(Supervisor *supervisor, Isolate *isolate)
{
    if (isolate && isolate->takeover.is_tentative && !take_over(supervisor, isolate))
        run_launch(isolate);
}

/* Whatever else is done to either side of a tentative load builds on it. */
static void confirm_around(Supervisor *supervisor, Isolate *isolate)
{
    supervisor_confirm(supervisor, isolate->successor);
    supervisor_confirm(supervisor, isolate);
}

bool supervisor_revoke(Supervisor *supervisor, Isolate *isolate, const char *reason)
{
    Takeover takeover = isolate->takeover;
    Isolate *previous = takeover.previous;
    if (!takeover.is_tentative)
        return false;
    isolate->takeover = (Takeover){0};
    isolate->policy = RESTART_NEVER;
    isolate->hands_over = true;
    registry_retire(supervisor, isolate);
    run_finish(isolate, STATE_FAILED, reason);
    if (previous)
        previous->successor = NULL;
    if (previous && takeover.was_current) {
        previous->hands_over = false;
        registry_reinstate(supervisor, previous, takeover.was_supervised);
        if (previous->stage == STAGE_ENDED && previous->row.supervised && !previous->unloading)
            restart_schedule(previous);
    }
    isolate_release(previous);
    return true;
}

Isolate *supervisor_load(Supervisor *supervisor, const LoadOrder *order, AtollError *error)
{
    Isolate *previous = order->replaces;
    if (previous)
        confirm_around(supervisor, previous);
    bool follows = previous && previous->stage != STAGE_ENDED;
    bool admitted = admit(supervisor, order, error);
    if (!admitted && (follows || !order->keeps_refusal))
        return NULL;
    Isolate *isolate = create(supervisor, order, error);
    if (!isolate)
        return NULL;
    isolate->takeover = (Takeover){.is_tentative = true, .grace_ns = order->grace_ns};
    if (previous)
        supersede(supervisor, isolate, previous);
    registry_add(supervisor, isolate);
    registry_set_state(supervisor, isolate, STATE_STARTING);
    supervisor->totals.created++;

    isolate->refused = !admitted;
    if (!admitted) {
        take_over(supervisor, isolate);
        run_finish(isolate, STATE_FAILED, error->message);
    } else if (!order->is_tentative) {
        supervisor_confirm(supervisor, isolate);
    }
    return isolate;
}

bool supervisor_runs_spec(const Isolate *isolate, const json_t *spec)
{
    json_t *own = isolate->unloading ? NULL : spec_parse(isolate->row.spec);
    bool same = json_equal(own, spec);
    json_decref(own);
    return same;
}

Isolate *supervisor_find_program(Supervisor *supervisor, int64_t program_id)
{
    Isolate *isolate = TAILQ_FIRST(&supervisor->isolates);
    while (isolate && !(isolate->row.current && isolate->row.program_id == program_id))
        isolate = TAILQ_NEXT(isolate, link);
    return isolate;
}

void supervisor_unload(Supervisor *supervisor, Isolate *isolate, int64_t grace_ns)
{
    confirm_around(supervisor, isolate);
    bool was_current = isolate->row.current;
    isolate->ends_program = true;
    if (isolate->stage != STAGE_ENDED) {
        if (isolate->row.supervised) {
            isolate->row.supervised = false;
            registry_save(supervisor, isolate);
        }
        run_stop(isolate, grace_ns);
    } else if (isolate->state != STATE_UNLOADED || was_current) {
        registry_retire(supervisor, isolate);
        registry_set_state(supervisor, isolate, STATE_UNLOADED);
        folders_release(supervisor, isolate, RELEASE_RUN | (was_current ? RELEASE_PROGRAM : 0));
        registry_settle(supervisor, isolate);
    }
}
