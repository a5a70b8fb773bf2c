#include "server/client/readiness.h"

#include <stdlib.h>

/* The server answers sooner, when the timeout of the spec's own rule has passed. */
#define WAIT_READY "wait_ready=30d"

static bool check_ready(const Client *client, const json_t *isolate)
{
    const char *id = json_string_value(json_object_get(isolate, "id"));
    const char *state = json_string_value(json_object_get(isolate, "state"));
    const char *error = json_string_value(json_object_get(isolate, "last_error"));
    if (json_is_true(json_object_get(isolate, "ready")))
        return true;
    if (json_is_null(json_object_get(isolate, "ended_at")))
        return client_fail(client, "isolate %s runs, but is not ready within ready.timeout_seconds",
                           id);
    return client_fail(client, "isolate %s is not ready, since it has ended: %s", id,
                       error ? error : state);
}

int readiness_call(const Invocation *invocation, const char *method, Resource resource,
                   const json_t *body)
{
    const Client *client = &invocation->client;
    bool waits = option_value(invocation, "wait-ready") != NULL;
    const char *given = invocation->query ? invocation->query : "";
    char query[256];
    snprintf(query, sizeof query, "%s%s%s", waits ? WAIT_READY : "", waits && *given ? "&" : "",
             given);
    resource.query = *query ? query : NULL;
    json_t *isolate = client_call(client, method, resource, body);
    bool is_ready = !waits || !isolate || check_ready(client, isolate);
    int status = show_answer(invocation, isolate, print_isolate_id);
    return is_ready ? status : EXIT_FAILURE;
}
