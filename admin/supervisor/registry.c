#include "admin/supervisor/registry.h"

#include "admin/supervisor/lineage.h"
#include "admin/supervisor/redact.h"
#include "admin/supervisor/restart.h"
#include "admin/support/error.h"

#include <stdlib.h>

Run *registry_find(Supervisor *supervisor, const char *id_or_name)
{
    bool by_id = looks_like_id(id_or_name);
    MapNode *node = map_find(by_id ? &supervisor->by_id : &supervisor->by_name, id_or_name);
    if (!node)
        return NULL;
    return by_id ? CONTAINER_OF(node, Run, by_id) : CONTAINER_OF(node, Run, by_name);
}

Run *registry_find_program(Supervisor *supervisor, int64_t program_id)
{
    Run *run = TAILQ_FIRST(&supervisor->runs);
    while (run && !(run->row.current && run->row.program_id == program_id))
        run = TAILQ_NEXT(run, link);
    return run;
}

void registry_add(Supervisor *supervisor, Run *run)
{
    run->supervisor = supervisor;
    TAILQ_INSERT_TAIL(&supervisor->runs, run, link);
    map_add(&supervisor->by_id, &run->by_id, run->id_text);
    if (run->row.name)
        map_add(&supervisor->by_name, &run->by_name, run->row.name);
    supervisor->state_counts[run->state]++;
}

static bool is_registered(const Run *run)
{
    return run->by_id.key != NULL;
}

Run *registry_find_latest(Supervisor *supervisor, Run *run)
{
    if (run->row.current && is_registered(run))
        return run;
    Run *latest = TAILQ_FIRST(&supervisor->runs);
    while (latest && !(latest->row.current && latest->row.first_id == run->row.first_id))
        latest = TAILQ_NEXT(latest, link);
    return latest;
}

void registry_remove(Supervisor *supervisor, Run *run)
{
    if (run->restart_timer)
        event_free(run->restart_timer);
    run->restart_timer = NULL;
    lineage_leave(run);
    supervisor->state_counts[run->state]--;
    TAILQ_REMOVE(&supervisor->runs, run, link);
    map_remove(&supervisor->by_id, &run->by_id);
    map_remove(&supervisor->by_name, &run->by_name);
    run_release(run);
}

/* A command is never run again from its row, and `java` leaves no password on the disk. The row's
 * reason is then for free. */
static bool hide_secrets(Run *run, RunRow *row)
{
    json_t *spec = !run->redacted_spec || row->reason ? spec_parse(row->spec) : NULL;
    row->reason = spec && row->reason ? redact_message(spec, row->reason) : NULL;
    if (!run->redacted_spec && spec && redact_spec(spec))
        run->redacted_spec = json_dumps(spec, JSON_COMPACT);
    json_decref(spec);
    row->spec = run->redacted_spec;
    return row->spec != NULL;
}

void registry_save(Supervisor *supervisor, Run *run)
{
    Batch *batch = NULL;
    RunRow row = run->row;
    if (!row.current)
        row.code = row.fallback = row.known_ports = NULL;
    if ((!row.command || hide_secrets(run, &row)) && batch_add(&batch, TABLE_ISOLATES, &row)) {
        store_add(supervisor->store, batch);
    } else {
        batch_release(batch);
        log_line("out of memory: the state of isolate %s is not stored", run->id_text);
    }
    if (row.command)
        free(row.reason);
}

void registry_set_state(Supervisor *supervisor, Run *run, RunState state)
{
    if (is_registered(run)) {
        supervisor->state_counts[run->state]--;
        supervisor->state_counts[state]++;
    }
    run_set_state(run, state);
    registry_save(supervisor, run);
    supervisor->state_changed(supervisor->context, run);
}

void registry_retire(Supervisor *supervisor, Run *run)
{
    restart_cancel(run);
    map_remove(&supervisor->by_name, &run->by_name);
    run->row.current = false;
    run->row.supervised = false;
}

void registry_reinstate(Supervisor *supervisor, Run *run, bool is_supervised)
{
    if (run->row.name)
        map_add(&supervisor->by_name, &run->by_name, run->row.name);
    run->row.current = true;
    run->row.supervised = is_supervised;
    registry_save(supervisor, run);
}

void registry_settle(Supervisor *supervisor, Run *run)
{
    if (is_registered(run) && run->stage == STAGE_ENDED && !run->row.current)
        registry_remove(supervisor, run);
}
