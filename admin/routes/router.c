#include "admin/routes/router.h"

#include "admin/dashboard/files.h"
#include "admin/routes/artifacts.h"
#include "admin/routes/classes.h"
#include "admin/routes/classpath.h"
#include "admin/routes/compare.h"
#include "admin/routes/discovery.h"
#include "admin/routes/events.h"
#include "admin/routes/fresh.h"
#include "admin/routes/inspect.h"
#include "admin/routes/isolate_list.h"
#include "admin/routes/isolates.h"
#include "admin/routes/lifecycle.h"
#include "admin/routes/logs.h"
#include "admin/routes/metrics.h"
#include "admin/routes/one_class.h"
#include "admin/routes/profiles.h"
#include "admin/routes/server.h"
#include "admin/routes/snapshots.h"
#include "admin/routes/startup.h"
#include "admin/routes/stats.h"
#include "admin/routes/stdin.h"
#include "admin/routes/sync.h"
#include "admin/routes/trace.h"
#include "admin/routes/unload.h"
#include "base/text.h"

#include <event2/http.h>
#include <stdlib.h>
#include <string.h>

#define ISOLATE "/v1/isolates/{isolate}"

const Route route_table[] = {
    {"GET", ISOLATE, ROLE_VIEWER, route_show_isolate},
    {"GET", "/v1/isolates", ROLE_VIEWER, route_list_isolates},
    {"POST", "/v1/isolates", ROLE_ADMIN, route_load},
    {"PUT", "/v1/isolates/{name}", ROLE_ADMIN, route_declare},
    {"DELETE", ISOLATE, ROLE_ADMIN, route_unload},
    {"POST", ISOLATE "/restart", ROLE_ADMIN, route_restart},
    {"POST", ISOLATE "/gc", ROLE_ADMIN, route_gc},
    {"POST", ISOLATE "/hibernate", ROLE_ADMIN, route_hibernate},
    {"POST", ISOLATE "/stdin", ROLE_ADMIN, route_stdin},
    {"GET", ISOLATE "/wait", ROLE_VIEWER, route_wait},
    {"GET", ISOLATE "/logs", ROLE_VIEWER, route_logs},
    {"GET", ISOLATE "/classes", ROLE_VIEWER, route_list_classes},
    {"GET", ISOLATE "/classes/{class}", ROLE_VIEWER, route_show_class},
    {"GET", ISOLATE "/classpath", ROLE_VIEWER, route_classpath},
    {"GET", ISOLATE "/loaders", ROLE_VIEWER, route_loaders},
    {"GET", ISOLATE "/threads", ROLE_VIEWER, route_threads},
    {"GET", ISOLATE "/heap", ROLE_VIEWER, route_heap},
    {"GET", ISOLATE "/trace", ROLE_VIEWER, route_trace},
    {"GET", ISOLATE "/startup", ROLE_VIEWER, route_startup},
    {"GET", ISOLATE "/profile", ROLE_VIEWER, route_profile},
    {"GET", "/v1/logs", ROLE_VIEWER, route_all_logs},
    {"GET", "/v1/stats/classes", ROLE_VIEWER, route_class_stats},
    {"GET", "/v1/stats/compare", ROLE_VIEWER, route_compare},
    {"GET", "/v1/artifacts", ROLE_VIEWER, route_list_artifacts},
    {"PUT", "/v1/artifacts/{name}", ROLE_ADMIN, route_put_artifact},
    {"DELETE", "/v1/artifacts/{name}", ROLE_ADMIN, route_delete_artifact},
    {"GET", "/v1/snapshots", ROLE_VIEWER, route_list_snapshots},
    {"DELETE", "/v1/snapshots/{id}", ROLE_ADMIN, route_delete_snapshot},
    {"GET", "/v1/server", ROLE_VIEWER, route_server},
    {"POST", "/v1/server/sync", ROLE_ADMIN, route_sync},
    {"GET", "/v1/events", ROLE_VIEWER, route_events},
    {"GET", "/v1/openapi.json", ROLE_VIEWER, route_openapi},
    {"GET", "/metrics", ROLE_METRICS, route_metrics},
    {"GET", "/v1/discovery/prometheus", ROLE_METRICS, route_prometheus_targets},
    {"GET", "/v1/discovery/traefik", ROLE_METRICS, route_traefik_targets},
    {"GET", "/healthz", ROLE_NONE, route_health},
};

