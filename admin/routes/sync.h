/* sync.h: writes the history that waits in memory, so that a copy of the database holds it. */
#ifndef ADMIN_ROUTES_SYNC_H
#define ADMIN_ROUTES_SYNC_H

#include "admin/routes/call.h"

CallStep route_sync;

#endif
