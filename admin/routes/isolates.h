/* isolates.h: finding and showing isolates. */
#ifndef ADMIN_ROUTES_ISOLATES_H
#define ADMIN_ROUTES_ISOLATES_H

#include "admin/routes/call.h"

CallStep route_show_isolate, route_wait;

/* Answers with the call's run. */
void reply_run(ApiCall *call, int status);

/* What that role may see of run, without the spec. A run that has a reason must still have its
 * spec, since the spec says which secrets to hide in the reason. NULL if out of memory. */
json_t *run_json(const Run *run, TokenRole role);

/* Appends run to the call's body, with its spec if it has one. False if out of memory. */
bool write_run(ApiCall *call, const Run *run);

/* The same in two steps, so that a worker can write a run whose condition the loop has taken: the
 * fields that are not in its row. write_record takes that reference, which may be NULL. */
json_t *run_condition(const Run *run);
bool write_record(ApiCall *call, const RunRow *row, json_t *condition, bool with_spec);

/* Looks for call->subject in memory and then in the store, and goes on with call->handler. */
CallStep find_run;

/* Refuses to act on the call's run, whose program goes on as latest. Returns false. */
bool reply_superseded(ApiCall *call, const Run *latest);

#endif
