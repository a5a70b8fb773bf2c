/* server.h: about the server itself: its versions and totals, its health, its API and its
 * dashboard. */
#ifndef ADMIN_ROUTES_SERVER_H
#define ADMIN_ROUTES_SERVER_H

#include "admin/routes/call.h"

CallStep route_server, route_health, route_openapi, route_dashboard;

#endif
