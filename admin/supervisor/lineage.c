#include "admin/supervisor/lineage.h"

#include <stdlib.h>

bool lineage_join(Supervisor *supervisor, Run *run, const Run *relative)
{
    Lineage *lineage = relative ? relative->lineage : NULL;
    if (!lineage && !(lineage = calloc(1, sizeof *lineage)))
        return false;
    lineage->berths.harbour = &supervisor->deployments->harbour;
    LIST_INSERT_HEAD(&lineage->members, run, lineage_link);
    run->lineage = lineage;
    return true;
}

void lineage_leave(Run *run)
{
    Lineage *lineage = run->lineage;
    if (!lineage)
        return;
    LIST_REMOVE(run, lineage_link);
    run->lineage = NULL;
    if (!LIST_EMPTY(&lineage->members))
        return;
    EACH_BERTH (berth, &lineage->berths)
        berth_close(berth);
    if (lineage->expiry)
        event_free(lineage->expiry);
    free(lineage);
}

Run *lineage_current(const Lineage *lineage)
{
    Run *run = LIST_FIRST(&lineage->members);
    while (run && !run->row.current)
        run = LIST_NEXT(run, lineage_link);
    return run;
}
