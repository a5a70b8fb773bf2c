/* registry.h: keeps the supervisor's tables and the store in step. Private to admin/supervisor/. */
#ifndef ADMIN_SUPERVISOR_REGISTRY_H
#define ADMIN_SUPERVISOR_REGISTRY_H

#include "admin/supervisor/supervisor.h"

/* Takes the caller's reference. The isolate's id is the highest so far, and its name is free. */
void registry_add(Supervisor *supervisor, Isolate *isolate);

/* Drops the registry's reference without telling the store. */
void registry_remove(Supervisor *supervisor, Isolate *isolate);

/* Queues the isolate's row. */
void registry_save(Supervisor *supervisor, const Isolate *isolate);

/* Changes the state, saves and announces it. */
void registry_set_state(Supervisor *supervisor, Isolate *isolate, IsolateState state);

/* Makes the isolate no longer current, which frees its name. The caller saves it, and then calls
 * registry_settle. */
void registry_retire(Supervisor *supervisor, Isolate *isolate);

/* Undoes that before registry_settle, and saves the isolate. Its name is free. */
void registry_reinstate(Supervisor *supervisor, Isolate *isolate, bool is_supervised);

/* Removes the isolate if it has ended and is not current. */
void registry_settle(Supervisor *supervisor, Isolate *isolate);

/* supervisor.c: the stages of one run. One that is stopped before it is alive notices when its turn
 * comes. */
void run_launch(Isolate *isolate);
void run_stop(Isolate *isolate, int64_t grace_ns);
void run_finish(Isolate *isolate, IsolateState state, const char *reason);

/* recover.c: loads the isolates that were current when the previous server ended. */
bool recover_isolates(Supervisor *supervisor, AtollError *error);

/* restart.c: whether the policy wants an isolate that has just ended by itself to run again. */
bool restart_is_due(const Isolate *isolate);

/* restart.c: runs a current isolate's spec again after a pause, or at once after a recovery. */
void restart_schedule(Isolate *isolate);
void restart_now(Isolate *isolate);
void restart_cancel(Isolate *isolate);

#endif
