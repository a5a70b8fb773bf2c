/* logs.h: an isolate's output: what is kept and, when following, what comes after it. */
#ifndef ADMIN_ROUTES_LOGS_H
#define ADMIN_ROUTES_LOGS_H

#include "admin/routes/call.h"

CallStep route_logs;

#endif
