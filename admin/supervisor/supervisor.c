#include "admin/supervisor/supervisor.h"

#include "admin/supervisor/captures.h"
#include "admin/supervisor/deployments.h"
#include "admin/supervisor/output.h"
#include "admin/supervisor/readiness.h"
#include "admin/supervisor/recover.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/restart.h"
#include "admin/supervisor/retirement.h"
#include "admin/supervisor/stages.h"
#include "admin/support/error.h"

/* Each tick flushes the store, so this bounds what a crash can lose; see stages_collect_active. */
#define TICK_NS (250 * NS_PER_MS)

static void limit_cells(Supervisor *supervisor)
{
    CellLimits limits = {
        .memory_bytes = (uint64_t)supervisor->memory.budget,
        .paging_bytes = (uint64_t)supervisor->paging.budget,
        .class_cache_bytes = (uint64_t)supervisor->tunables->class_cache_bytes,
        .stop_grace_ns = supervisor->tunables->stop_grace_ns,
    };
    cells_limit(supervisor->cells, limits);
}

static void on_tick(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Supervisor *supervisor = argument;
    stages_collect_active(supervisor);
    outflow_round(supervisor);
    store_flush(supervisor->store);
    memory_tick(&supervisor->memory, supervisor->tunables);
    paging_tick(&supervisor->paging, supervisor->cells);
    cells_tick(supervisor->cells, supervisor->memory.latest);
}

bool supervisor_start(Supervisor *supervisor, AtollError *error)
{
    TAILQ_INIT(&supervisor->runs);
    capacity_init(&supervisor->capacity, supervisor->workers);
    paging_start(&supervisor->paging, supervisor->dir, supervisor->tunables);
    struct timeval period = timeval_from_ns(TICK_NS);
    supervisor->tick = event_new(supervisor->base, -1, EV_PERSIST, on_tick, supervisor);
    if (!outflow_start(supervisor) || !captures_open(supervisor) || !supervisor->tick ||
        event_add(supervisor->tick, &period) != 0)
        return error_set(error, "out of memory");
    if (!memory_start(&supervisor->memory, supervisor->workers, supervisor->tunables, error))
        return false;
    limit_cells(supervisor);
    return deployments_open(supervisor, error) && recover_runs(supervisor, error);
}

void supervisor_reconfigure(Supervisor *supervisor)
{
    atoll_resize_class_cache((uint64_t)supervisor->tunables->class_cache_bytes);
    paging_configure(&supervisor->paging, supervisor->tunables);
    catalog_configure(&supervisor->captures.catalog, supervisor->tunables);
    memory_tick(&supervisor->memory, supervisor->tunables);
    limit_cells(supervisor);
}

void supervisor_close(Supervisor *supervisor, int64_t grace_ns)
{
    supervisor->closing = true;
    for (Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        stages_confirm(supervisor, run);
        restart_cancel(run);
        if (run->stage != STAGE_ENDED)
            retirement_stop(run, grace_ns);
    }
    deployments_close(supervisor);
}

void supervisor_free(Supervisor *supervisor)
{
    deployments_free(supervisor);
    for (Run *run; (run = TAILQ_FIRST(&supervisor->runs));) {
        readiness_close(run);
        registry_remove(supervisor, run);
    }
    if (supervisor->tick)
        event_free(supervisor->tick);
    outflow_free(supervisor);
    captures_free(supervisor);
    map_free(&supervisor->by_id);
    map_free(&supervisor->by_name);
    timings_free_templates(supervisor->templates);
}
