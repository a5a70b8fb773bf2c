/* HTTP itself, as RFC 9110 and RFC 9112 have it. */
#include "admin/routes/router.h"
#include "tests/api/support/client.h"

#include <stdlib.h>
#include <sys/socket.h>

#define END_OF_HEAD "\r\n\r\n"
#define HEALTH "GET /healthz HTTP/1.1\r\nHost: a\r\n"
#define LAST_HEALTH HEALTH "Connection: close\r\n\r\n"

/* All that the server sends until it closes. */
static const char *exchange(const char *bytes)
{
    int fd = raw_open(bytes);
    const char *answer = raw_read(fd, NULL);
    close(fd);
    return answer;
}

static const char *old_head(const char *path)
{
    return text("GET %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n", path, server.admin_token);
}

/* As in "200 404". */
static const char *statuses(const char *answers)
{
    const char *all = "";
    for (const char *at = answers; (at = strstr(at, "HTTP/1.1 ")); at++) {
        if (at == answers || at[-1] == '\n')
            all = text("%s%s%.3s", all, *all ? " " : "", at + strlen("HTTP/1.1 "));
    }
    return all;
}

/* Its value in the first head, or "". */
static const char *header(const char *answer, const char *name)
{
    const char *line = strstr(answer, text("\r\n%s: ", name));
    if (!line || line > strstr(answer, END_OF_HEAD))
        return "";
    const char *value = strchr(line, ' ') + 1;
    return keep_bytes(value, strcspn(value, "\r"));
}

static const char *first_head(const char *request)
{
    int fd = raw_open(request);
    const char *head = raw_read(fd, END_OF_HEAD);
    close(fd);
    return head;
}

/* A body after the head would be taken for the answer to the request that follows. */
static void expect_head_like_get(const char *path)
{
    const char *got = first_head(raw_head("GET", path, ""));
    const char *both = exchange(text("%s" LAST_HEALTH, raw_head("HEAD", path, "")));
    expect_text(statuses(both), text("%s 200", statuses(got)));
    cr_assert(!strncmp(strstr(both, END_OF_HEAD), END_OF_HEAD "HTTP/1.1 200", 16), "%s", both);
    expect_text(header(both, "Content-Type"), header(got, "Content-Type"));
    expect_text(header(both, "Transfer-Encoding"), header(got, "Transfer-Encoding"));
    cr_assert(!*header(both, "Content-Length") == !*header(got, "Content-Length"), "%s", both);
    cr_assert(strcmp(header(both, "Content-Length"), "0") != 0, "%s", both);
}

