/* recover.h: picks up where the previous server on this data directory ended, cleanly or not.
 *
 * Its changes go through the store's queue, so recovery works even if the disk is full. */
#ifndef ADMIN_SUPERVISOR_RECOVER_H
#define ADMIN_SUPERVISOR_RECOVER_H

#include "admin/supervisor/state.h"

/* Registers the runs that were current, and restarts those that are supervised. Waits for the disk,
 * so call it before the loop runs. */
bool recover_runs(Supervisor *supervisor, AtollError *error);

#endif
