/* events.h: server-sent events: one for each change of an isolate's state. */
#ifndef ADMIN_ROUTES_EVENTS_H
#define ADMIN_ROUTES_EVENTS_H

#include "admin/routes/call.h"

CallStep route_events;

/* For Supervisor.state_changed. */
void api_announce(void *context, const Run *run);

/* Ends every event stream. */
void api_close(Api *api);

#endif
