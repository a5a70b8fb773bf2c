/* deployments.h: starts and ends the parts that hold ports, stage starts and try new versions.
 * Event loop only. */
#ifndef ADMIN_SUPERVISOR_DEPLOYMENTS_H
#define ADMIN_SUPERVISOR_DEPLOYMENTS_H

#include "admin/supervisor/state.h"

/* Call before the first run is made. */
bool deployments_open(Supervisor *supervisor, AtollError *error);

/* For a server that has begun to shut down. */
void deployments_close(Supervisor *supervisor);

/* Call while the runs are still registered. */
void deployments_free(Supervisor *supervisor);

#endif
