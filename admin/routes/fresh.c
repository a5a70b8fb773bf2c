#include "admin/routes/fresh.h"

static void sync_run(ApiCall *call)
{
    guest_sync(call->run->guest);
}

static void unpin_and_go_on(ApiCall *call)
{
    run_unpin(call->run);
    call->handler(call);
}

void fresh_run(ApiCall *call)
{
    if (call->run->stage != STAGE_ALIVE || !guest_cell(call->run->guest)) {
        call->handler(call);
        return;
    }
    run_pin(call->run);
    call_work(call, LANE_CELLS, sync_run, unpin_and_go_on);
}

static void sync_all(ApiCall *call)
{
    cells_sync(call->supervisor->cells);
}

void fresh_all(ApiCall *call)
{
    if (cells_count(call->supervisor->cells))
        call_work(call, LANE_CELLS, sync_all, call->handler);
    else
        call->handler(call);
}
