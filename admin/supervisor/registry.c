#include "admin/supervisor/registry.h"

#include "admin/support/error.h"

Isolate *supervisor_find(Supervisor *supervisor, const char *id_or_name)
{
    bool by_id = looks_like_id(id_or_name);
    MapNode *node = map_find(by_id ? &supervisor->by_id : &supervisor->by_name, id_or_name);
    if (!node)
        return NULL;
    return by_id ? CONTAINER_OF(node, Isolate, by_id) : CONTAINER_OF(node, Isolate, by_name);
}

void registry_add(Supervisor *supervisor, Isolate *isolate)
{
    isolate->supervisor = supervisor;
    TAILQ_INSERT_TAIL(&supervisor->isolates, isolate, link);
    map_add(&supervisor->by_id, &isolate->by_id, isolate->id_text);
    if (isolate->row.name)
        map_add(&supervisor->by_name, &isolate->by_name, isolate->row.name);
    supervisor->state_counts[isolate->state]++;
}

static bool is_registered(const Isolate *isolate)
{
    return isolate->by_id.key != NULL;
}

void registry_remove(Supervisor *supervisor, Isolate *isolate)
{
    restart_cancel(isolate);
    supervisor->state_counts[isolate->state]--;
    TAILQ_REMOVE(&supervisor->isolates, isolate, link);
    map_remove(&supervisor->by_id, &isolate->by_id);
    map_remove(&supervisor->by_name, &isolate->by_name);
    isolate_release(isolate);
}

void registry_save(Supervisor *supervisor, const Isolate *isolate)
{
    Batch *batch = NULL;
    if (batch_add(&batch, TABLE_ISOLATES, &isolate->row)) {
        store_add(supervisor->store, batch);
        return;
    }
    batch_release(batch);
    log_line("out of memory: the state of isolate %s is not stored", isolate->id_text);
}

void registry_set_state(Supervisor *supervisor, Isolate *isolate, IsolateState state)
{
    if (is_registered(isolate)) {
        supervisor->state_counts[isolate->state]--;
        supervisor->state_counts[state]++;
    }
    isolate_set_state(isolate, state);
    registry_save(supervisor, isolate);
    supervisor->state_changed(supervisor->context, isolate);
}

void registry_retire(Supervisor *supervisor, Isolate *isolate)
{
    restart_cancel(isolate);
    map_remove(&supervisor->by_name, &isolate->by_name);
    isolate->row.current = false;
    isolate->row.supervised = false;
}

void registry_reinstate(Supervisor *supervisor, Isolate *isolate, bool is_supervised)
{
    if (isolate->row.name)
        map_add(&supervisor->by_name, &isolate->by_name, isolate->row.name);
    isolate->row.current = true;
    isolate->row.supervised = is_supervised;
    registry_save(supervisor, isolate);
}

void registry_settle(Supervisor *supervisor, Isolate *isolate)
{
    if (is_registered(isolate) && isolate->stage == STAGE_ENDED && !isolate->row.current)
        registry_remove(supervisor, isolate);
}
