/* Replacing a version: its trial, the handover of its ports, and the way back. */
#include "tests/api/support/shop.h"

#define FIRST "'update': 'start-first', 'restart': 'always'"
#define QUICK "--trial-time", "100ms"

static const char *steps(int version, const char *way, int port)
{
    return text("'version:%d', '%s:%d'", version, way, port);
}

static size_t count_alive(void)
{
    return size_at(get("/v1/isolates?state=starting,running"), "items");
}

static const char *current_id(void)
{
    return text_at(get("/v1/isolates/shop"), "id");
}

static void replace_under_traffic(const char *fields)
{
    static const char *const ways[] = {"socket", "selector", "timed", "http", "async", "socket"};
    server_start(QUICK);
    int port = free_port();
    Traffic traffic;
    for (int i = 0; i < (int)(sizeof ways / sizeof *ways); i++) {
        const json_t *shop = open_shop("shop", steps(i, ways[i], port), fields);
        expect_like(shop, text("{'ports': [{'port': %d, 'host_port': %d}]}", port, port));
        expect_text(fetch(port, "/"), text("%d", i));
        if (i == 0)
            traffic_start(&traffic, port);
        eventually(traffic.answers[i] > 10 && count_alive() == 1);
        if (i % 2)
            expect_problem(put_shop("shop", "'exit:7'", fields), 422, "giving up (exit code 7)");
    }
    traffic_end(&traffic);
}

SERVER_TEST(replacement, start_first_drops_no_request)
{
    replace_under_traffic(FIRST);
}

SERVER_TEST(replacement, stop_first_makes_connections_wait)
{
    replace_under_traffic("'restart': 'always'");
}

SERVER_TEST(replacement, the_old_version_serves_until_the_new_is_ready_and_finishes_its_requests)
{
    server_start(QUICK, "--drain-time", "10m");
    int port = free_port();
    const json_t *old = open_shop("shop", steps(1, "http", port), FIRST);
    int slow = dial(port);
    int idle = dial(port);
    send_get(idle, "/");
    expect_part(read_answer(idle), "\r\n\r\n1");
    send_get(slow, "/await/done");
    eventually(strstr(logs_of(old), "awaiting"));

    const char *next =
        text("%s, 'dial:%d', 'await:go', 'out:Started'", steps(2, "socket", port), port);
    const char *fields = FIRST ", 'ready': {'log': 'Started'}";
    const json_t *new = expect_status(put_shop("shop?wait_ready=0", next, fields), 200);
    eventually(strstr(logs_of(new), "dialled 2"));
    expect_part(logs_of(new), text("listening on localhost/127.0.0.1:%d\n", port));
    expect_like(view(new, ""), "{'on_trial': true, 'ready': false}");
    expect_like(get("/v1/isolates?current=true"), "{'items': [{'on_trial': true}]}");
    expect_text(fetch(port, "/"), "1");

    write_file("go", "");
    expect_like(expect_status(put_shop("shop", next, fields), 200),
                text("{'id': '%s', 'on_trial': false}", text_at(new, "id")));
    expect_text(fetch(port, "/"), "2");
    expect_text(read_answer(idle), "");
    expect_like(view(old, ""), "{'state': 'running', 'current': false}");
    write_file("done", "");
    const char *answer = read_answer(slow);
    expect_part(answer, "OK\r\nConnection: close\r\n");
    expect_part(answer, "\r\n\r\n1");
    expect_like(view(old, "/wait"), "{'state': 'unloaded', 'exit_code': 143}");
}

SERVER_TEST(replacement, a_request_that_never_ends_is_cut_off_after_drain_time_or_by_an_unload)
{
    server_start(QUICK, "--drain-time", "300ms");
    int port = free_port();
    const json_t *old = open_shop("shop", steps(1, "socket", port), FIRST);
    int endless = dial(port);
    send_get(endless, "/await/never");
    open_shop("shop", steps(2, "socket", port), FIRST);
    expect_text(read_answer(endless), "");
    expect_part(server_log(), "it still has busy connections");
    expect_like(view(old, "/wait"), "{'state': 'unloaded'}");

    unload(expect_status(put_shop("shop?wait_ready=0", "'await:never'", FIRST), 200));
    cr_assert(count_alive() == 0);
    expect_text(fetch(port, "/"), "refused");
}

