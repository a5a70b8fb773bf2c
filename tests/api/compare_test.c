/* What is noise and what is not is tested in tests/unit/comparison_test.c. */
#include "tests/api/support/client.h"

SERVER_TEST(compare, a_run_that_is_starting_has_dropped_nothing)
{
    server_start();
    const char *gate = scratch_path("gate");
    const char *steps = text("'args': ['out:begun', 'await:%s', 'use:Hello']", gate);
    write_file(gate, "");
    run("Script", steps);
    cr_assert(remove(gate) == 0);
    const json_t *second = load("Script", steps);
    eventually(strstr(logs_of(second), "begun"));

    const char *const queries[] = {"", "&min_delta_ns=0", "&by=method&min_delta_ns=0"};
    for (size_t i = 0; i < sizeof queries / sizeof *queries; i++)
        expect_like(get("/v1/stats/compare?a=1&b=2%s", queries[i]),
                    "{'verdict': 'starting', 'a': {'outcome': 'finished'},"
                    " 'b': {'outcome': 'starting'}, 'counts': {'dropped': 0, 'faster': 0}}");
    expect_like(get("/v1/stats/compare?a=2&b=1"), "{'counts': {'added': 0, 'slower': 0}}");
    eventually(size_at(get("/v1/stats/compare?a=1&b=2&by=method&q=SCRIPT.AWAIT"), "slower") == 1);

    write_file(gate, "");
    view(second, "/wait");
    expect_like(get("/v1/stats/compare?a=1&b=2&q=hello"),
                "{'b': {'outcome': 'finished'}, 'added': [], 'dropped': []}");
}

SERVER_TEST(compare, runs_that_end_differently_get_no_verdict)
{
    server_start();
    run("Script", "'args': ['use:Hello']");
    run("Script", "'args': ['exit:3']");
    const json_t *comparison = get("/v1/stats/compare?a=1&b=2");
    expect_like(comparison, "{'verdict': 'unknown', 'b': {'outcome': 'stopped'}}");
    expect_part(text_at(comparison, "notes.0"), "Run 2 did not get as far as the other");
    expect_problem(call("GET", "/v1/stats/compare?a=1&b=2&by=jar", NULL), 400, "by:");
}
