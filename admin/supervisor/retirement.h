/* retirement.h: the ways in which the server ends a run that is alive. Event loop only. */
#ifndef ADMIN_SUPERVISOR_RETIREMENT_H
#define ADMIN_SUPERVISOR_RETIREMENT_H

#include "admin/supervisor/state.h"

/* Asks the run to stop. A run that is not alive yet acts on this when it is due to be launched. */
void retirement_stop(Run *run, int64_t grace_ns);

/* The same for a run that is being replaced. It first stops accepting connections, and has
 * drain_time to finish the requests that are in progress; or less, if its end is awaited. */
void retirement_drain(Run *run, int64_t grace_ns, bool is_awaited);

/* Call when the run has had news, and when it has ended. */
void retirement_update(Run *run);

/* Drains and stops a run that does not work, which then counts as failed for this reason. */
__attribute__((format(printf, 2, 3))) void retirement_condemn(Run *run, const char *format, ...);

#endif