SERVER_TEST(replacement, each_way_of_failing_is_rolled_back_with_its_cause)
{
    static const char *const orders[] = {"'restart': 'never'", FIRST};
    server_start("--trial-time", "10m", "--stop-grace", "100ms");
    for (size_t i = 0; i < 2; i++) {
        int port = free_port();
        const json_t *good = open_shop("shop", steps(1, "socket", port), orders[i]);
        const char *cases[][3] = {
            {"'exit:1'", "", "giving up (exit code 1)"},
            {"'exit:0'", "", "it exited with code 0 before it had proved ready"},
            {text("%s, 'exit:2'", steps(2, "socket", port)), "", "(exit code 2)"},
            {"'await:never'", ", 'ready': {'timeout_seconds': 1}",
             "not ready within ready.timeout"},
            {"", ", 'main_class': 'Missing'", "Could not find or load main class Missing"},
        };
        for (size_t c = 0; c < sizeof cases / sizeof *cases; c++) {
            Reply reply = put_shop("shop", cases[c][0], text("%s%s", orders[i], cases[c][1]));
            expect_problem(reply, 422, cases[c][2]);
            expect_problem(reply, 422,
                           text("and isolate %s runs the version before", current_id()));
            const json_t *now = get("/v1/isolates/shop");
            expect_like(now, "{'ready': true, 'current': true, 'rolled_back': false}");
            cr_assert(json_equal(at(now, "spec"), at(good, "spec")));
            cr_assert(json_equal(at(now, "id"), at(good, "id")) == (i == 1));
            expect_text(fetch(port, "/"), "1");
        }
        expect_like(
            find_like(at(get("/v1/isolates?state=failed"), "items"), "{'rolled_back': true}"),
            "{'current': false, 'name': 'shop'}");
        unload(get("/v1/isolates/shop"));
    }
    expect_part(server_log(), "is rolled back");
}

SERVER_TEST(replacement, one_that_leaves_its_mapped_port_is_rolled_back)
{
    static const char *const orders[] = {"'restart': 'never'", FIRST};
    server_start("--trial-time", "100ms");
    for (size_t i = 0; i < 2; i++) {
        int port = free_port();
        const char *mapped = text("%s, 'ports': {'8080': %d}", orders[i], port);
        open_shop("shop", steps(1, "socket", 8080), mapped);
        const char *elsewhere = steps(2, "socket", 0);
        expect_problem(
            put_shop("shop", elsewhere, text("%s, 'ready': {'timeout_seconds': 3}", mapped)), 422,
            "it did not listen on port 8080, which its spec maps");
        expect_text(fetch(port, "/"), "1");
        expect_problem(put_shop("shop", elsewhere,
                                text("%s, 'ready': {'port': 8080, 'timeout_seconds': 3}", mapped)),
                       422, ", but not on 8080");
        expect_status(put_shop("shop", elsewhere, orders[i]), 200);
        unload(get("/v1/isolates/shop"));
    }
}

SERVER_TEST(replacement, a_program_that_never_listens_is_tried_for_trial_time)
{
    server_start("--trial-time", "300ms");
    expect_status(put_shop("shop", "'out:one'", ""), 201);
    eventually(strstr(get_text("/v1/isolates/shop/logs"), "one"));
    expect_like(expect_status(put_shop("shop", "'out:two'", ""), 200),
                "{'on_trial': false, 'state': 'running'}");
    expect_problem(put_shop("shop?wait_ready=150", "'exit:4'", ""), 422, "exit code 4");
    eventually(strstr(get_text("/v1/isolates/shop/logs"), "two"));

    /* A job that has ended is not run again for one that fails. */
    expect_like(expect_status(put_shop("shop?wait=150", "'exit:0'", ""), 200), "{'exit_code': 0}");
    expect_like(expect_status(put_shop("shop?wait=150", "'exit:5'", ""), 200),
                "{'exit_code': 5, 'rolled_back': false, 'current': true}");
}

SERVER_TEST(replacement, a_third_version_during_a_trial_falls_back_to_the_first)
{
    server_start(QUICK);
    int port = free_port();
    const json_t *good = open_shop("shop", steps(1, "socket", port), FIRST);
    Traffic traffic;
    traffic_start(&traffic, port);
    const json_t *second =
        expect_status(put_shop("shop?wait_ready=0", "'await:never'", FIRST), 200);
    expect_problem(put_shop("shop", "'exit:1'", FIRST), 422, "rolled back");
    expect_text(current_id(), text_at(good, "id"));
    expect_like(view(second, ""), "{'state': 'unloaded', 'rolled_back': false}");

    expect_status(put_shop("shop?wait_ready=0", "'await:never'", FIRST), 200);
    open_shop("shop", steps(3, "socket", port), "");
    eventually(traffic.answers[3] > 0 && count_alive() == 1);
    traffic_end(&traffic);
}

