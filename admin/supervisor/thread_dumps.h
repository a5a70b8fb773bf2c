/* thread_dumps.h: writes the threads of every running isolate to the server's log.
 *
 * A worker takes one isolate after another, and skips any that will not pause. */
#ifndef ADMIN_SUPERVISOR_THREAD_DUMPS_H
#define ADMIN_SUPERVISOR_THREAD_DUMPS_H

#include "admin/supervisor/state.h"

/* Starts zeroed. Event loop only. */
typedef struct {
    WorkerTask task;
    Run *run;        /* Pinned while the worker has it; NULL between rounds. */
    int64_t last_id; /* Runs that came after the request are left out. */
    bool is_wanted_again;
} ThreadDumps;

/* Starts a round of dumps or, if one is under way, has another follow it. */
void thread_dumps_request(ThreadDumps *dumps, Supervisor *supervisor);

#endif
