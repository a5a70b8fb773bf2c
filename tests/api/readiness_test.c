/* The moment at which an isolate is ready, by each kind of rule, and its list of ports. */
#include "tests/api/support/shop.h"

#include <netinet/in.h>
#include <stdio.h>

#define NEVER_READY "{'ready': false, 'ready_ns': null}"

static const char *fields(const char *rule, const char *steps)
{
    return text("'name': 'shop', 'cwd': '%s', 'ready': %s, 'args': [%s]", scratch_path(""), rule,
                steps);
}

/* The record, once the program has printed line. */
static json_t *after(const json_t *isolate, const char *line)
{
    eventually(strstr(logs_of(isolate), line));
    return view(isolate, "");
}

static size_t count_of(const char *whole, const char *part)
{
    size_t count = 0;
    for (; (whole = strstr(whole, part)); whole++)
        count++;
    return count;
}

/* Sets the program's answer, and waits until a probe has had it and another has followed. */
static void expect_refused(const json_t *isolate, const char *answer)
{
    write_file("next", answer);
    cr_assert(rename("next", "answer") == 0);
    size_t probes = count_of(logs_of(isolate), "GET");
    eventually(count_of(logs_of(isolate), "GET") > probes + 2);
    expect_like(view(isolate, ""), NEVER_READY);
}

SERVER_TEST(readiness, it_is_ready_while_it_listens)
{
    server_start();
    int events = raw_open(raw_head("GET", "/v1/events", ""));
    raw_read(events, ": listening\n\n");
    int port = free_port();
    const json_t *shop = load(
        "Listens", fields("null", text("'udp:0', 'unix:socket', 'close', 'close', 'out:one',"
                                       "'await:a', 'socket:%d', 'out:two', 'await:b', 'close',"
                                       "'out:three', 'await:c', 'socket:0', 'out:four', 'sleep'",
                                       port)));
    expect_like(after(shop, "one"), "{'ready': false, 'ready_ns': null, 'ports': []}");

    write_file("a", "");
    const char *listening = text("{'ready': true, 'state': 'running', 'ports': [{'port': %d,"
                                 " 'host_port': %d, 'address': '127.0.0.1'}]}",
                                 port, port);
    const json_t *ready = after(shop, "two");
    expect_like(ready, listening);
    cr_assert(number_at(ready, "ready_ns") > number_at(ready, "startup_ns"));
    expect_like(at(get("/v1/isolates"), "items.0"), listening);
    raw_read(events, "event: ready\ndata: ");
    expect_like(parse(raw_read(events, "\n\n")), listening);
    close(events);
    const char *metrics = get_text("/metrics");
    expect_part(metrics, "\natoll_isolate_ready{isolate=\"shop\"} 1\n");
    expect_part(metrics, "\natoll_isolate_ready_seconds_count 1\n");

    long long ready_ns = number_at(ready, "ready_ns");
    const char *down = text("{'ready': false, 'ready_ns': %lld, 'ports': []}", ready_ns);
    write_file("b", "");
    expect_like(after(shop, "three"), down);
    write_file("c", "");
    expect_like(after(shop, "four"), text("{'ready': true, 'ready_ns': %lld}", ready_ns));
    expect_like(unload(shop), down);

    server_end(SIGTERM);
    expect_text(database_value("SELECT round(ready_ms * 1e6) = %lld FROM runs", ready_ns), "1");
    expect_text(database_value("SELECT ready_thread > 0 FROM isolates"), "1");
    server_start();
    expect_like(view(shop, ""), down);
}

SERVER_TEST(readiness, every_kind_of_listener_comes_and_goes)
{
    server_start();
    const char *options[] = {"", "'-Djdk.net.usePlainSocketImpl=true'"};
    for (size_t i = 0; i < 2; i++) {
        /* A thread waits in the last one's accept, so that it is closed by way of dup2. */
        const char *steps =
            text("'socket:0', 'channel:0', 'ipv4:0', 'async:0', 'http:0', 'out:open',"
                 "'await:%zu', 'close', 'close', 'close', 'close', 'close',"
                 "'out:closed', 'sleep'",
                 i);
        const json_t *shop =
            load("Listens", text("%s, 'vm_options': [%s]", fields("{}", steps), options[i]));
        const json_t *ports = at(after(shop, "open"), "ports");
        cr_assert(json_array_size(ports) == 5);
        for (size_t k = 0; k < 5; k++)
            expect_like(json_array_get(ports, k), "{'address': '127.0.0.1'}");
        write_file(text("%zu", i), "");
        expect_like(after(shop, "closed"), "{'ready': false, 'ports': []}");
        unload(shop);
    }
}

SERVER_TEST(readiness, a_brief_listener_counts_if_the_program_then_ends)
{
    server_start();
    const json_t *brief = run("Listens", "'args': ['socket:0', 'close', 'halt:0']");
    expect_like(brief, "{'ready': false, 'ports': []}");
    cr_assert(number_at(brief, "ready_ns") > number_at(brief, "startup_ns"));
    expect_like(run("Hello", ""), NEVER_READY);
}

SERVER_TEST(readiness, a_test_for_a_free_port_is_not_readiness)
{
    server_start();
    /* A busy machine may hold the program up between the two steps. */
    const json_t *shop = NULL;
    for (int tries = 0; !shop || !json_is_null(at(shop, "ready_ns")); tries++) {
        cr_assert(tries < 10);
        if (shop)
            unload(shop);
        shop = load("Listens", fields("null", "'udp:0', 'close', 'socket:0', 'close', 'out:tested',"
                                              "'await:a', 'socket:0', 'out:up', 'sleep'"));
        shop = after(shop, "tested");
    }
    write_file("a", "");
    expect_like(after(shop, "up"), "{'ready': true}");
}