SERVER_TEST(replacement, the_new_version_takes_over_from_an_old_one_that_has_died)
{
    server_start(QUICK);
    int port = free_port();
    const json_t *old = open_shop("shop", steps(1, "socket", port), FIRST);
    const json_t *new =
        expect_status(put_shop("shop?wait_ready=0",
                               text("%s, 'await:go', 'out:Started'", steps(2, "selector", port)),
                               FIRST ", 'ready': {'log': 'Started'}"),
                      200);
    eventually(size_at(view(new, ""), "ports") == 1);
    expect_text(fetch(port, "/exit"), "no answer");
    view(old, "/wait");
    int waiting = dial(port);
    send_get(waiting, "/");
    write_file("go", "");
    expect_part(read_answer(waiting), "\r\n\r\n2");
}

SERVER_TEST(replacement, a_crash_of_the_server_leaves_one_version)
{
    static const char *const orders[] = {"'restart': 'always'", FIRST};
    server_start(QUICK);
    int port = free_port();
    for (int i = 0; i < 2; i++) {
        open_shop("shop", steps(i, "socket", port), orders[i]);
        const json_t *hung =
            expect_status(put_shop("shop?wait_ready=0", "'await:never'", orders[i]), 200);
        server_end(SIGKILL);
        server_start(QUICK);
        expect_text(fetch(port, "/"), text("%d", i));
        cr_assert(count_alive() == 1);
        expect_like(view(hung, ""),
                    "{'rolled_back': true, 'last_error': 'the server ended during its trial'}");
    }
    open_shop("shop", steps(5, "socket", port), FIRST);
    server_end(SIGKILL);
    server_start();
    expect_text(fetch(port, "/"), "5");
    cr_assert(count_alive() == 1);
}

SERVER_TEST(replacement, a_sleeping_version_hands_over_too)
{
    server_start(QUICK);
    int port = free_port();
    open_shop("shop", steps(1, "http", port), FIRST);
    expect_status(call("POST", "/v1/isolates/shop/hibernate", NULL), 200);
    expect_like(expect_status(call("POST", "/v1/isolates/shop/restart", NULL), 201),
                "{'ready': true, 'restarts': 1}");
    expect_text(fetch(port, "/"), "1");
    eventually(count_alive() == 1);
}

SERVER_TEST(replacement, an_answer_that_pauses_is_not_taken_for_an_idle_connection)
{
    static const char *const framings[] = {"chunked", "length"};
    static const char *const ends[] = {"b\r\n0\r\n\r\n", "b"};
    server_start(QUICK, "--drain-time", "10m");
    int port = free_port();
    const json_t *old = open_shop("shop", steps(1, "socket", port), FIRST);
    int streams[2];
    for (size_t i = 0; i < 2; i++) {
        send_get(streams[i] = dial(port), text("/stream/%s", framings[i]));
        raw_read(streams[i], i ? "\r\n\r\na" : "\r\na\r\n");
    }
    int idle = dial(port);
    send_get(idle, "/");
    read_answer(idle);
    open_shop("shop", steps(2, "socket", port), FIRST);
    expect_text(read_answer(idle), "");
    for (size_t i = 0; i < 2; i++) {
        raw_send(streams[i], "?");
        expect_part(raw_read(streams[i], NULL), ends[i]);
    }
    expect_like(view(old, "/wait"), "{'state': 'unloaded'}");
}

SERVER_TEST(replacement, a_trial_that_is_cut_short_is_no_success)
{
    server_start(QUICK);
    open_shop("shop", steps(1, "socket", free_port()), FIRST);
    const char *body = spec("Shop", "'args': ['await:never'], " FIRST);
    int request = raw_open(
        raw_head("PUT", "/v1/isolates/shop", text("Content-Length: %zu\r\n", strlen(body))));
    raw_send(request, body);
    eventually(json_is_true(at(get("/v1/isolates/shop"), "on_trial")));
    unload(get("/v1/isolates/shop"));
    const char *answer = raw_read(request, "}");
    expect_part(answer, " 409 ");
    expect_part(answer, "did not finish its trial, since it was unloaded or replaced again");
    close(request);
}

SERVER_TEST(replacement, the_answer_says_so_if_the_version_before_fails_too)
{
    server_start(QUICK);
    int port = free_port();
    const char *fields = "'classpath': ['" PROGRAMS "', '.']";
    open_shop("shop", text("'socket:%d'", port), fields);
    write_file("release.txt", "broken");
    expect_problem(put_shop("shop", "'exit:1'", fields), 422, "The version before has failed too");
}
