/* registry.h: knows the runs in memory by id and by name, and keeps the store in step.
 *
 * Event loop only. Only the supervisor's own modules may change it. */
#ifndef ADMIN_SUPERVISOR_REGISTRY_H
#define ADMIN_SUPERVISOR_REGISTRY_H

#include "admin/supervisor/state.h"

/* Finds a run in memory by id or current name. The result is borrowed. */
Run *registry_find(Supervisor *supervisor, const char *id_or_name);

/* A program's current run, or NULL. The result is borrowed. */
Run *registry_find_program(Supervisor *supervisor, int64_t program_id);

/* The current run among those with that run's first_id, or NULL. The result is borrowed. */
Run *registry_find_latest(Supervisor *supervisor, Run *run);

/* Takes the caller's reference. The run's id is the highest so far, and its name is free. */
void registry_add(Supervisor *supervisor, Run *run);

/* Drops the registry's reference without telling the store. */
void registry_remove(Supervisor *supervisor, Run *run);

/* Queues the run's row. */
void registry_save(Supervisor *supervisor, Run *run);

/* Changes the state, saves and announces it. */
void registry_set_state(Supervisor *supervisor, Run *run, RunState state);

/* Makes the run no longer current, which frees its name. The caller saves it, and then calls
 * registry_settle. */
void registry_retire(Supervisor *supervisor, Run *run);

/* Undoes registry_retire, before registry_settle, and saves the run. Its name must be free. */
void registry_reinstate(Supervisor *supervisor, Run *run, bool is_supervised);

/* Removes the run if it has ended and is not current. */
void registry_settle(Supervisor *supervisor, Run *run);

#endif
