#include "admin/supervisor/census.h"

#include "admin/supervisor/crashes.h"

#include <stdlib.h>
#include <string.h>

Census *census_take(Supervisor *supervisor)
{
    Census *census = malloc(sizeof *census + supervisor->by_id.table.count * sizeof(CensusEntry));
    if (!census)
        return NULL;
    census->totals = supervisor->totals;
    memcpy(census->state_counts, supervisor->state_counts, sizeof census->state_counts);
    census->count = 0;
    for (Run *run = TAILQ_FIRST(&supervisor->runs); run; run = TAILQ_NEXT(run, link)) {
        Guest *guest = run->stage == STAGE_ALIVE ? run->guest : NULL;
        if (guest)
            run_pin(run);
        else
            run_retain(run);
        census->entries[census->count++] = (CensusEntry){
            .run = run,
            .guest = guest,
            .state = run->state,
            .current = run->row.current,
            .supervised = run->row.supervised,
            .is_in_crash_loop = crashes_are_a_loop(&run->row),
            .is_ready = run->is_ready,
            .startup_ns = run->row.startup_ns,
            .ready_ns = run->row.ready_ns,
        };
    }
    return census;
}

void census_free(Census *census)
{
    for (size_t i = 0; census && i < census->count; i++) {
        if (census->entries[i].guest)
            run_unpin(census->entries[i].run);
        else
            run_release(census->entries[i].run);
    }
    free(census);
}
