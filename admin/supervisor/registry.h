/* registry.h: keeps the supervisor's tables and the store in step. Private to admin/supervisor/. */
#ifndef ADMIN_SUPERVISOR_REGISTRY_H
#define ADMIN_SUPERVISOR_REGISTRY_H

#include "admin/supervisor/supervisor.h"

/* Takes the caller's reference. The run's id is the highest so far, and its name is free. */
void registry_add(Supervisor *supervisor, Run *run);

/* Drops the registry's reference without telling the store. */
void registry_remove(Supervisor *supervisor, Run *run);

/* Queues the run's row. */
void registry_save(Supervisor *supervisor, const Run *run);

/* Changes the state, saves and announces it. */
void registry_set_state(Supervisor *supervisor, Run *run, RunState state);

/* Makes the run no longer current, which frees its name. The caller saves it, and then calls
 * registry_settle. */
void registry_retire(Supervisor *supervisor, Run *run);

/* Undoes that before registry_settle, and saves the run. Its name is free. */
void registry_reinstate(Supervisor *supervisor, Run *run, bool is_supervised);

/* Removes the run if it has ended and is not current. */
void registry_settle(Supervisor *supervisor, Run *run);

/* supervisor.c: the stages of one run. One that is stopped before it is alive notices when its turn
 * comes. */
void run_launch(Run *run);
void run_stop(Run *run, int64_t grace_ns);
void run_finish(Run *run, RunState state, const char *reason);

/* recover.c: loads the runs that were current when the previous server ended. */
bool recover_runs(Supervisor *supervisor, AtollError *error);

/* restart.c: whether the policy wants a run that has just ended by itself to run again. */
bool restart_is_due(const Run *run);

/* restart.c: runs a current run's spec again after a pause, or at once after a recovery. */
void restart_schedule(Run *run);
void restart_now(Run *run);
void restart_cancel(Run *run);

#endif
