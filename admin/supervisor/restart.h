/* restart.h: whether and when a run is to be restarted.
 *
 * The pause doubles with each run that ends early, as Docker's does. When it is over, the run's
 * restart_timer fires (program.h). Event loop only. */
#ifndef ADMIN_SUPERVISOR_RESTART_H
#define ADMIN_SUPERVISOR_RESTART_H

#include "admin/supervisor/run.h"

#define STABLE_RUN_NS (10 * NS_PER_SECOND)

/* Whether the policy wants a run that has just ended by itself to be restarted. */
bool restart_is_due(const Run *run);

/* Begins the pause before restarting a current run that has ended. The pause is reset to its
 * shortest if the run lasted STABLE_RUN_NS. */
void restart_schedule(Run *run);

/* Begins a longer pause, after a restart that was refused. */
void restart_back_off(Run *run);

void restart_cancel(Run *run);

#endif