SERVER_TEST(http, head_is_get_without_the_body)
{
    server_start();
    load_ready("Sleeper", "'name': 'some'");
    for (const Route *route = route_table; route < route_table + route_count; route++) {
        const char *rest = strchr(route->path, '}');
        const char *path =
            rest ? text("/v1/isolates/some%.*s", (int)strcspn(rest + 1, "{"), rest + 1)
                 : route->path;
        if (!strcmp(route->method, "GET"))
            expect_head_like_get(text("%s?timeout=0", path));
    }
    const char *others[] = {"/", "/main.js", "/v1/nothing", "/v1/isolates/some/classes/Sleeper",
                            "/v1/isolates/some/logs?follow=true"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        expect_head_like_get(others[i]);
    expect_text(header(first_head(raw_head("HEAD", "/v1/openapi.json", "")), "Content-Length"),
                text("%zu", strlen(get_text("/v1/openapi.json"))));
}

static const char *chunked_post(const char *chunks)
{
    return text("%s%s", raw_head("POST", "/v1/isolates", "transfer-encoding:\tChunked \r\n"),
                chunks);
}

SERVER_TEST(http, chunks_may_have_extensions_and_trailers)
{
    server_start();
    const char *body = spec("Hello", "");
    const char *request =
        chunked_post(text("1;name=value\r\n{\r\n00%zX ; a ;b=\"x;\\\"y\"\r\n%s\r\n0;last\r\nSum: "
                          "1\r\nHost: b\r\n\r\n",
                          strlen(body) - 1, body + 1));
    expect_text(statuses(exchange(text("%s" LAST_HEALTH, request))), "201 200");

    int fd = raw_open("");
    for (const char *at = request; *at; at++) {
        raw_send(fd, keep_bytes(at, 1));
        sleep_ns(MS / 10);
    }
    expect_text(statuses(raw_read(fd, "}\n")), "201");
    close(fd);
}

typedef struct {
    const char *request;
    const char *status;
    const char *detail;
} Malformed;

/* What follows a request whose end is in doubt must not be taken for another. */
static void expect_refusal(const char *request, const Malformed *malformed)
{
    const char *answer = exchange(text("%s" LAST_HEALTH, request));
    cr_assert(!strcmp(statuses(answer), malformed->status), "%s gave %s", request, answer);
    expect_text(header(answer, "Content-Type"), "application/problem+json");
    expect_text(header(answer, "Connection"), "close");
    expect_part(answer, malformed->detail);
}

SERVER_TEST(http, a_malformed_request_gets_a_problem_and_ends_its_connection)
{
    static const Malformed heads[] = {
        {"GET /healthz", "400", "METHOD TARGET"},
        {"GET /a b HTTP/1.1\r\nHost: a", "400", "METHOD TARGET"},
        {"GET /healthz HTTP/1.10\r\nHost: a", "400", "METHOD TARGET"},
        {"GET healthz HTTP/1.1\r\nHost: a", "400", "neither a path"},
        {"GET * HTTP/1.1\r\nHost: a", "400", "neither a path"},
        {"GET http://user@a/healthz HTTP/1.1\r\nHost: a", "400", "host"},
        {"PRI * HTTP/2.0", "505", "not HTTP/2.0"},
        {"BREW /healthz HTTP/1.1\r\nHost: a", "501", "no method BREW"},
        {"get /healthz HTTP/1.1\r\nHost: a", "501", "no method get"},
        {"CONNECT a:1 HTTP/1.1\r\nHost: a", "501", "no method CONNECT"},
        {"GET /healthz HTTP/1.1", "400", "Host"},
        {"GET /healthz HTTP/1.1\r\nHost: a/b", "400", "Host"},
        {HEALTH "Host: b", "400", "more than one Host"},
        {HEALTH "Authorization: a\r\nAuthorization: b", "400", "more than one Authorization"},
        {HEALTH "Content-Length : 0", "400", "header 2"},
        {HEALTH "A: b\r\n folded", "400", "header 3"},
        {HEALTH "A: b\rc", "400", "header 2"},
        {HEALTH "no colon", "400", "header 2"},
        {HEALTH "Content-Length: -1", "400", "Content-Length"},
        {HEALTH "Content-Length: +0", "400", "Content-Length"},
        {HEALTH "Content-Length:", "400", "Content-Length"},
        {HEALTH "Content-Length: 0\r\nContent-Length: 1", "400", "Content-Length"},
        {HEALTH "Content-Length: 99999999999999999999", "413", "admin token"},
        {HEALTH "Content-Length: 5\r\nTransfer-Encoding: chunked", "400", "both"},
        {HEALTH "Transfer-Encoding: chunked, gzip", "400", "at its end"},
        {HEALTH "Transfer-Encoding: chunked\r\nTransfer-Encoding: chunked", "400", "once"},
        {HEALTH "Transfer-Encoding: gzip, chunked", "501", "gzip"},
        {"GET /healthz HTTP/1.0\r\nTransfer-Encoding: chunked", "400", "HTTP/1.0"},
        {HEALTH "Expect: more", "417", "100-continue"},
        {HEALTH "Content-Length: 1\r\nContent-Encoding: gzip", "415", "Content-Encoding"},
        {HEALTH "Content-Length: 1\r\nContent-Range: bytes 1-1/2", "400", "Content-Range"},
    };
    static const Malformed chunks[] = {
        {"x\r\n", "400", "hexadecimal"},
        {"-1\r\n", "400", "hexadecimal"},
        {"0x2\r\n{}\r\n0\r\n\r\n", "400", "hexadecimal"},
        {"1\r\n{}\r\n0\r\n\r\n", "400", "longer than its size"},
        {"2;a\n{}\r\n0\r\n\r\n", "400", "CRLF"},
        {"2\r\n{}\r\n0\r\nno colon\r\n\r\n", "400", "trailer"},
    };
    server_start("--max-header-bytes", "1k");
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++)
        expect_refusal(text("%s" END_OF_HEAD, heads[i].request), &heads[i]);
    for (size_t i = 0; i < sizeof chunks / sizeof *chunks; i++)
        expect_refusal(chunked_post(chunks[i].request), &chunks[i]);
    const Malformed too_long = {.status = "431", .detail = "max_header_bytes"};
    expect_refusal(chunked_post(text("1;%s", repeat("a", 1024))), &too_long);
    expect_refusal(chunked_post(text("0\r\n%s", repeat("A: b\r\n", 300))), &too_long);
}

SERVER_TEST(http, every_allowed_form_of_a_request_is_served)
{
    server_start();
    const char *heads[] = {
        "\r\n" HEALTH "\r\n\r\n\r\n",
        "GET /healthz HTTP/1.1\nHost: a\n\n",
        "GET /healthz HTTP/1.2\r\nhOST:\t[::1]:80 \r\nEmpty:\r\nText: \xC3\xA9\r\n\r\n",
        "GET HTTP://a:80/%68ealthz?b=c HTTP/1.1\r\nHost: b\r\n\r\n",
        "GET /healthz HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n",
        HEALTH
        "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nContent-Length: 0, 0\r\n\r\n",
        text("GET /v1/server HTTP/1.1\r\nHost: a\r\nauthorization:bEARER  %s\t\r\n\r\n",
             server.viewer_token),
        text("%sGET /", raw_head("GET", "/v1/server", "Content-Length: 5\r\n")),
    };
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++) {
        const char *answer = exchange(text("%s" LAST_HEALTH, heads[i]));
        cr_assert(!strcmp(statuses(answer), "200 200"), "%s gave %s", heads[i], answer);
    }
    const char *last = exchange(HEALTH "Connection: TE, Close\r\n\r\n" LAST_HEALTH);
    expect_text(statuses(last), "200");
    cr_assert(strptime(header(last, "Date"), "%a, %d %b %Y %T GMT", &(struct tm){0}), "%s", last);
}

