/* Limits on requests, and on what the server takes on. */
#include "tests/api/support/client.h"

#include <stdlib.h>
#include <sys/resource.h>

/* The answer must come, and the connection close, although the request is not complete. */
static void expect_refusal(const char *bytes, int status, const char *detail)
{
    int fd = raw_open(bytes);
    const char *answer = raw_read(fd, NULL);
    close(fd);
    expect_part(answer, text("HTTP/1.1 %d ", status));
    expect_part(answer, "application/problem+json");
    expect_part(answer, detail);
}

SERVER_TEST(limits, a_body_is_judged_before_it_is_read)
{
    server_start("--max-body-bytes", "4k", "--max-artifact-bytes", "8k");
    const char *start = "POST /v1/isolates HTTP/1.1\r\nHost: 127.0.0.1\r\n";
    expect_refusal(text("%scontent-length: 10\r\n\r\n", start), 401, "Bearer");
    expect_refusal(text("%sTransfer-Encoding: chunked\r\n\r\n", start), 401, "Bearer");
    expect_refusal(text("%sContent-Length: 10\r\nExpect: 100-continue\r\n\r\n", start), 401, "");
    expect_refusal(text("%sAuthorization: Bearer %s\r\nContent-Length: 10\r\n\r\n", start,
                        server.viewer_token),
                   403, "viewer");
    expect_refusal(raw_head("POST", "/v1/isolates", "Content-Length: 4097\r\n"), 413,
                   "max_body_bytes, which is 4096");
    expect_refusal(raw_head("PUT", "/v1/artifacts/a", "Content-Length: 8193\r\n"), 413,
                   "max_artifact_bytes");

    const char *body = spec("Hello", "");
    const char *padded = text("%-4096s", body);
    expect_status(call("POST", "/v1/isolates", padded), 201);
    expect_status(call("POST", "/v1/isolates", text("%s ", padded)), 413);
}

SERVER_TEST(limits, a_chunked_body_has_the_same_limit)
{
    server_start("--max-body-bytes", "4k");
    const char *head = raw_head("POST", "/v1/isolates", "Transfer-Encoding: chunked\r\n");
    const char *blanks = text("400\r\n%1024s\r\n", "");
    expect_refusal(text("%s%s1\r\n", head, repeat(blanks, 4)), 413, "max_body_bytes");
    expect_refusal(text("%sffffffffffffffffff\r\n", head), 413, "max_body_bytes");

    const char *whole = text("%s400\r\n%-1024s\r\n0\r\n\r\n", repeat(blanks, 3), spec("Hello", ""));
    int fd = raw_open(head);
    for (size_t at = 0; at < strlen(whole); at += 515) {
        raw_send(fd, text("%.515s", whole + at));
        sleep_ns(2 * MS);
    }
    expect_part(raw_read(fd, "}\n"), "HTTP/1.1 201 ");
    raw_send(fd, text("%s%s10", head, blanks));
    sleep_ns(20 * MS);
    raw_send(fd, "00\r\n");
    expect_part(raw_read(fd, NULL), "HTTP/1.1 413 ");
    close(fd);
}

SERVER_TEST(limits, headers_and_nesting)
{
    server_start("--max-header-bytes", "1k");
    expect_refusal(text("GET /%s", repeat("a", 1024)), 431, "max_header_bytes, which is 1024");
    expect_refusal(text("GET / HTTP/1.1\r\n%s", repeat("A: b\r\n", 200)), 431, "max_header_bytes");
    expect_problem(call("POST", "/v1/isolates", repeat("[", 1 << 20)), 400, "16 levels");
    load("Hello", text("'args': ['\\\\', '%s']", repeat("[", 100)));
}

