/* takeoff.h: the workers' part of a launch: the run's folder, its code, and its isolate. */
#ifndef ADMIN_SUPERVISOR_TAKEOFF_H
#define ADMIN_SUPERVISOR_TAKEOFF_H

#include "admin/supervisor/state.h"

/* Whether the run's program can have another version, so that its code is worth keeping. One that
 * wants snapshots has copies in any case, so that all its runs read the same files. */
bool takeoff_keeps_code(const Run *run);

/* Calls done with run->launch, on the loop. Until then the workers write only the run's guest and
 * papers, which the loop leaves alone. Event loop only. */
void takeoff_begin(Run *run, void (*done)(WorkerTask *task));

#endif
