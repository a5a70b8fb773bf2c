/* totals.h: what the server has counted since it started. Plain data, kept by the event loop. */
#ifndef ADMIN_SUPERVISOR_TOTALS_H
#define ADMIN_SUPERVISOR_TOTALS_H

#include <stdint.h>

enum { HISTOGRAM_BOUNDS = 21 };

extern const int64_t histogram_bounds_ns[HISTOGRAM_BOUNDS];

typedef struct {
    uint64_t counts[HISTOGRAM_BOUNDS + 1]; /* Not cumulative. The last is above every bound. */
    int64_t sum_ns;
} Histogram;

void histogram_observe(Histogram *histogram, int64_t ns);

/* The phases that happen once for a class. Resolution goes on for as long as the class runs. */
typedef enum { PHASE_LOAD, PHASE_VERIFY, PHASE_PREPARE, PHASE_INIT, PHASE_COUNT } ClassPhase;

/* A run's state, as the API names it. */
typedef enum {
    STATE_STARTING,
    STATE_RUNNING,
    STATE_EXITED,
    STATE_FAILED,
    STATE_UNLOADED,
    STATE_COUNT
} RunState;

extern const char *const state_names[STATE_COUNT];

/* STATE_COUNT if name is no state's. */
RunState state_from_name(const char *name);

typedef struct {
    uint64_t created;
    uint64_t restarted; /* By a policy. */
    uint64_t rolled_back;
    uint64_t ended[STATE_COUNT];
    Histogram startup;
    Histogram ready;
    Histogram phases[PHASE_COUNT];
} Totals;

#endif