SERVER_TEST(readiness, a_port_in_the_rule_is_the_only_one_that_counts)
{
    server_start();
    int port = free_port();
    const json_t *shop = load(
        "Listens", fields(text("{'port': %d}", port),
                          text("'socket:0', 'out:other', 'await:a', 'channel:%d', 'out:own',"
                               "'await:b', 'socket:0', 'close', 'close', 'out:closed', 'sleep'",
                               port)));
    expect_like(after(shop, "other"), NEVER_READY);
    write_file("a", "");
    expect_like(after(shop, "own"), text("{'ready': true, 'ports': [{}, {'port': %d}]}", port));
    write_file("b", "");
    expect_like(after(shop, "closed"), "{'ready': false, 'ports': [{}]}");
}

SERVER_TEST(readiness, a_path_is_asked_until_it_answers_well)
{
    server_start();
    int port = free_port();
    const char *rule = text("{'port': %d, 'path': '/health?key=hidden'}", port);
    const json_t *shop = load("Listens", fields(rule, text("'http:%d'", port)));
    expect_like(after(shop, "GET /health?key=hidden HTTP/1.1\n"), NEVER_READY);
    expect_refused(shop, "");
    expect_refused(shop, "SSH-2.0 200 \r\n");
    expect_refused(shop, "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 404 Not Found\r\n\r\n");
    expect_refused(shop, repeat("x", 100000));

    write_file("answer",
               "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\nHTTP/1.1 302 Found\r\n\r\n");
    eventually(json_is_true(at(view(shop, ""), "ready")));
    const char *requests = logs_of(shop);
    sleep_ns(300 * MS);
    expect_text(logs_of(shop), requests);

    Reply seen = send_request((Request){"GET", path_of(shop, ""), .token = server.viewer_token});
    cr_assert(!strstr(seen.body, "hidden"));
    expect_part(text_at(seen.json, "spec.ready.path"), "/health?");
}

SERVER_TEST(readiness, probes_go_to_nobody_else_and_end_with_the_timeout)
{
    server_start();
    int taken;
    int stranger = reserve_port(&taken);
    cr_assert(listen(stranger, 1) == 0);
    const json_t *other = load_ready(
        "Listens",
        text("'ready': {'port': %d, 'path': '/'}, 'args': ['socket:0', 'out:up', 'sleep']", taken));

    int port = free_port();
    const char *rule = text("{'port': %d, 'path': '/', 'timeout_seconds': 1}", port);
    const json_t *shop =
        load_ready("Listens", fields(rule, text("'http:%d', 'out:up', 'sleep'", port)));
    sleep_ns(1200 * MS);
    view(shop, "");
    write_file("answer", "HTTP/1.1 200 OK\r\n\r\n");
    sleep_ns(300 * MS);
    expect_like(view(shop, ""), "{'state': 'running', 'ready': false, 'ready_ns': null}");
    expect_like(view(other, ""), NEVER_READY);
    cr_assert(accept(stranger, NULL, NULL) < 0);
}

SERVER_TEST(readiness, a_text_is_found_across_writes_of_one_stream)
{
    server_start();
    const json_t *shop =
        load("Listens",
             fields("{'log': 'Started (1.*) 가게'}",
                    "'socket:0', 'close', 'part:Started (1', 'err:.*) 가게', 'part:Sta',"
                    "'err:one', 'await:a', 'part:r', 'err:two', 'part:ted (1.*) 가', 'err:three',"
                    "'await:b', 'out:게 in a line that is longer than the text', 'sleep'"));
    expect_like(after(shop, "one"), NEVER_READY);
    write_file("a", "");
    expect_like(after(shop, "three"), NEVER_READY);
    write_file("b", "");
    expect_like(after(shop, "longer"), "{'ready': true, 'ports': []}");

    const json_t *ended = run("Script", "'ready': {'log': '9999'}, 'args': ['count:9999']");
    cr_assert(number_at(ended, "ready_ns") > 0 && json_is_false(at(ended, "ready")));
}

SERVER_TEST(readiness, a_bad_rule_is_refused_with_its_field)
{
    server_start();
    const char *cases[][2] = {
        {"8080", "ready: must be an object"},
        {"{'port': 0}", "ready.port: must be a whole number from 1 to 65535"},
        {"{'port': 65536}", "ready.port: must be a whole number from 1 to 65535"},
        {"{'path': '/'}", "ready.path: needs a port too"},
        {"{'port': 1, 'path': 'health'}", "ready.path: must be a path such as /health"},
        {"{'port': 1, 'path': '/a\\r\\nB: c'}", "ready.path: must be a path"},
        {"{'port': 1, 'path': '/가'}", "ready.path: must be a path"},
        {"{'port': 1, 'log': 'up'}", "ready.log: cannot be given with a port"},
        {"{'log': ''}", "ready.log: must be a string that is not empty"},
        {text("{'log': '%s'}", repeat("x", 1025)), "ready.log: must be at most 1024 bytes"},
        {"{'timeout_seconds': 0}", "ready.timeout_seconds: must be a whole number from 1"},
        {"{'host': 'a'}", "ready.host: unknown field"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_problem(
            call("POST", "/v1/isolates", spec("Hello", text("'ready': %s", cases[i][0]))), 422,
            cases[i][1]);
    expect_like(at(run("Hello", ""), "spec.ready"),
                "{'port': null, 'path': null, 'log': null, 'timeout_seconds': 120}");
}
