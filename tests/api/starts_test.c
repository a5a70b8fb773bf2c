/* Health checks, waiting for readiness, and the order in which many programs start. */
#include "tests/api/support/shop.h"

#define HEALTH                                                                                 \
    "'ports': {'8080': 0}, 'ready': {'port': 8080, 'path': '/health', 'interval_seconds': 1, " \
    "'failures': 2}"

static bool is_ready(const char *name)
{
    return json_is_true(at(get("/v1/isolates/%s", name), "ready"));
}

SERVER_TEST(starts, wait_ready_answers_when_it_is_ready_has_ended_or_the_time_is_up)
{
    server_start();
    const char *steps = "'await:go', 'socket:0'";
    expect_like(expect_status(put_shop("slow?wait_ready=50ms", steps, ""), 201),
                "{'ready': false, 'ended_at': null}");
    write_file("go", "");
    expect_like(expect_status(put_shop("slow?wait_ready=150", steps, ""), 200), "{'ready': true}");
    expect_like(expect_status(call("POST", "/v1/isolates/slow/restart?wait_ready=150", NULL), 201),
                "{'ready': true, 'restarts': 1}");
    expect_like(
        expect_status(
            call("POST", "/v1/isolates?wait_ready=150", spec("Shop", "'args': ['exit:3']")), 201),
        "{'ready': false, 'exit_code': 3}");
    expect_like(
        expect_status(put_shop("mute?wait_ready=1d", "", "'ready': {'timeout_seconds': 1}"), 201),
        "{'ready': false, 'state': 'running', 'ready_note': 'it listens on no TCP port'}");
}

SERVER_TEST(starts, failing_health_leads_to_a_restart_by_policy)
{
    server_start();
    const json_t *kept = open_shop("kept", "'http:8080'", HEALTH ", 'restart': 'on-failure'");
    const json_t *left = open_shop("left", "'http:8080'", HEALTH);
    write_file("sick", "");
    expect_like(view(kept, "/wait"), "{'state': 'failed', 'exit_code': null, 'reason': 'it failed "
                                     "2 health checks in a row; the last got the status 503'}");
    eventually(!is_ready("left"));
    expect_like(view(left, ""), "{'ready_note': 'its last check got the status 503'}");
    cr_assert(unlink("sick") == 0);
    eventually(is_ready("kept") && is_ready("left"));
    expect_like(get("/v1/isolates/kept"), "{'restarts': 1}");
    expect_like(view(left, ""), "{'state': 'running', 'current': true, 'ready_note': null}");
}

/* Its drain lasts, and it has been up for longer than a run is given to bind its ports. */
SERVER_TEST(starts, an_unhealthy_run_keeps_its_port_for_the_next)
{
    server_start();
    const json_t *shop =
        open_shop("shop", "'version:1', 'http:8080'", HEALTH ", 'restart': 'always'");
    int port = (int)number_at(shop, "ports.0.host_port");
    eventually(strlen(logs_of(shop)) > 10 * strlen("checked\n"));
    send_get(dial(port), "/await/never");
    write_file("sick", "");
    Traffic traffic;
    traffic_start(&traffic, port);
    view(shop, "/wait");
    cr_assert(unlink("sick") == 0);
    eventually(is_ready("shop"));
    traffic_end(&traffic);
    expect_like(get("/v1/isolates/shop"), text("{'ports': [{'host_port': %d}]}", port));
}

SERVER_TEST(starts, a_path_that_never_answers_well_is_a_failure_too)
{
    server_start();
    write_file("sick", "");
    const json_t *shop =
        expect_status(put_shop("shop", "'socket:8080'",
                               "'restart': 'always', 'ports': {'8080': 0},"
                               " 'ready': {'port': 8080, 'path': '/health', 'timeout_seconds': 1}"),
                      201);
    expect_like(view(shop, "/wait"), "{'reason': 'it was not ready within ready.timeout_seconds: "
                                     "its last check got the status 503'}");
}

SERVER_TEST(starts, health_checks_do_not_keep_it_awake)
{
    server_start();
    const json_t *shop = open_shop("shop", "'http:8080'", HEALTH ", 'idle_seconds': 2");
    eventually(json_is_true(at(view(shop, ""), "hibernated")));
    size_t before = strlen(logs_of(shop));
    eventually(strlen(logs_of(shop)) >= before + 3 * strlen("checked\n"));
    expect_like(view(shop, ""), "{'hibernated': true, 'wakes': 0, 'ready': true}");
}

static bool is_launched(const char *name)
{
    return json_is_integer(at(get("/v1/isolates/%s", name), "pid"));
}

