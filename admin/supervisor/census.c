#include "admin/supervisor/census.h"

#include <stdlib.h>
#include <string.h>

Census *census_take(Supervisor *supervisor)
{
    Census *census = malloc(sizeof *census + supervisor->by_id.count * sizeof(CensusEntry));
    if (!census)
        return NULL;
    census->totals = supervisor->totals;
    memcpy(census->state_counts, supervisor->state_counts, sizeof census->state_counts);
    census->count = 0;
    for (Isolate *isolate = TAILQ_FIRST(&supervisor->isolates); isolate;
         isolate = TAILQ_NEXT(isolate, link)) {
        AtollIsolate *vm = isolate->stage == STAGE_ALIVE ? isolate->vm : NULL;
        if (vm)
            isolate_pin(isolate);
        else
            isolate_retain(isolate);
        census->entries[census->count++] = (CensusEntry){isolate,
                                                         vm,
                                                         isolate->state,
                                                         isolate->row.current,
                                                         isolate->row.supervised,
                                                         isolate->row.startup_ns};
    }
    return census;
}

void census_free(Census *census)
{
    for (size_t i = 0; census && i < census->count; i++) {
        if (census->entries[i].vm)
            isolate_unpin(census->entries[i].isolate);
        else
            isolate_release(census->entries[i].isolate);
    }
    free(census);
}
