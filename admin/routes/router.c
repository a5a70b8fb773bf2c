/* Decides who is asking and for what, and starts the route. */
#include "admin/routes/routes.h"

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
    {"GET", ISOLATE "/wait", ROLE_VIEWER, route_wait},
    {"GET", ISOLATE "/logs", ROLE_VIEWER, route_logs},
    {"GET", ISOLATE "/classes", ROLE_VIEWER, route_list_classes},
    {"GET", ISOLATE "/classes/{class}", ROLE_VIEWER, route_show_class},
    {"GET", ISOLATE "/classpath", ROLE_VIEWER, route_classpath},
    {"GET", ISOLATE "/loaders", ROLE_VIEWER, route_loaders},
    {"GET", ISOLATE "/threads", ROLE_VIEWER, route_threads},
    {"GET", ISOLATE "/heap", ROLE_VIEWER, route_heap},
    {"GET", ISOLATE "/trace", ROLE_VIEWER, route_trace},
    {"GET", "/v1/stats/classes", ROLE_VIEWER, route_class_stats},
    {"GET", "/v1/stats/compare", ROLE_VIEWER, route_compare},
    {"GET", "/v1/artifacts", ROLE_VIEWER, route_list_artifacts},
    {"PUT", "/v1/artifacts/{name}", ROLE_ADMIN, route_put_artifact},
    {"DELETE", "/v1/artifacts/{name}", ROLE_ADMIN, route_delete_artifact},
    {"GET", "/v1/server", ROLE_VIEWER, route_server},
    {"GET", "/v1/events", ROLE_VIEWER, route_events},
    {"GET", "/v1/openapi.json", ROLE_VIEWER, route_openapi},
    {"GET", "/metrics", ROLE_VIEWER, route_metrics},
    {"GET", "/healthz", ROLE_NONE, route_health},
    {"HEAD", "/healthz", ROLE_NONE, route_health},
};

const size_t route_count = sizeof route_table / sizeof *route_table;

typedef struct {
    const Route *route; /* NULL if no route has this path and method. */
    Bytes subject;      /* Still encoded, and empty if the path has none. */
    Bytes name;
    char allowed[64]; /* The methods that the path has. */
} Match;

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static bool match_path(const char *pattern, const char *path, Bytes *subject, Bytes *name)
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
        *(starts_with(pattern, "{isolate}") ? subject : name) = (Bytes){path, length};
        path += length;
        pattern += strcspn(pattern, "}") + 1;
    }
    return !*path || !strcmp(path, "/");
}

static Match find_route(const char *method, const char *path)
{
    Match match = {0};
    for (size_t i = 0; i < route_count; i++) {
        const Route *route = &route_table[i];
        Bytes subject = {0};
        Bytes name = {0};
        if (!match_path(route->path, path, &subject, &name))
            continue;
        if (!strcmp(route->method, method))
            return (Match){route, subject, name, ""};
        size_t used = strlen(match.allowed);
        snprintf(match.allowed + used, sizeof match.allowed - used, "%s%s", used ? ", " : "",
                 route->method);
    }
    return match;
}

static const char *method_name(enum evhttp_cmd_type method)
{
    switch (method) {
    case EVHTTP_REQ_GET:
        return "GET";
    case EVHTTP_REQ_HEAD:
        return "HEAD";
    case EVHTTP_REQ_POST:
        return "POST";
    case EVHTTP_REQ_PUT:
        return "PUT";
    case EVHTTP_REQ_DELETE:
        return "DELETE";
    default:
        return "";
    }
}

static bool decode_segment(Call *call, Bytes segment, char **result)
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

static bool check_access(Call *call, const Match *match, const char *path)
{
    if (call->role == ROLE_NONE && !(match->route && match->route->role == ROLE_NONE)) {
        call_header(call, "WWW-Authenticate", "Bearer");
        return reply_problem(call, 401,
                             "send 'Authorization: Bearer TOKEN', with admin.token or viewer.token "
                             "from the server's data directory");
    }
    if (!match->route && *match->allowed) {
        call_header(call, "Allow", match->allowed);
        return reply_problem(call, 405, "%s takes only %s", path, match->allowed);
    }
    if (!match->route)
        return reply_problem(call, 404, "there is no route %s", path);
    return call->role >= match->route->role ||
           reply_problem(call, 403, "the viewer token cannot change anything");
}

static bool check_body(Call *call, const Route *route, Refusal refusal)
{
    if (refusal != REFUSAL_BODY)
        return true;
    if (call->role != ROLE_ADMIN)
        return reply_problem(call, 413, "only the admin token may send a body");
    bool artifact = route->handler == route_put_artifact;
    return reply_problem(
        call, 413, "the body is larger than %s, which is %lld",
        artifact ? "max_artifact_bytes" : "max_body_bytes",
        (long long)(artifact ? call->tunables.max_artifact_bytes : call->tunables.max_body_bytes));
}

static void dispatch(Call *call, Refusal refusal)
{
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(call->request);
    const char *path = evhttp_uri_get_path(uri) ? evhttp_uri_get_path(uri) : "";
    const char *query = evhttp_uri_get_query(uri) ? evhttp_uri_get_query(uri) : "";
    const char *method = method_name(evhttp_request_get_command(call->request));
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(call->request);
    call->role = tokens_role(&call->api->tokens, evhttp_find_header(headers, "Authorization"));

    Match match = find_route(method, path);
    bool reads = !strcmp(method, "GET") || !strcmp(method, "HEAD");
    if (!match.route && reads && reply_dashboard_file(call, path))
        return;
    if (!check_access(call, &match, path) || !match.route ||
        !check_body(call, match.route, refusal) ||
        !decode_segment(call, match.subject, &call->subject) ||
        !decode_segment(call, match.name, &call->name))
        return;
    if (evhttp_parse_query_str(query, &call->query) != 0) {
        reply_problem(call, 400, "the query is not a list of NAME=VALUE pairs");
        return;
    }
    call->handler = match.route->handler;
    if (call->subject)
        find_isolate(call);
    else
        call->handler(call);
}

int64_t api_body_limit(void *context, const char *line, const char *authorization)
{
    const Api *api = context;
    const Tunables *tunables = api->supervisor->tunables;
    if (tokens_role(&api->tokens, authorization) != ROLE_ADMIN)
        return 0;
    return starts_with(line, "PUT /v1/artifacts/") ? tunables->max_artifact_bytes
                                                   : tunables->max_body_bytes;
}

void api_handle(void *api, Connection *connection, struct evhttp_request *request, Refusal refusal)
{
    Call *call = call_open(api, connection, request);
    if (!call) {
        evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
        return;
    }
    if (refusal == REFUSAL_HEAD_SIZE)
        reply_problem(
            call, 431,
            "the request line and headers are larger than max_header_bytes, which is %lld",
            (long long)call->tunables.max_header_bytes);
    else if (refusal == REFUSAL_HEAD_TIME)
        reply_problem(call, 408, "the headers took longer than idle_timeout to arrive");
    else
        dispatch(call, refusal);
    call_release(call);
}
