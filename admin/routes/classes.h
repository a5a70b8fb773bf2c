/* classes.h: lists of class records, as JSON or CSV. */
#ifndef ADMIN_ROUTES_CLASSES_H
#define ADMIN_ROUTES_CLASSES_H

#include "admin/routes/call.h"

CallStep route_list_classes;

/* Begins a read of the classes of the call's run and of its template. */
StoreReader *read_classes(ApiCall *call);

/* Collects the isolate's latest records, and runs work, which reads history, on that lane. */
void query_history(ApiCall *call, Lane lane, CallStep *work);

#endif
