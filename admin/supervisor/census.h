/* census.h: the runs in memory at one moment, for a worker to ask the VM about.
 *
 * Take and free a census on the event loop. In between any thread may read it. */
#ifndef ADMIN_SUPERVISOR_CENSUS_H
#define ADMIN_SUPERVISOR_CENSUS_H

#include "admin/supervisor/state.h"

typedef struct {
    Run *run;
    Guest *guest; /* NULL unless it was alive. */
    RunState state;
    bool current;
    bool supervised;
    bool is_ready;
    bool is_in_crash_loop;
    int64_t startup_ns;
    int64_t ready_ns;
} CensusEntry;

typedef struct {
    Totals totals;
    int64_t state_counts[STATE_COUNT];
    size_t count;
    CensusEntry entries[]; /* In the order of their ids. */
} Census;

/* NULL if out of memory. */
Census *census_take(Supervisor *supervisor);
void census_free(Census *census);

#endif
