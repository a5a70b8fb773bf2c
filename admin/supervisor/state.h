/* state.h: what the parts of the supervisor share: its runs, its counts and its queues.
 *
 * The modules that change this state include this header, and supervisor.h starts and ends them.
 * Event loop only, except where noted. */
#ifndef ADMIN_SUPERVISOR_STATE_H
#define ADMIN_SUPERVISOR_STATE_H

#include "admin/jdks/choice.h"
#include "admin/snapshots/catalog.h"
#include "admin/supervisor/capacity.h"
#include "admin/supervisor/memory.h"
#include "admin/supervisor/paging.h"
#include "admin/supervisor/run.h"
#include "admin/supervisor/timings.h"
#include "admin/support/data_dir.h"

/* The queue in which output waits for the store (output.h). */
typedef struct {
    /* Runs with unsaved or held-back output, next turn first. */
    TAILQ_HEAD(OutflowQueue, Run) waiting;
    struct event *early_round;
    LIST_HEAD(, OutputListener) listeners;
    int64_t latest_ns; /* The latest time that has been given out. */
} Outflow;

/* See captures.h. */
typedef struct {
    SnapshotCatalog catalog;
    LIST_HEAD(, Run) busy;     /* Those of which a snapshot is being taken or saved. */
    TAILQ_HEAD(, Run) delayed; /* Those whose launch waits for one of them. */
    struct event *patience;
} Captures;

struct Supervisor {
    /* Set by the owner before supervisor_start. */
    struct event_base *base;
    Workers *workers;
    Store *store;
    Cells *cells;
    const DataDir *dir;
    const AtollJdks *jdks; /* Any thread may read these two. */
    JdkMenu menu;
    const Tunables *tunables;
    void *context;
    void (*state_changed)(void *context, const Run *run);
    void (*hibernation_changed)(void *context, const Run *run);
    void (*became_ready)(void *context, const Run *run);

    TAILQ_HEAD(, Run) runs; /* Those alive or current, in the order of their ids. */
    /* The runs that had news lately. Each tick drains their class records. */
    LIST_HEAD(, Run) active;
    Map by_id;
    Map by_name;
    int64_t state_counts[STATE_COUNT]; /* Of the runs in memory. */
    Totals totals;
    Capacity capacity;
    MemoryWatch memory;
    PagingWatch paging;
    Outflow outflow;
    Captures captures;
    struct Deployments *deployments; /* deployment_state.h */
    StoredTemplate *templates;
    struct event *tick;
    bool closing;
    atomic_bool is_leaving; /* Set by the owner once it waits for the workers to finish. */
};

static inline int64_t supervisor_alive(const Supervisor *supervisor)
{
    return supervisor->state_counts[STATE_STARTING] + supervisor->state_counts[STATE_RUNNING];
}

/* Has the event loop look at a run, which is the argument. For AtollOptions.notify. Any thread may
 * call. */
void supervisor_notify(void *run_context);

#endif
