/* What the server accepts and shows about hibernation, with no isolate asleep. */
#include "tests/api/support/client.h"

SERVER_TEST(hibernation, idle_seconds_is_a_whole_number_from_zero)
{
    server_start();
    expect_like(run("Hello", ""), "{'spec': {'idle_seconds': 30}}");
    expect_like(run("Hello", "'idle_seconds': null"), "{'spec': {'idle_seconds': 30}}");
    expect_like(run("Hello", "'idle_seconds': 0"), "{'spec': {'idle_seconds': 0}}");
    expect_like(run("Hello", "'idle_seconds': 6e1"), "{'spec': {'idle_seconds': 60}}");
    static const char *const wrong[] = {"-1", "0.5", "'30'", "false", "2147483648"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        const char *body = spec("Hello", text("'idle_seconds': %s", wrong[i]));
        expect_problem(call("POST", "/v1/isolates", body), 422,
                       "idle_seconds: must be a whole number from 0 to 2147483647");
    }
}

SERVER_TEST(hibernation, a_spec_stored_without_idle_seconds_has_the_default)
{
    const char *fields = "'env': {'idle_seconds': '5'}";
    server_start();
    expect_status(call("PUT", "/v1/isolates/job?wait=150", spec("Hello", fields)), 201);
    server_end(SIGTERM);
    database_value("UPDATE isolates SET spec = json_remove(spec, '$.idle_seconds')");

    server_start();
    const char *unchanged = "{'id': '1', 'spec': {'idle_seconds': 30}}";
    expect_like(expect_status(call("PUT", "/v1/isolates/job", spec("Hello", fields)), 200),
                unchanged);
    expect_like(at(get("/v1/isolates"), "items.0"), unchanged);
    expect_like(expect_status(call("POST", "/v1/isolates/job/restart", NULL), 201),
                "{'spec': {'idle_seconds': 30}}");
}

SERVER_TEST(hibernation, only_the_admin_hibernates_and_only_what_runs)
{
    server_start();
    const json_t *ended = run("Hello", "");
    expect_like(ended, "{'hibernated': false, 'resident_bytes': 0, 'hibernations': 0, 'wakes': 0}");
    const char *path = path_of(ended, "/hibernate");
    expect_problem(call("POST", path, NULL), 409, "is not running");
    expect_status(send_request((Request){"POST", path, .token = server.viewer_token}), 403);
    expect_status(call("GET", path, NULL), 405);
    expect_status(call("POST", "/v1/isolates/absent/hibernate", NULL), 404);
}

SERVER_TEST(hibernation, a_budget_of_zero_keeps_isolates_in_memory)
{
    server_start("--hibernation-bytes", "0");
    const json_t *isolate = load_ready("Script", "'args': ['out:up', 'sleep']");
    expect_problem(call("POST", path_of(isolate, "/hibernate"), NULL), 507, "stays in memory: ");
    expect_like(view(isolate, ""), "{'state': 'running', 'hibernated': false, 'hibernations': 0}");
}
