/* trace.h: an isolate's class records in Chrome's trace event format, which Perfetto opens. */
#ifndef ADMIN_ROUTES_TRACE_H
#define ADMIN_ROUTES_TRACE_H

#include "admin/routes/call.h"

CallStep route_trace;

#endif
