/* snapshots.h: the routes that list and drop snapshots. */
#ifndef ADMIN_ROUTES_SNAPSHOTS_H
#define ADMIN_ROUTES_SNAPSHOTS_H

#include "admin/routes/call.h"

CallStep route_list_snapshots, route_delete_snapshot;

#endif
