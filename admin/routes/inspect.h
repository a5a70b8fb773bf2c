/* inspect.h: routes that pause a running isolate: collection, hibernation, threads, loaders and
 * the heap. */
#ifndef ADMIN_ROUTES_INSPECT_H
#define ADMIN_ROUTES_INSPECT_H

#include "admin/routes/call.h"

CallStep route_gc, route_hibernate, route_threads, route_heap, route_loaders;

#endif