SERVER_TEST(starts, they_start_by_priority_and_a_connection_moves_one_to_the_front)
{
    static const char *const names[] = {"low", "wanted", "high", "middle"};
    static const int priorities[] = {-1, -2, 9, 0};
    server_start();
    int ports[4];
    for (size_t i = 0; i < 4; i++) {
        write_file(names[i], "");
        open_shop(names[i],
                  text("'version:%s', 'await:%s', 'socket:%d'", names[i], names[i],
                       ports[i] = free_port()),
                  text("'restart': 'always', 'priority': %d", priorities[i]));
        cr_assert(unlink(names[i]) == 0);
    }
    server_end(SIGTERM);
    server_start("--max-starting", "1");
    eventually(is_launched("high"));
    cr_assert(!is_launched("middle") && !is_launched("wanted"));

    write_file("wanted", "");
    expect_text(fetch(ports[1], "/"), "wanted");
    cr_assert(!is_launched("low"));
    write_file("high", "");
    eventually(is_launched("middle"));
    cr_assert(!is_launched("low"));

    expect_like(unload(get("/v1/isolates/low")), "{'state': 'unloaded', 'pid': null}");
    expect_text(fetch(ports[0], "/"), "refused");
}

SERVER_TEST(starts, programs_that_never_listen_do_not_hold_others_up)
{
    server_start("--max-starting", "1");
    for (int i = 0; i < 20; i++)
        expect_status(put_shop(text("worker-%d", i), "'out:up'", "'restart': 'always'"), 201);
    server_end(SIGTERM);
    server_start("--max-starting", "1");
    eventually(size_at(get("/v1/isolates?state=running"), "items") == 20);
}

SERVER_TEST(starts, a_version_runs_on_until_its_replacement_has_a_turn)
{
    server_start("--max-starting", "1", "--trial-time", "0");
    int port = free_port();
    const char *fields = "'restart': 'always'";
    open_shop("shop", text("'version:1', 'socket:%d'", port), fields);
    expect_status(put_shop("slow", "'await:go', 'socket:0'",
                           "'restart': 'always', 'ready': {'log': 'listening'}"),
                  201);
    eventually(is_launched("slow"));
    const char *next = text("'version:2', 'socket:%d'", port);
    expect_like(expect_status(put_shop("shop?wait_ready=10ms", next, fields), 200),
                "{'pid': null}");
    expect_text(fetch(port, "/"), "1");
    write_file("go", "");
    open_shop("shop", next, fields);
    expect_text(fetch(port, "/"), "2");
}

SERVER_TEST(starts, a_connection_during_the_pause_before_a_restart_counts_too)
{
    server_start("--max-starting", "1");
    int port = free_port();
    const json_t *shop =
        open_shop("shop", text("'version:1', 'socket:%d'", port), "'restart': 'always'");
    const char *awaited = "'restart': 'always', 'ready': {'log': 'never'}";
    expect_status(put_shop("slow", "'await:never'", awaited), 201);
    expect_status(
        put_shop("next?wait_ready=1ms", "'await:never'", text("%s, 'priority': 1", awaited)), 201);
    expect_text(fetch(port, "/exit"), "no answer");
    view(shop, "/wait");
    expect_text(fetch(port, "/"), "1");
    cr_assert(!is_launched("next"));
}

SERVER_TEST(starts, a_start_under_way_gives_way_to_one_that_is_wanted)
{
    server_start();
    int port = free_port();
    write_file("go", "");
    open_shop("other", "'spin:go', 'socket:0'", "'restart': 'always', 'priority': 1");
    open_shop("wanted", text("'version:1', 'spin:go', 'socket:%d'", port), "'restart': 'always'");
    server_end(SIGTERM);
    cr_assert(unlink("go") == 0);
    server_start("--max-starting", "1");
    eventually(strstr(get_text("/v1/isolates/other/logs"), "spinning"));
    int client = dial(port);
    send_get(client, "/");
    /* A busy machine only makes it use less. */
    bool is_slow = false;
    for (int tries = 0; !is_slow; tries++) {
        cr_assert(tries < 20, "it has not been slowed down");
        int64_t since_ns = now_ns();
        int64_t before_ns = number_at(get("/v1/isolates/other"), "cpu_ns");
        sleep_ns(500 * MS);
        is_slow =
            number_at(get("/v1/isolates/other"), "cpu_ns") - before_ns < (now_ns() - since_ns) / 5;
    }
    write_file("go", "");
    expect_part(read_answer(client), "\r\n\r\n1");
    eventually(is_ready("other"));
    expect_like(get("/v1/isolates/other"), "{'limits_met': []}");
}
