/* events.h: server-sent events: one for each change of an isolate's state. */
#ifndef ADMIN_ROUTES_EVENTS_H
#define ADMIN_ROUTES_EVENTS_H

#include "admin/routes/call.h"

CallStep route_events;

/* Sends every subscriber an event of that name, with the run's record. */
void api_announce(const Api *api, const char *event, const Run *run);

/* Ends every event stream. */
void api_close(Api *api);

#endif
