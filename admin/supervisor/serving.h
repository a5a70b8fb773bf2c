/* serving.h: where a program takes connections, for those who route to it. Event loop only. */
#ifndef ADMIN_SUPERVISOR_SERVING_H
#define ADMIN_SUPERVISOR_SERVING_H

#include "admin/supervisor/state.h"

/* The ports to advertise for this run, in the form of an isolate's `ports`; or NULL. At most one
 * run of a program has any: the one that is ready or, during a replacement, the one for which
 * connections will be answered. Release the result. */
json_t *serving_ports(const Run *run);

#endif
