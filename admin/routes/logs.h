/* logs.h: the output of one isolate, and of all. */
#ifndef ADMIN_ROUTES_LOGS_H
#define ADMIN_ROUTES_LOGS_H

#include "admin/routes/call.h"

CallStep route_logs;
CallStep route_all_logs;

#endif