SERVER_TEST(http, a_client_that_expects_100_gets_it_only_if_the_body_is_wanted)
{
    server_start();
    const char *body = spec("Hello", "");
    const char *headers = text("Expect: 100-Continue\r\nContent-Length: %zu\r\n", strlen(body));
    int fd = raw_open(raw_head("POST", "/v1/isolates", headers));
    expect_text(raw_read(fd, END_OF_HEAD), "HTTP/1.1 100 Continue" END_OF_HEAD);
    raw_send(fd, body);
    expect_text(statuses(raw_read(fd, "}\n")), "201");
    close(fd);
    expect_text(statuses(exchange(raw_head("POST", "/v1/nothing", headers))), "404");
    expect_text(statuses(exchange(raw_head("PATCH", "/v1/isolates", headers))), "405");
}

SERVER_TEST(http, a_path_names_its_methods)
{
    server_start();
    const char *options = first_head(raw_head("OPTIONS", "/v1/isolates/any", ""));
    expect_text(statuses(options), "204");
    expect_text(header(options, "Allow"), "GET, HEAD, PUT, DELETE, OPTIONS");
    expect_text(header(options, "Content-Length"), "");
    expect_text(statuses(exchange("OPTIONS /healthz HTTP/1.0\r\n\r\n")), "204");
    expect_text(statuses(exchange("OPTIONS * HTTP/1.0\r\n\r\n")), "204");
    expect_text(statuses(exchange("OPTIONS /v1/server HTTP/1.0\r\n\r\n")), "401");

    const char *refused = exchange("POST / HTTP/1.0\r\n\r\n");
    expect_text(statuses(refused), "405");
    expect_text(header(refused, "Allow"), "GET, HEAD, OPTIONS");
    expect_text(header(first_head(raw_head("HEAD", "/v1/isolates/any/gc", "")), "Allow"),
                "POST, OPTIONS");
}

SERVER_TEST(http, a_stream_in_http_1_0_ends_with_its_connection)
{
    server_start();
    int events = raw_open(old_head("/v1/events"));
    const char *heads[2] = {raw_read(events, END_OF_HEAD)};
    expect_text(raw_read(events, "\n\n"), ": listening\n\n");
    const json_t *isolate = load_ready("Script", "'args': ['out:first', 'sleep']");
    expect_part(raw_read(events, "\n\n"), "event: isolate\ndata: {");
    close(events);

    int log = raw_open(old_head(path_of(isolate, "/logs?follow=true")));
    heads[1] = raw_read(log, END_OF_HEAD);
    expect_text(raw_read(log, "\n"), "first\n");
    unload(isolate);
    expect_text(raw_read(log, NULL), "");
    close(log);
    for (size_t i = 0; i < sizeof heads / sizeof *heads; i++) {
        expect_text(header(heads[i], "Connection"), "close");
        cr_assert(!strstr(heads[i], "Content-Length") && !strstr(heads[i], "chunked"));
    }
}

SERVER_TEST(http, a_client_that_shuts_its_side_is_still_answered)
{
    server_start();
    const json_t *isolate = load_ready("Script", "'args': ['out:first', 'sleep']");
    int waiting =
        raw_open(text("%s" HEALTH "\r\n", raw_head("GET", path_of(isolate, "/wait"), "")));
    int following = raw_open(raw_head("GET", path_of(isolate, "/logs?follow=true"), ""));
    expect_part(raw_read(following, "first\n\r\n"), "200 OK");
    shutdown(waiting, SHUT_WR);
    shutdown(following, SHUT_WR);
    expect_like(view(isolate, ""), "{'state': 'running'}");
    unload(isolate);

    const char *answers = raw_read(waiting, NULL);
    expect_text(statuses(answers), "200 200");
    expect_part(answers, "\"unloaded\"");
    const char *last_chunk = raw_read(following, NULL);
    expect_text(last_chunk + strspn(last_chunk, "0"), END_OF_HEAD);
    close(waiting);
    close(following);
}

static const char *conditional(const char *method, const char *path, const char *condition)
{
    const char *body = spec("Hello", "");
    const char *headers = text("%s\r\nContent-Length: %zu\r\n", condition, strlen(body));
    return statuses(first_head(text("%s%s", raw_head(method, path, headers), body)));
}

SERVER_TEST(http, a_change_is_not_made_against_its_condition)
{
    server_start();
    const char *path = "/v1/isolates/some";
    expect_text(conditional("PUT", path, "If-Match: *"), "412");
    expect_text(conditional("PUT", path, "If-None-Match: *"), "201");
    expect_text(conditional("PUT", path, "If-None-Match: *"), "412");
    expect_text(conditional("DELETE", path, "If-Match: \"tag\""), "412");
    expect_text(conditional("PUT", path, "If-Match: *"), "200");
    expect_text(conditional("PUT", "/v1/artifacts/some", "If-Match: *"), "412");
}
