/* isolate_list.h: lists of isolates, at a cost that depends on the size of the page, not of the
 * history.
 *
 * The store has every isolate's state, but only the VM has the current figures of a live one. So a
 * worker reads the page, the loop pins the page's live runs, and a worker writes the answer. */
#ifndef ADMIN_ROUTES_ISOLATE_LIST_H
#define ADMIN_ROUTES_ISOLATE_LIST_H

#include "admin/routes/call.h"

CallStep route_list_isolates;

#endif
