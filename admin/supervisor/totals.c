#include "admin/supervisor/totals.h"

#include <string.h>

const int64_t histogram_bounds_ns[HISTOGRAM_BOUNDS] = {
    1000,      10000,      50000,      100000,     250000,      500000,      1000000,
    2500000,   5000000,    10000000,   25000000,   50000000,    100000000,   250000000,
    500000000, 1000000000, 2500000000, 5000000000, 10000000000, 30000000000, 120000000000,
};

const char *const state_names[STATE_COUNT] = {"starting", "running", "exited", "failed",
                                              "unloaded"};

void histogram_observe(Histogram *histogram, int64_t ns)
{
    int bucket = 0;
    while (bucket < HISTOGRAM_BOUNDS && ns > histogram_bounds_ns[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->sum_ns += ns;
}

RunState state_from_name(const char *name)
{
    RunState state = 0;
    while (state < STATE_COUNT && strcmp(name, state_names[state]) != 0)
        state++;
    return state;
}
