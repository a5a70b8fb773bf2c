/* router.h: decides who is asking and for what, and starts the route. Event loop only.
 *
 * openapi.json describes the same routes as the table. */
#ifndef ADMIN_ROUTES_ROUTER_H
#define ADMIN_ROUTES_ROUTER_H

#include "admin/routes/call.h"

typedef struct {
    const char *method; /* GET stands for HEAD too. */
    /* {isolate} is looked up before the handler runs. {name} and {class} become call->name, and
     * {class} may hold slashes. */
    const char *path;
    TokenRole role; /* The lowest role that may call it. */
    CallStep *handler;
} Route;

extern const Route route_table[];
extern const size_t route_count;

/* For HttpOptions, with an Api as the context. */
int64_t api_body_limit(void *context, const Head *head);
void api_handle(void *api, Connection *connection, const HttpRequest *request);

#endif
