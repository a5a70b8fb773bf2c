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

/* Removes the isolate if it has ended and is not current. */
void registry_settle(Supervisor *supervisor, Isolate *isolate);

/* recover.c: loads the isolates that were current when the previous server ended. */
bool recover_isolates(Supervisor *supervisor, AtollError *error);

/* restart.c: whether the policy wants an isolate that has just ended by itself to run again. */
bool restart_is_due(const Isolate *isolate);

/* restart.c: runs a current isolate's spec again after a pause, or at once after a recovery. */
void restart_schedule(Isolate *isolate);
void restart_now(Isolate *isolate);
void restart_cancel(Isolate *isolate);

#endif