SERVER_TEST(limits, requests_follow_each_other_on_a_connection)
{
    server_start();
    const char *body = spec("Hello", "");
    const char *post =
        raw_head("POST", "/v1/isolates?wait=150", text("Content-Length: %zu\r\n", strlen(body)));
    int fd = raw_open(text("%s%s%s%s", post, body, raw_head("GET", "/v1/isolates/1/logs", ""),
                           "POST /v1/isolates HTTP/1.1\r\nContent-Length: 10\r\n\r\n"));
    expect_part(raw_read(fd, "Hello, world\n"), "HTTP/1.1 201 ");
    expect_part(raw_read(fd, NULL), "HTTP/1.1 401 ");
    close(fd);
}

SERVER_TEST(limits, idle_clients_are_dropped)
{
    server_start("--idle-timeout", "200ms");
    int silent = raw_open("");
    int stalled = raw_open(raw_head("POST", "/v1/isolates", "Content-Length: 10\r\n"));
    int dripping = raw_open("GET /healthz HTTP/1.1\r\n");
    eventually(write(dripping, "A: b\r\n", 6) < 0);
    expect_text(raw_read(silent, NULL), "");
    expect_text(raw_read(stalled, NULL), "");
    server_end(SIGTERM);
}

SERVER_TEST(limits, stalled_clients_delay_nobody)
{
    server_start("--idle-timeout", "1h");
    const json_t *isolate = run("ManyClasses", "'args': ['5000']");
    int stalled[] = {
        raw_open("GET /healthz HT"),
        raw_open(raw_head("POST", "/v1/isolates", "Content-Length: 10\r\n")),
        raw_open(repeat(raw_head("GET", path_of(isolate, "/classes?limit=5000"), ""), 4)),
    };
    expect_like(run("Hello", ""), "{'exit_code': 0}");
    expect_like(view(isolate, "/classes/Numbered004999"), "{'state': 'initialized'}");
    for (size_t i = 0; i < sizeof stalled / sizeof *stalled; i++)
        close(stalled[i]);
}

SERVER_TEST(limits, a_full_server_names_max_isolates)
{
    server_start("--max-isolates", "2");
    const json_t *first = load("Sleeper", "");
    load("Sleeper", "'name': 'second'");
    expect_problem(call("POST", "/v1/isolates", spec("Hello", "")), 503, "max_isolates is 2");
    expect_status(call("POST", "/v1/isolates/second/restart?grace=0", NULL), 201);
    unload(first);
    expect_like(run("Hello", ""), "{'exit_code': 0}");
}

SERVER_TEST(limits, memory_in_use_is_told_apart)
{
    enum { MIB = 1 << 20 };
    server_start();
    run("Script", "");
    const json_t *idle = at(get("/v1/server"), "memory");
    cr_assert_eq(number_at(idle, "pss_bytes"),
                 number_at(idle, "shared_bytes") + number_at(idle, "private_bytes"));
    cr_assert(number_at(idle, "shared_bytes") > MIB && number_at(idle, "private_bytes") > 0);
}

static void set_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    cr_assert(prlimit(server.pid, resource, NULL, &limit) == 0);
    limit.rlim_cur = value < limit.rlim_max ? value : limit.rlim_max;
    cr_assert(prlimit(server.pid, resource, &limit, NULL) == 0);
}

SERVER_TEST(limits, a_server_out_of_descriptors_recovers)
{
    server_start();
    const json_t *isolate = load_ready("Sleeper", "");
    set_limit(RLIMIT_NOFILE, 3);
    int waiting = raw_open(raw_head("GET", path_of(isolate, ""), "Connection: close\r\n"));
    eventually(strstr(server_log(), "cannot accept a connection: Too many open files"));
    set_limit(RLIMIT_NOFILE, RLIM_INFINITY);
    expect_part(raw_read(waiting, NULL), "\"running\"");
    close(waiting);
}

SERVER_TEST(limits, idle_inflaters_hold_next_to_no_native_memory)
{
    server_start();
    json_t *isolate = run("Inflaters", "'args': ['2000'], 'limits': {'native_bytes': 4194304}");
    expect_part(logs_of(isolate), "2000");
}
