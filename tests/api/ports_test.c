/* Ports that lie elsewhere than the program thinks, and ports that are held while no run has them.
 */
#include "tests/api/support/keeper.h"
#include "tests/api/support/shop.h"

#include <netinet/in.h>
#include <poll.h>

#define ANY_8080 "'ports': {'8080': 0}"

static int host_port(const json_t *isolate)
{
    return (int)number_at(isolate, "ports.0.host_port");
}

SERVER_TEST(ports, every_service_believes_that_it_has_8080)
{
    server_start();
    static const char *const ways[] = {"socket", "selector", "async", "http"};
    int fixed = free_port();
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const json_t *shop = open_shop(
            ways[i], text("'version:%zu', '%s:8080', 'dial:8080'", i, ways[i]),
            text("'ready': {'port': 8080, 'path': '/'}, 'ports': {'8080': %d}", i ? 0 : fixed));
        expect_like(shop, "{'ports': [{'port': 8080, 'address': '127.0.0.1'}]}");
        cr_assert(i ? host_port(shop) != 8080 : host_port(shop) == fixed);
        expect_text(fetch(host_port(shop), "/"), text("%zu", i));
        expect_text(fetch(host_port(shop), "/port"), "8080");
        eventually(strstr(logs_of(shop), text("dialled %zu\n", i)));
    }
    expect_part(get_text("/v1/isolates/socket/logs"), "listening on localhost/127.0.0.1:8080\n");
}

SERVER_TEST(ports, the_old_socket_implementation_is_mapped_too)
{
    server_start();
    const json_t *shop =
        open_shop("old", "'version:1', 'socket:8080', 'dial:8080'",
                  ANY_8080 ", 'properties': {'jdk.net.usePlainSocketImpl': 'true'}");
    expect_text(fetch(host_port(shop), "/port"), "8080");
    eventually(strstr(logs_of(shop), "dialled 1\n"));
}

SERVER_TEST(ports, a_port_that_is_taken_fails_as_on_java)
{
    server_start();
    int port;
    cr_assert(listen(reserve_port(&port), 1) == 0);
    const json_t *taken = expect_status(
        put_shop("taken?wait=150", "'socket:8080'", text("'ports': {'8080': %d}", port)), 201);
    expect_part(text_at(taken, "last_error"), "BindException: Address already in use");
    const json_t *twice = open_shop("twice", "'socket:8080', 'socket:8080'", ANY_8080);
    eventually(strstr(logs_of(twice), "BindException: Address already in use"));
}

SERVER_TEST(ports, a_port_is_free_once_it_is_closed_or_its_program_is_gone)
{
    server_start();
    int closed = free_port();
    int open = free_port();
    const json_t *shop =
        open_shop("shop", text("'test:%d', 'socket:%d'", closed, open), "'restart': 'always'");
    expect_text(fetch(closed, "/"), "refused");
    unload(shop);
    expect_text(fetch(open, "/"), "refused");
    open_shop("job", text("'socket:%d'", open), "");
    expect_text(fetch(open, "/exit"), "no answer");
    get("/v1/isolates/job/wait");
    expect_text(fetch(open, "/"), "refused");
}

SERVER_TEST(ports, a_free_port_stays_the_same_and_connections_wait_through_restarts)
{
    server_start();
    write_file("go", "");
    const char *steps = "'version:1', 'await:go', 'dial:8080', 'test:8080', 'selector:8080'";
    int port = host_port(open_shop("shop", steps, ANY_8080 ", 'restart': 'always'"));
    for (int round = 0; round < 3; round++) {
        const char *id = text_at(get("/v1/isolates/shop"), "id");
        cr_assert(unlink("go") == 0);
        if (round == 0) {
            expect_text(fetch(port, "/exit"), "no answer");
            get("/v1/isolates/%s/wait", id);
        } else {
            server_end(round == 1 ? SIGTERM : SIGKILL);
            server_start();
        }
        int early = dial(port);
        cr_assert(early >= 0, "refused in round %d", round);
        send_get(early, "/");
        write_file("go", "");
        expect_part(read_answer(early), "\r\n\r\n1");
        close(early);
        expect_part(get_text("/v1/isolates/shop/logs"), "dialled Connection refused\n");
        expect_status(call("POST", "/v1/server/sync", NULL), 200);
    }
}

