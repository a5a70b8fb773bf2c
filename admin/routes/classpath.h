/* classpath.h: an isolate's class path, with how many classes each entry gave it.
 *
 * Wildcards and links are followed as the disk is now, which for an old run may differ from how
 * it was. */
#ifndef ADMIN_ROUTES_CLASSPATH_H
#define ADMIN_ROUTES_CLASSPATH_H

#include "admin/routes/call.h"

CallStep route_classpath;

#endif
