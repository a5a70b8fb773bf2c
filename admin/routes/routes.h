/* routes.h: the table of routes, and the first step of each. openapi.json describes the same. */
#ifndef ADMIN_ROUTES_ROUTES_H
#define ADMIN_ROUTES_ROUTES_H

#include "admin/routes/query.h"

typedef struct {
    const char *method; /* GET stands for HEAD too. */
    /* {isolate} is looked up before the handler runs. {name} and {class} become call->name, and
     * {class} may hold slashes. */
    const char *path;
    TokenRole role; /* The least that may call it. */
    CallStep *handler;
} Route;

extern const Route route_table[];
extern const size_t route_count;

/* isolates.c, isolate_list.c */
CallStep route_list_isolates, route_show_isolate, route_wait;
void reply_run(ApiCall *call, int status);

/* What that role may see of row, but for the spec. A row with a reason must have its spec all the
 * same. NULL if out of memory. */
json_t *run_json(const RunRow *row, TokenRole role);

/* Appends row to the call's body, with its spec if it has one. False if out of memory. */
bool write_run(ApiCall *call, const RunRow *row);

/* Looks for call->subject in memory and then in the store, and goes on with call->handler. */
CallStep find_run;

/* lifecycle.c */
CallStep route_load, route_declare, route_restart;

/* classes.c */
CallStep route_list_classes, route_show_class;

/* Begins a read of the classes of the call's run and of its template. */
StoreReader *read_classes(ApiCall *call);

/* Collects the isolate's latest records, and runs work, which reads history, on that lane. */
void query_history(ApiCall *call, Lane lane, CallStep *work);

/* Each in the file of its name. */
CallStep route_logs, route_stdin, route_classpath, route_trace, route_events, route_metrics,
    route_sync, route_unload;

/* inspect.c */
CallStep route_gc, route_threads, route_loaders, route_heap;

/* stats.c, compare.c */
CallStep route_class_stats, route_compare;

/* SQL for a class's name without the suffix of a hidden class, which differs from run to run. */
#define STABLE_NAME "substr(name, 1, instr(name || '/', '/') - 1)"

/* Reads the parameter field, which names the duration to use, as query.h's readers do. */
bool query_time_field(ApiCall *call, const char **field);

/* artifacts.c */
CallStep route_list_artifacts, route_put_artifact, route_delete_artifact;

/* server.c */
CallStep route_server, route_health, route_openapi, route_dashboard;

#endif
