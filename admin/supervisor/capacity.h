/* capacity.h: whether the process has room for one more isolate (for memory, see memory.h). Event
 * loop only.
 *
 * A load is refused somewhat before a limit of the kernel, because reaching the limit would also
 * fail the isolates that are running. */
#ifndef ADMIN_SUPERVISOR_CAPACITY_H
#define ADMIN_SUPERVISOR_CAPACITY_H

#include "admin/support/machine.h"
#include "admin/support/task.h"
#include "config/settings.h"
#include "vm/atoll.h"

/* Counting mappings is slow, so a worker does it now and then. In between they are estimated from
 * how many threads and isolates there are. */
typedef struct {
    int64_t mappings;
    int64_t threads;
    int64_t isolates;
    int64_t taken_ns;
} Survey;

typedef struct {
    AtollBounds limits;
    Workers *workers;
    Survey survey;
    Survey next; /* Filled in by the worker. */
    WorkerTask task;
    bool surveying;
} Capacity;

/* Reads the limits and takes the first survey. Waits. */
void capacity_init(Capacity *capacity, Workers *workers);

/* isolates is how many are alive. The error names the limit. */
bool capacity_check(Capacity *capacity, const Tunables *tunables, int64_t isolates,
                    AtollError *error);

#endif
