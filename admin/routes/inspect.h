/* inspect.h: routes that pause a running isolate: collection, hibernation, threads, loaders and
 * the heap. */
#ifndef ADMIN_ROUTES_INSPECT_H
#define ADMIN_ROUTES_INSPECT_H

#include "admin/routes/call.h"

/* How long to wait for an isolate to pause. A thread that waits for a page from a dead disk never
 * pauses, and must not tie up one of the few workers. */
enum { PATIENCE_SECONDS = 5 };
#define PATIENCE_NS (PATIENCE_SECONDS * NS_PER_SECOND)

CallStep route_gc, route_hibernate, route_threads, route_heap, route_loaders;

#endif