const size_t route_count = sizeof route_table / sizeof *route_table;

/* The route of every dashboard file, with the path as call->name. */
static const Route dashboard_route = {"GET", "/", ROLE_NONE, route_dashboard};

typedef struct {
    const Route *route; /* NULL if no route has this path and method. */
    Slice subject;      /* Still encoded, and empty if the path has none. */
    Slice name;
    char allowed[64]; /* The methods that the path has; empty if there is no such path. */
    bool is_public;
} Match;

static bool match_path(const char *pattern, const char *path, Slice *subject, Slice *name)
{
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        size_t length = starts_with(pattern, "{class}") ? strlen(path) : strcspn(path, "/");
        if (length == 0)
            return false;
        *(starts_with(pattern, "{isolate}") ? subject : name) = (Slice){path, length};
        path += length;
        pattern += strcspn(pattern, "}") + 1;
    }
    return !*path || !strcmp(path, "/");
}

/* Notes a route that has the path. HEAD takes the route of GET. */
static void consider(Match *match, const Head *head, const Route *route, Slice subject, Slice name)
{
    bool gets = !strcmp(route->method, "GET");
    size_t used = strlen(match->allowed);
    snprintf(match->allowed + used, sizeof match->allowed - used, "%s, %s", route->method,
             gets ? "HEAD, " : "");
    match->is_public = route->role == ROLE_NONE;
    if (!strcmp(route->method, head->method) || (gets && !strcmp(head->method, "HEAD"))) {
        match->route = route;
        match->subject = subject;
        match->name = name;
    }
}

static Match find_route(const Head *head)
{
    Match match = {0};
    for (const Route *route = route_table; route < route_table + route_count; route++) {
        Slice subject = {0};
        Slice name = {0};
        if (match_path(route->path, head->path, &subject, &name))
            consider(&match, head, route, subject, name);
    }
    if (!*match.allowed && dashboard_file(head->path))
        consider(&match, head, &dashboard_route, (Slice){0},
                 (Slice){head->path, strlen(head->path)});
    size_t used = strlen(match.allowed);
    if (used > 0)
        snprintf(match.allowed + used, sizeof match.allowed - used, "OPTIONS");
    return match;
}

static bool decode_segment(ApiCall *call, Slice segment, char **result)
{
    if (segment.size == 0)
        return true;
    char *encoded = strndup(segment.data, segment.size);
    size_t size = 0;
    *result = encoded ? evhttp_uridecode(encoded, 0, &size) : NULL;
    free(encoded);
    json_t *text = *result && strlen(*result) == size ? json_string(*result) : NULL;
    json_decref(text);
    return text || reply_problem(call, 400, "the path is not percent-encoded UTF-8 text");
}

static bool check_access(ApiCall *call, const Match *match)
{
    if (call->role == ROLE_NONE && !match->is_public) {
        call_header(call, "WWW-Authenticate", "Bearer");
        return reply_problem(call, 401,
                             "send 'Authorization: Bearer TOKEN', with admin.token, viewer.token "
                             "or metrics.token from the server's data directory");
    }
    return !match->route || call->role >= match->route->role ||
           reply_problem(call, 403,
                         call->role == ROLE_VIEWER
                             ? "the viewer token cannot change anything"
                             : "the metrics token reads only /metrics and discovery");
}

static void answer_without_route(ApiCall *call, const Match *match, const Head *head)
{
    if (!*match->allowed) {
        reply_problem(call, 404, "there is no route %s", head->path);
        return;
    }
    call_header(call, "Allow", match->allowed);
    if (!strcmp(head->method, "OPTIONS"))
        reply_body(call, 204, NULL);
    else
        reply_problem(call, 405, "%s takes only %s", head->path, match->allowed);
}

