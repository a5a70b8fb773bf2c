/* Isolates that hibernate and wake, as the API shows them. */
#include "tests/api/support/dozer.h"

/* Holds 32 MiB, and ends once its input does. */
static json_t *load_holder(const char *fields)
{
    const char *body =
        spec("Script", text("'args': ['keep:32', 'out:up', 'read', 'out:done'], %s", fields));
    json_t *isolate = expect_status(call("POST", "/v1/isolates?input=true", body), 201);
    eventually(strstr(logs_of(isolate), "up\n"));
    return isolate;
}

SERVER_TEST(sleeping, a_request_hibernates_it_and_its_end_leaves_nothing)
{
    server_start();
    const json_t *isolate = load_holder("'name': 'shop', 'idle_seconds': 0");
    int events = raw_open(raw_head("GET", "/v1/events", ""));
    raw_read(events, ": listening\n\n");

    const char *asleep = "{'state': 'running', 'hibernated': true, 'hibernations': 1, 'wakes': 0}";
    const json_t *answer = expect_status(hibernate(isolate), 200);
    expect_like(answer, asleep);
    cr_assert(number_at(answer, "resident_bytes") < 8 * MIB, "%s", show(answer));
    expect_like(at(get("/v1/isolates"), "items.0"), asleep);
    raw_read(events, "event: hibernation\ndata: ");
    expect_like(parse(raw_read(events, "\n\n")), asleep);
    close(events);
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 1, 'hibernations': 1}}");
    cr_assert(server_figure("hibernation.disk_bytes") > 0);
    expect_part(get_text("/metrics"), "\natoll_isolate_hibernated{isolate=\"shop\"} 1\n");
    expect_part(get_text("/metrics"), "\natoll_isolates_hibernated 1\n");

    expect_status(call("POST", path_of(isolate, "/stdin?end=true"), NULL), 200);
    expect_like(view(isolate, "/wait"),
                "{'exit_code': 0, 'hibernated': false, 'resident_bytes': 0, 'hibernations': 1}");
    expect_text(logs_of(isolate), "up\ndone\n");
    eventually(server_figure("hibernation.disk_bytes") == 0);
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 0}}");
}

SERVER_TEST(sleeping, work_wakes_it_and_the_wake_is_counted)
{
    server_start();
    const char *body =
        spec("Script", "'idle_seconds': 0, 'args': ['out:up', 'read', 'keep:64', 'spin']");
    const json_t *isolate = expect_status(call("POST", "/v1/isolates?input=true", body), 201);
    eventually(strstr(logs_of(isolate), "up\n"));
    expect_text(atoll_output((const char *[]){"hibernate", text_at(isolate, "id"), NULL}), "1\n");
    expect_part(atoll_output((const char *[]){"ps", NULL}), " yes ");

    expect_status(call("POST", path_of(isolate, "/stdin?end=true"), NULL), 200);
    eventually(!is_hibernated(isolate));
    expect_like(view(isolate, ""), "{'wakes': 1}");
    eventually(number_at(view(isolate, ""), "resident_bytes") > 32 * MIB);
    eventually(strstr(get_text("/metrics"), "\natoll_wake_seconds_count 1\n"));
    expect_part(get_text("/metrics"), "\natoll_wakes_total 1\n");
}

SERVER_TEST(sleeping, an_idle_isolate_hibernates_and_watching_does_not_wake_it)
{
    server_start();
    const json_t *never = load_holder("'idle_seconds': 0");
    const json_t *idle = load_holder("'idle_seconds': 1");
    eventually(is_hibernated(idle));
    for (int i = 0; i < 20; i++) {
        get_text("/metrics");
        get("/v1/server");
        get("/v1/isolates");
        view(idle, "/classes");
        view(idle, "/classpath");
        logs_of(idle);
        sleep_ns(50 * MS);
    }
    expect_like(view(idle, ""), "{'hibernated': true, 'hibernations': 1, 'wakes': 0}");
    expect_like(view(never, ""), "{'hibernated': false, 'hibernations': 0}");
}

SERVER_TEST(sleeping, a_small_budget_is_named_once_in_the_log_and_can_be_raised)
{
    write_file("atoll.conf", "hibernation_bytes = 4k\n");
    server_start("--config", "atoll.conf");
    const json_t *isolate = load_holder("'idle_seconds': 0");
    expect_problem(hibernate(isolate), 507, "stays in memory: ");
    const char *cause = text_at(get("/v1/server"), "hibernation.last_failure");
    eventually(strstr(server_log(), text("in the last minute: %s", cause)));
    expect_status(hibernate(isolate), 507);
    expect_part(get_text("/metrics"), "\natoll_hibernation_failures_total 2\n");
    expect_like(view(isolate, ""), "{'state': 'running', 'hibernated': false}");

    write_file("atoll.conf", "");
    kill(server.pid, SIGHUP);
    eventually(server_figure("hibernation.max_bytes") > 4096);
    expect_like(expect_status(hibernate(isolate), 200), "{'hibernated': true}");
    cr_assert(!strstr(strstr(server_log(), "could not hibernate") + 1, "could not hibernate"));
}

SERVER_TEST(sleeping, after_a_crash_no_isolate_is_shown_as_hibernated)
{
    server_start();
    const json_t *isolate = load_holder("'name': 'shop'");
    expect_status(hibernate(isolate), 200);
    server_end(SIGKILL);
    server_start();
    expect_like(view(isolate, ""), "{'state': 'failed', 'hibernated': false, 'resident_bytes': 0}");
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 0, 'disk_bytes': 0}}");
}
