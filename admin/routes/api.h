/* api.h: the HTTP API, as the rest of the server sees it. Event loop only. */
#ifndef ADMIN_ROUTES_API_H
#define ADMIN_ROUTES_API_H

#include "admin/http/auth.h"
#include "admin/http/http.h"
#include "admin/supervisor/state.h"

typedef struct ApiCall ApiCall;

typedef struct {
    Supervisor *supervisor; /* Through it, the loop, workers, store and settings. */
    Tokens tokens;
    int64_t started_epoch_ns;
    LIST_HEAD(, ApiCall) subscribers; /* To /v1/events. */
    Footprint footprint;
    int64_t footprint_expiry_ns;
    uint64_t responses[6]; /* By the status's first digit. */
} Api;

/* For HttpOptions, with an Api as the context. */
int64_t api_body_limit(void *context, const Head *head);
void api_handle(void *api, Connection *connection, const HttpRequest *request);

/* For Supervisor.state_changed. */
void api_announce(void *context, const Run *run);

/* Ends every event stream. */
void api_close(Api *api);

#endif
