#include "server/client/readiness.h"

#include <stdlib.h>
#include <string.h>

/* The server answers sooner, when the timeout of the spec's own rule has passed. */
#define WAIT_READY "wait_ready=30d"

static const char *text_in(const json_t *isolate, const char *key)
{
    return json_string_value(json_object_get(isolate, key));
}

static bool check_ready(const Client *client, const json_t *isolate)
{
    const char *id = text_in(isolate, "id");
    const char *error = text_in(isolate, "last_error");
    const char *note = text_in(isolate, "ready_note");
    if (json_is_true(json_object_get(isolate, "ready")))
        return true;
    if (!text_in(isolate, "ended_at"))
        return client_fail(client, "isolate %s is not ready after ready.timeout_seconds%s%s", id,
                           note ? ": " : "", note ? note : "");
    return client_fail(client, "isolate %s is not ready, since it has ended: %s", id,
                       error ? error : text_in(isolate, "state"));
}

/* A PUT leaves the same spec and code untouched, even if they do not run. */
static void remark_if_ended(const Client *client, const json_t *isolate)
{
    if (text_in(isolate, "ended_at") && !json_is_true(json_object_get(isolate, "supervised")))
        client_fail(client, "isolate %s has ended; 'atoll restart' runs it again",
                    text_in(isolate, "id"));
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
    if (!waits && !strcmp(method, "PUT"))
        remark_if_ended(client, isolate);
    int status = show_answer(invocation, isolate, print_isolate_id);
    return is_ready ? status : EXIT_FAILURE;
}
