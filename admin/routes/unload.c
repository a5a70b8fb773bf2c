#include "admin/routes/unload.h"

#include "admin/routes/isolates.h"
#include "admin/routes/query.h"
#include "admin/supervisor/program.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/retirement.h"
#include "admin/support/mark.h"

typedef struct {
    int64_t grace_ns;
    bool must_be_stored;
    bool is_marked;
} Unload;

/* The steps, last first. */

static void clear_mark(ApiCall *call)
{
    mark_clear(call->supervisor->dir, MARK_UNLOADED, call->row.program_id);
}

static void check_saved(ApiCall *call)
{
    const Unload *unload = call->state;
    if (unload->is_marked && call->sync.ok)
        call_work(call, LANE_FOLDERS, clear_mark, route_show_isolate);
    else if (unload->is_marked || call->sync.ok)
        route_show_isolate(call);
    else
        reply_problem(call, 503, "isolate %s is unloaded, but that is not on disk yet: %s",
                      call->run->id_text, store_status(call->supervisor->store).problem);
}

static void save_end(ApiCall *call)
{
    const Unload *unload = call->state;
    if (unload->must_be_stored)
        call_sync(call, check_saved);
    else
        route_show_isolate(call);
}

static void stop_watching(ApiCall *call)
{
    LIST_REMOVE(&call->watcher, link);
}

static bool is_released(const Run *run)
{
    return run->stage == STAGE_ENDED && run->releases == 0;
}

static void on_run_changed(Watcher *watcher)
{
    ApiCall *call = CONTAINER_OF(watcher, ApiCall, watcher);
    if (is_released(call->run)) {
        save_end(call);
        call_unpark(call);
    }
}

/* The program may have been restarted while the call waited for the disk. */
static void unload_program(ApiCall *call)
{
    const Unload *unload = call->state;
    if (unload->must_be_stored && !call->run->row.current) {
        Run *latest = registry_find_program(call->supervisor, call->run->row.program_id);
        if (latest)
            call_set_run(call, latest);
    }
    program_unload(call->supervisor, call->run, unload->grace_ns);
    if (is_released(call->run)) {
        save_end(call);
        return;
    }
    call->watcher = (Watcher){.changed = on_run_changed};
    LIST_INSERT_HEAD(&call->run->watchers, &call->watcher, link);
    call_park(call, stop_watching);
}

static void unload_if_writable(ApiCall *call)
{
    if (call->sync.ok)
        unload_program(call);
    else
        reply_problem(call, 503, "nothing is unloaded, since that cannot be stored: %s",
                      store_status(call->supervisor->store).problem);
}

/* A disk that is out of inodes cannot take a mark, but may have room in the database. */
static void check_marked(ApiCall *call)
{
    const Unload *unload = call->state;
    if (unload->is_marked)
        unload_program(call);
    else
        call_sync(call, unload_if_writable);
}

static void set_mark(ApiCall *call)
{
    Unload *unload = call->state;
    unload->is_marked = mark_set(call->supervisor->dir, MARK_UNLOADED, call->row.program_id);
}

void route_unload(ApiCall *call)
{
    const RunRow *row = &call->run->row;
    Unload *unload = call_state(call, sizeof *unload, NULL);
    if (!unload)
        return;
    unload->grace_ns = call->tunables.stop_grace_ns;
    unload->must_be_stored = row->current && (row->name || row->supervised);
    if (!query_number(call, "grace", UNIT_DURATION, &unload->grace_ns))
        return;
    Run *latest = registry_find_latest(call->supervisor, call->run);
    if (latest && latest != call->run) {
        /* One that is being replaced can still be given less time. */
        if (call->run->unloading && call->run->stage != STAGE_ENDED)
            retirement_stop(call->run, unload->grace_ns);
        reply_superseded(call, latest);
    } else if (unload->must_be_stored) {
        call_work(call, LANE_FILES, set_mark, check_marked);
    } else {
        unload_program(call);
    }
}
