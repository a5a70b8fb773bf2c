/* startup.h: what the time of a run's start went to. */
#ifndef ADMIN_ROUTES_STARTUP_H
#define ADMIN_ROUTES_STARTUP_H

#include "admin/routes/call.h"

CallStep route_startup;

#endif
