/* checkups.h: goes on asking for the path of a run's `ready` rule, once the run has been ready.
 *
 * After the rule's number of failures in a row the run is unhealthy, until a check passes. If it
 * has a restart policy, it is stopped as a failure. Event loop only. */
#ifndef ADMIN_SUPERVISOR_CHECKUPS_H
#define ADMIN_SUPERVISOR_CHECKUPS_H

#include "admin/supervisor/state.h"

/* The rule has a path. *listener is kept up to date by the caller, and it and the rule last until
 * checkups_end. A change of run->is_unhealthy is news (supervisor_notify). */
void checkups_begin(Run *run, const json_t *rule, const AtollListener *listener);

/* May be called for any run. */
void checkups_end(Run *run);

#endif
