/* compare.h: two runs side by side: the classes that b added or dropped, and those that got slower
 * or faster. */
#ifndef ADMIN_ROUTES_COMPARE_H
#define ADMIN_ROUTES_COMPARE_H

#include "admin/routes/call.h"

CallStep route_compare;

#endif
