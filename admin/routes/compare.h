/* compare.h: two runs side by side: the classes or methods that b added or dropped, and those that
 * got slower or faster. admin/compare/ is the judge of that. */
#ifndef ADMIN_ROUTES_COMPARE_H
#define ADMIN_ROUTES_COMPARE_H

#include "admin/routes/call.h"

CallStep route_compare;

#endif
