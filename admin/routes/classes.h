/* classes.h: class records: lists as JSON or CSV, and one record with the chain that led to it. */
#ifndef ADMIN_ROUTES_CLASSES_H
#define ADMIN_ROUTES_CLASSES_H

#include "admin/routes/call.h"

CallStep route_list_classes, route_show_class;

/* Begins a read of the classes of the call's run and of its template. */
StoreReader *read_classes(ApiCall *call);

/* Collects the isolate's latest records, and runs work, which reads history, on that lane. */
void query_history(ApiCall *call, Lane lane, CallStep *work);

/* SQL for a class's name without the suffix of a hidden class, which differs from run to run. */
#define STABLE_NAME "substr(name, 1, instr(name || '/', '/') - 1)"

#endif