SERVER_TEST(ports, a_crash_loop_refuses_connections)
{
    server_start();
    int port = free_port();
    open_shop("shop", text("'socket:%d'", port),
              "'restart': 'always', 'classpath': ['" PROGRAMS "', '.']");
    write_file("release.txt", "broken");
    expect_text(fetch(port, "/exit"), "no answer");
    eventually(json_is_true(at(get("/v1/isolates/shop"), "crash_loop")));
    expect_text(fetch(port, "/"), "refused");
}

SERVER_TEST(ports, free_ports_outlast_a_crash_loop)
{
    server_start("--trial-time", "0");
    const char *fields =
        "'ports': {'8080': 0, '9090': 0}, 'restart': 'always', 'classpath': ['" PROGRAMS "', '.']";
    open_shop("shop", "'socket:8080', 'socket:9090'", fields);
    eventually(size_at(get("/v1/isolates/shop"), "ports") == 2);
    const json_t *before = get("/v1/isolates/shop");
    write_file("release.txt", "broken");
    expect_text(fetch(host_port(before), "/exit"), "no answer");
    eventually(json_is_true(at(get("/v1/isolates/shop"), "crash_loop")));
    write_file("release.txt", "cured");
    eventually(json_equal(at(get("/v1/isolates/shop"), "ports"), at(before, "ports")));
}

SERVER_TEST(ports, a_slow_successor_of_a_run_that_has_ended_gets_the_connections_that_wait)
{
    server_start("--trial-time", "0");
    int port = free_port();
    open_shop("shop", text("'socket:%d'", port), "");
    expect_text(fetch(port, "/exit"), "no answer");
    get("/v1/isolates/shop/wait");
    const char *steps = text("'version:2', 'out:waiting', 'await:go', 'socket:%d'", port);
    const json_t *next =
        expect_status(put_shop("shop?wait_ready=0", steps, "'restart': 'always'"), 200);
    eventually(strstr(logs_of(next), "waiting"));
    int early = dial(port);
    send_get(early, "/");
    cr_assert(poll(&(struct pollfd){early, POLLIN, 0}, 1, 1000) == 0, "it was reset");
    write_file("go", "");
    expect_part(read_answer(early), "\r\n\r\n2");
}

SERVER_TEST(ports, a_new_version_gives_up_the_port_that_it_does_not_want)
{
    server_start("--trial-time", "0");
    static const char *const orders[] = {"stop-first", "start-first"};
    int port = free_port();
    open_shop("shop", text("'socket:%d'", port), "");
    for (size_t i = 0; i < 2; i++) {
        int next = free_port();
        open_shop("shop", text("'version:2', 'socket:%d'", next),
                  text("'update': '%s'", orders[i]));
        expect_text(fetch(port, "/"), "refused");
        expect_text(fetch(next, "/"), "2");
        port = next;
    }
}

SERVER_TEST(ports, mistakes_are_named)
{
    server_start();
    static const char *const cases[][2] = {
        {"'ports': [8080]", "ports: must be an object such as"},
        {"'ports': {'http': 80}", "ports: 'http' is not a port from 1 to 65535"},
        {"'ports': {'65536': 80}", "'65536' is not a port"},
        {"'ports': {'8080': '80'}", "8080 must lead to a port up to 65535, or to 0 for any"},
        {"'ports': {'1': 80, '2': 80}", "1 and 2 both lead to 80"},
        {"'update': 'rolling'", "update: must be stop-first or start-first"},
        {"'priority': 1.5", "priority: must be a whole number from -2147483647"},
        {"'labels': {'a': 1}", "labels: must be an object whose values are strings"},
        {"'ready': {'failures': 0}", "ready.failures: must be a whole number from 1"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_problem(put_shop("shop", "", cases[i][0]), 422, cases[i][1]);
    expect_problem(put_shop("shop?wait=1&wait_ready=1", "", ""), 400, "either wait or wait_ready");
}
