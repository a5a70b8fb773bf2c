/* unload.h: unloading. A crash must not bring an unloaded program back, so a mark (support/mark.h)
 * records the unload before the program is touched. That works even while the disk is full, when an
 * operator most needs to unload. */
#ifndef ADMIN_ROUTES_UNLOAD_H
#define ADMIN_ROUTES_UNLOAD_H

#include "admin/routes/call.h"

CallStep route_unload;

#endif
