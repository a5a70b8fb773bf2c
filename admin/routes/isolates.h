/* isolates.h: finding and showing isolates. */
#ifndef ADMIN_ROUTES_ISOLATES_H
#define ADMIN_ROUTES_ISOLATES_H

#include "admin/routes/call.h"

CallStep route_show_isolate, route_wait;

/* Answers with the call's run. */
void reply_run(ApiCall *call, int status);

/* What that role may see of row, without the spec. A row that has a reason must still have its
 * spec, since the spec says which secrets to hide in the reason. NULL if out of memory. */
json_t *run_json(const RunRow *row, TokenRole role);

/* Appends row to the call's body, with its spec if it has one. False if out of memory. */
bool write_run(ApiCall *call, const RunRow *row);

/* Looks for call->subject in memory and then in the store, and goes on with call->handler. */
CallStep find_run;

#endif
