/* Tokens, and the agreement of the routes with the OpenAPI document. */
#include "admin/routes/router.h"
#include "tests/api/support/contract.h"

#include <ctype.h>
#include <sys/stat.h>

/* Puts a word in the place of each parameter. */
static const char *fill(const char *pattern, const char *word)
{
    const char *open = strchr(pattern, '{');
    if (!open)
        return pattern;
    return text("%.*s%s%s", (int)(open - pattern), pattern, word,
                fill(open + strcspn(open, "}") + 1, word));
}

static Reply try_route(const Route *route, const char *token)
{
    return send_request((Request){route->method, fill(route->path, "some"), .token = token});
}

SERVER_TEST(auth, every_route_but_healthz_needs_a_token)
{
    server_start();
    const char *wrong[] = {NULL, "", text("%.63s", server.admin_token),
                           text("%s0", server.admin_token), repeat("a", 1000)};
    for (const Route *route = route_table; route < route_table + route_count; route++) {
        for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
            Reply reply = try_route(route, wrong[i]);
            if (!strcmp(route->path, "/healthz")) {
                expect_status(reply, 200);
                continue;
            }
            expect_problem(reply, 401, "Authorization: Bearer");
            expect_like(reply.headers, "{'WWW-Authenticate': 'Bearer'}");
        }
    }
    expect_status(send_request((Request){"GET", .path = "/v1/nothing"}), 401);
    Reply page = send_request((Request){"GET", .path = "/"});
    expect_status(page, 200);
    expect_part(text_at(page.headers, "Content-Security-Policy"), "default-src 'self'");
}

SERVER_TEST(auth, the_viewer_changes_nothing)
{
    server_start();
    const json_t *isolate = load_ready("Sleeper", "'name': 'some'");
    for (const Route *route = route_table; route < route_table + route_count; route++) {
        if (strcmp(route->method, "GET") != 0)
            expect_problem(try_route(route, server.viewer_token), 403, "viewer");
    }
    Request post = {"POST", "/v1/isolates", server.viewer_token, .body = spec("Hello", "")};
    expect_status(send_request(post), 403);
    expect_like(view(isolate, ""), "{'state': 'running'}");
    expect_like(get("/v1/isolates?state=all"), "{'total': 1}");
}

SERVER_TEST(auth, the_metrics_token_reads_only_metrics_and_discovery)
{
    server_start();
    server_end(SIGTERM);
    cr_assert(unlink("data/metrics.token") == 0); /* As in a data directory from before it. */
    server_start();
    const char *line = read_file("data/metrics.token", NULL);
    const char *token = keep_bytes(line, strcspn(line, "\n"));
    load_ready("Sleeper", "'name': 'some'");
    for (const Route *route = route_table; route < route_table + route_count; route++) {
        if (!strcmp(route->path, "/metrics") || !strcmp(route->path, "/healthz") ||
            strstr(route->path, "/v1/discovery/"))
            expect_status(try_route(route, token), 200);
        else
            expect_problem(try_route(route, token), 403, "only /metrics");
    }
    expect_status(send_request((Request){"GET", "/metrics", .token = server.viewer_token}), 200);

    server_end(SIGTERM);
    write_file("data/metrics.token", server.viewer_token);
    expect_part(server_refusal(), "viewer.token and metrics.token are the same");
}

SERVER_TEST(auth, tokens_are_private_and_last)
{
    umask(0);
    server_start();
    const char *files[] = {"admin.token", "viewer.token", "metrics.token", "atoll.db",
                           "atoll.db-wal"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        struct stat status;
        cr_assert(stat(text("data/%s", files[i]), &status) == 0);
        cr_assert((status.st_mode & ALLPERMS) == 0600, "%s: %o", files[i], status.st_mode);
    }
    const char *first = server.admin_token;
    server_end(SIGTERM);
    server_start();
    expect_text(server.admin_token, first);

    server_end(SIGTERM);
    write_file("data/admin.token", "short\n");
    expect_part(server_refusal(), "admin.token must hold one word");
}

SERVER_TEST(auth, the_document_lists_exactly_the_routes)
{
    server_start();
    cr_assert(json_equal(get("/v1/openapi.json"), contract_document()));
    json_t *routes = keep(json_pack("{sb sb}", "GET /", true, "HEAD /healthz", true));
    for (const Route *route = route_table; route < route_table + route_count; route++)
        json_object_set(routes, text("%s %s", route->method, fill(route->path, "*")), json_true());

    const char *path;
    const char *method;
    json_t *operations;
    json_t *operation;
    json_object_foreach(at(contract_document(), "paths"), path, operations)
    {
        json_object_foreach(operations, method, operation)
        {
            char *key = (char *)text("%s %s", method, fill(path, "*"));
            for (char *c = key; *c != ' '; c++)
                *c = (char)toupper(*c);
            cr_assert(json_object_del(routes, key) == 0, "%s is not a route", key);
        }
    }
    cr_assert(json_object_size(routes) == 0, "not in the document: %s", show(routes));
}

Test(auth, the_contract_notices_a_breach)
{
    const json_t *health = at(contract_document(), "components.schemas.Health");
    static const char *const breaches[] = {
        "{'status': 'ok', 'detail': null}",
        "{'status': 'fine', 'detail': null, 'dropped_records': 0}",
        "{'status': 'ok', 'detail': 1, 'dropped_records': 0}",
        "{'status': 'ok', 'detail': null, 'dropped_records': 0, 'extra': 0}",
    };
    for (size_t i = 0; i < sizeof breaches / sizeof *breaches; i++)
        cr_assert(contract_fault(health, parse(breaches[i]), "it"), "%s", breaches[i]);
}
