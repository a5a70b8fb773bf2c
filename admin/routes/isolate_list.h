/* isolate_list.h: lists of isolates, at a cost that follows the page and not the history.
 *
 * The store has every isolate's state, but only the VM has the figures of one that is alive. So a
 * worker reads the page, the loop pins those on it that are alive, and a worker writes it. */
#ifndef ADMIN_ROUTES_ISOLATE_LIST_H
#define ADMIN_ROUTES_ISOLATE_LIST_H

#include "admin/routes/call.h"

CallStep route_list_isolates;

#endif
