/* fresh.h: asks cells for their latest news before a route answers, so that a client sees whatever
 * an isolate had done when the request was sent, in a cell as in the server's process. */
#ifndef ADMIN_ROUTES_FRESH_H
#define ADMIN_ROUTES_FRESH_H

#include "admin/routes/call.h"

/* Each runs call->handler, once the call's run, or every run, is up to date. */
void fresh_run(ApiCall *call);
void fresh_all(ApiCall *call);

#endif
