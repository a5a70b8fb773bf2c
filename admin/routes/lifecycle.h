/* lifecycle.h: loading, declaring and restarting.
 *
 * The spec and its files are checked before anything changes. The name is looked up only after
 * that, in the step that takes it, so calls that overlap need no lock. A change that must be stored
 * is tentative, and can be taken back, until it is on disk. */
#ifndef ADMIN_ROUTES_LIFECYCLE_H
#define ADMIN_ROUTES_LIFECYCLE_H

#include "admin/routes/call.h"

CallStep route_load, route_declare, route_restart;

#endif
