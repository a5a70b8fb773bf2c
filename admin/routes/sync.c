#include "admin/routes/sync.h"

#include "admin/supervisor/output.h"
#include "admin/supervisor/stages.h"

/* Each write takes at least this much from the front of each of the store's queues. */
enum { ROUND_BYTES = 1 << 20 };

static void finish_round(ApiCall *call)
{
    int64_t *rounds_left = call->state;
    StoreStatus store = store_status(call->supervisor->store);
    bool is_written = call->sync.ok && !*store.problem;
    if (is_written && store.pending_bytes > 0 && (*rounds_left)-- > 0)
        call_sync(call, finish_round);
    else
        reply_json(call, 200,
                   json_pack("{so sb}", "data_dir", json_text(call->supervisor->dir->root.text),
                             "written", is_written));
}

void route_sync(ApiCall *call)
{
    int64_t *rounds_left = call_state(call, sizeof *rounds_left, NULL);
    if (!rounds_left)
        return;
    stages_collect_all(call->supervisor);
    outflow_round(call->supervisor);
    *rounds_left = store_status(call->supervisor->store).pending_bytes / ROUND_BYTES;
    call_sync(call, finish_round);
}
