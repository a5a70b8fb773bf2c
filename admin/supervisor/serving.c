#include "admin/supervisor/serving.h"

#include "admin/supervisor/lineage.h"

static bool serves(const Run *run)
{
    return run->is_ready && !run->is_backstage && !run->unloading;
}

/* Whether the run is the one for which connections wait at ports that an earlier run had. */
static bool is_awaited(const Run *run)
{
    bool is_on_its_way = run->stage == STAGE_ENDED || run->trial || run->is_withheld ||
                         (run->row.ready_ns == ATOLL_NEVER && !run->has_timed_out);
    if (!run->row.current || run->unloading || !is_on_its_way || !run->lineage)
        return false;
    EACH_BERTH (berth, &run->lineage->berths) {
        if (berth->was_vacant || berth->tenant != run->row.id)
            return true;
    }
    return false;
}

json_t *serving_ports(const Run *run)
{
    EACH_RELATIVE (other, run) {
        /* Until the old version has withdrawn, the new one may still list its private ports. */
        if (serves(other) && !(other->trial && other->incumbent))
            return other == run ? json_incref(run->ports) : NULL;
    }
    return is_awaited(run) ? berths_json(&run->lineage->berths, false) : NULL;
}
