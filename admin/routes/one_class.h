/* one_class.h: one class record, with the calls that led to it. */
#ifndef ADMIN_ROUTES_ONE_CLASS_H
#define ADMIN_ROUTES_ONE_CLASS_H

#include "admin/routes/call.h"

CallStep route_show_class;

#endif
