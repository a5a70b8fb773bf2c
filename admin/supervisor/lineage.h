/* lineage.h: what the runs of one program share while the server runs. Event loop only. */
#ifndef ADMIN_SUPERVISOR_LINEAGE_H
#define ADMIN_SUPERVISOR_LINEAGE_H

#include "admin/supervisor/deployment_state.h"

struct Lineage {
    LIST_HEAD(, Run) members; /* Its registered runs, newest first. It goes with the last. */
    Berths berths;
    struct event *expiry; /* For ports.c; NULL until a berth is first vacant. */
};

/* The run joins the lineage of `relative`, or a new one if that is NULL or has none. False if out
 * of memory. */
bool lineage_join(Supervisor *supervisor, Run *run, const Run *relative);

/* Does nothing if the run has none. */
void lineage_leave(Run *run);

/* NULL if there is none. */
Run *lineage_current(const Lineage *lineage);

#define EACH_RELATIVE(other, run)                                                            \
    for (Run *other = (run)->lineage ? LIST_FIRST(&(run)->lineage->members) : NULL; (other); \
         (other) = LIST_NEXT(other, lineage_link))

#endif
