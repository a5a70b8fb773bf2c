/* classpath.h: an isolate's class path, with how many classes each entry gave it.
 *
 * Wildcards and links are resolved against the disk at the time of the request, which may have
 * changed since an old run. */
#ifndef ADMIN_ROUTES_CLASSPATH_H
#define ADMIN_ROUTES_CLASSPATH_H

#include "admin/routes/call.h"

CallStep route_classpath;

#endif