static bool takes_artifact(const Match *match)
{
    return match->route && match->route->handler == route_put_artifact;
}

int64_t api_body_limit(void *context, const Head *head)
{
    const Api *api = context;
    const Tunables *tunables = api->supervisor->tunables;
    Match match = find_route(head);
    if (!match.route || tokens_role(&api->tokens, head->authorization) != ROLE_ADMIN)
        return 0;
    return takes_artifact(&match) ? tunables->max_artifact_bytes : tunables->max_body_bytes;
}

static void refuse_body(ApiCall *call, const Match *match, const Head *head)
{
    bool artifact = takes_artifact(match);
    if (!match->route)
        answer_without_route(call, match, head);
    else if (call->role != ROLE_ADMIN)
        reply_problem(call, 413, "only the admin token may send a body");
    else
        reply_problem(call, 413, "the body is larger than %s, which is %lld",
                      artifact ? "max_artifact_bytes" : "max_body_bytes",
                      (long long)(artifact ? call->tunables.max_artifact_bytes
                                           : call->tunables.max_body_bytes));
}

static bool read_query(ApiCall *call, const char *query)
{
    if (strstr(query, "%00"))
        return reply_problem(call, 400, "the query holds a NUL character");
    return evhttp_parse_query_str(query, &call->query) == 0 ||
           reply_problem(call, 400, "the query is not a list of NAME=VALUE pairs");
}

/* Only PUT can create a resource, so PUT routes check the precondition themselves. For the other
 * methods it is checked here, as for a resource that exists. */
static bool read_condition(ApiCall *call, const Route *route, const Head *head)
{
    if (!strcmp(route->method, "GET"))
        return true;
    call->condition = (Precondition){
        .not_if_present = (head->if_match && strcmp(head->if_match, "*") != 0) ||
                          (head->if_none_match && !strcmp(head->if_none_match, "*")),
        .not_if_absent = head->if_match != NULL,
    };
    return !strcmp(route->method, "PUT") || call_meets_condition(call, true);
}

static bool reads_every_run(CallStep *handler)
{
    return handler == route_list_isolates || handler == route_class_stats ||
           handler == route_compare || handler == route_server || handler == route_sync ||
           handler == route_metrics || handler == route_all_logs;
}

static void start_route(ApiCall *call, const Match *match, const Head *head)
{
    if (!decode_segment(call, match->subject, &call->subject) ||
        !decode_segment(call, match->name, &call->name) || !read_query(call, head->query) ||
        !read_condition(call, match->route, head))
        return;
    call->handler = match->route->handler;
    call->is_reading = !strcmp(match->route->method, "GET");
    if (call->subject)
        find_run(call);
    else if (reads_every_run(call->handler))
        fresh_all(call);
    else
        call->handler(call);
}

static void pass_on_refusal(ApiCall *call, const Refusal *refusal)
{
    if (refusal->status == 415)
        call_header(call, "Accept-Encoding", "identity");
    reply_problem(call, refusal->status, "%s", refusal->detail);
}

/* Access is checked first, so a client without the right to a route learns nothing about other
 * faults in its request. */
static void dispatch(ApiCall *call, const Head *head, const Refusal *refusal)
{
    Match match = find_route(head);
    call->role = tokens_role(&call->api->tokens, head->authorization);
    if (!check_access(call, &match))
        return;
    if (refusal->status == 413)
        refuse_body(call, &match, head);
    else if (refusal->status)
        pass_on_refusal(call, refusal);
    else if (!match.route)
        answer_without_route(call, &match, head);
    else
        start_route(call, &match, head);
}

void api_handle(void *api, Connection *connection, const HttpRequest *request)
{
    ApiCall *call = call_open(api, connection, request->body);
    if (!call) {
        connection_abort(connection);
        return;
    }
    if (!request->head.path)
        pass_on_refusal(call, &request->refusal);
    else if (!strcmp(request->head.path, "*"))
        reply_body(call, 204, NULL);
    else
        dispatch(call, &request->head, &request->refusal);
    call_release(call);
}
