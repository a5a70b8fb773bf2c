/* trial.h: judges a run that has replaced a working version, and takes it back if it fails.
 *
 * A run passes once it has been ready for trial_time or, if it is not expected to be ready, once
 * its main has run that long. It fails if it ends before that, or is not ready in time. Under
 * start-first the version before, its incumbent, serves meanwhile: it hands over the ports if the
 * run passes, and is otherwise never disturbed. Event loop only. */
#ifndef ADMIN_SUPERVISOR_TRIAL_H
#define ADMIN_SUPERVISOR_TRIAL_H

#include "admin/supervisor/state.h"

/* For a registered run whose row has a fallback. run->trial is set until the verdict, of which its
 * watchers are told. Without memory for it, there is no trial. */
void trial_begin(Run *run);

/* Replaces a current run that has ended by its row's fallback. */
void trial_roll_back(Run *run);

#endif
