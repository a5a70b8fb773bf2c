/* thread_dumps.h: writes the threads of every running isolate to the server's log.
 *
 * A worker takes one isolate after another, and passes over one that will not pause. */
#ifndef ADMIN_SUPERVISOR_THREAD_DUMPS_H
#define ADMIN_SUPERVISOR_THREAD_DUMPS_H

#include "admin/supervisor/state.h"

/* Zeroed at first, and the event loop's. */
typedef struct {
    WorkerTask task;
    Run *run;        /* Pinned while the worker has it; NULL between rounds. */
    int64_t last_id; /* Runs that came after the request are left out. */
    bool is_wanted_again;
} ThreadDumps;

/* Starts a round, or has one follow that which is under way. */
void thread_dumps_request(ThreadDumps *dumps, Supervisor *supervisor);

#endif
