/* retention.h: removes whole runs, in the order in which they ended. A run that is alive, holds a
 * name or awaits a restart is never removed.
 *
 * Private to admin/store/. */
#ifndef ADMIN_STORE_RETENTION_H
#define ADMIN_STORE_RETENTION_H

#include "admin/store/state.h"

/* Removes a few runs that are too old, or the oldest if the history is too large. Sets *more if it
 * should be called again soon. False on a database error. For the writer. */
bool retention_step(Store *store, const Tunables *tunables, bool *more);

#endif
