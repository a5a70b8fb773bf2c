/* Output as lines with times: of all isolates, and of one program across its runs. */
#include "tests/api/log_lines.h"

#include <sqlite3.h>

static json_t *all_lines(const char *query)
{
    return parse_lines(get_text("/v1/logs?%s", query));
}

/* In HTTP/1.0, so that the body has no chunks. Returns once the answer has begun. */
static int follow(const char *path)
{
    int fd = raw_open(
        text("GET %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n", path, server.admin_token));
    expect_part(raw_read(fd, "\r\n\r\n"), " 200 ");
    return fd;
}

static void await_output(const json_t *isolate, const char *part)
{
    eventually(strstr(logs_of(isolate), part));
}

SERVER_TEST(lines, those_of_all_runs_are_in_order_and_survive_a_restart)
{
    server_start();
    const json_t *shop =
        load_ready("Script", text("'name': 'shop', 'labels': {'team': 'a \\\\ b'},"
                                  " 'args': ['out:one', 'await:%s', 'err:three', 'sleep']",
                                  scratch_path("go")));
    const json_t *job = run("Script", "'args': ['out:two', 'part:no end']");
    write_file("go", "");
    await_output(shop, "three");
    for (int restarted = 0; restarted < 2; restarted++) {
        const json_t *lines = all_lines("");
        expect_text(each_of(lines, "text"), "one|two|no end|three|");
        expect_like(lines, text("[{'id': '%s', 'name': 'shop', 'stream': 'stdout',"
                                "  'labels': {'team': 'a \\\\ b'}}, {'id': '%s', 'name': null},"
                                " {'stream': 'stderr', 'partial': true}, {'stream': 'stderr'}]",
                                text_at(shop, "id"), text_at(job, "id")));
        cr_assert(strcmp(text_at(lines, "0.time"), text_at(shop, "created_at")) >= 0);
        cr_assert(strcmp(text_at(lines, "0.time"), text_at(job, "created_at")) <= 0);
        cr_assert(strcmp(text_at(lines, "3.time"), text_at(job, "ended_at")) >= 0);

        expect_text(each_of(all_lines("name=shop"), "text"), "one|three|");
        expect_text(each_of(all_lines("name=nobody"), "text"), "");
        expect_text(each_of(all_lines("stream=stdout&tail=1"), "text"), "two|");
        expect_text(each_of(all_lines("tail=2"), "text"), "no end|three|");
        expect_text(each_of(all_lines("tail=0"), "text"), "");
        expect_text(get_text("/v1/logs?format=text&stream=stdout"),
                    text("shop[%s]: one\n[%s]: two\n", text_at(shop, "id"), text_at(job, "id")));
        expect_text(
            get_text("%s", path_of(job, "/logs?times=true")),
            text("%s two\n%s no end\n", text_at(lines, "1.time"), text_at(lines, "2.time")));
        expect_text(
            each_of(parse_lines(get_text("%s", path_of(shop, "/logs?format=json"))), "time"),
            each_of(all_lines("name=shop"), "time"));
        server_end(SIGTERM);
        server_start();
    }
}

SERVER_TEST(lines, since_gives_whole_the_lines_that_end_after_it)
{
    server_start();
    const json_t *isolate = load_ready(
        "Scribe", text("'args': ['text:old\\nbegun ', 'await:%s', 'text:early\\nnew\\n']",
                       scratch_path("go")));
    await_output(isolate, "begun");
    sleep_ns(1100 * MS); /* Longer than a stored row may span. */
    write_file("go", "");
    view(isolate, "/wait");
    const char *since = text("since=%s", text_at(all_lines(""), "1.time"));
    expect_text(each_of(all_lines(since), "text"), "begun early|new|");
    expect_text(get_text("%s?%s", path_of(isolate, "/logs"), since), "begun early\nnew\n");
    expect_text(each_of(all_lines("since=1h"), "text"), "old|begun early|new|");
    expect_text(each_of(all_lines("since=9999-01-01T00:00:00Z"), "text"), "");

    expect_problem(call("GET", "/v1/logs?since=noon", NULL), 400, "since: expected an RFC 3339");
    expect_problem(call("GET", "/v1/logs?format=frames", NULL), 400, "format: expected one of");
    expect_problem(call("GET", path_of(isolate, "/logs?format=frames&times=true"), NULL), 400,
                   "frames cannot go with");
}

SERVER_TEST(lines, any_bytes_become_text_and_long_lines_come_in_parts)
{
    server_start();
    const json_t *isolate = run(
        "Scribe", "'args': ['hex:61ff00220d0a0a', 'hex:e282', 'hex:ac0a', 'euros:6000', 'hex:0a']");
    const json_t *lines = all_lines("");
    expect_text(each_of(lines, "text"),
                text("a\uFFFD\uFFFD\"\r||€|%s|%s|", repeat("€", 5461), repeat("€", 539)));
    expect_like(at(lines, "3"), "{'partial': true}");
    cr_assert(!json_object_get(at(lines, "4"), "partial"));
    expect_text(get_text("%s", path_of(isolate, "/logs?restarts=true&tail=1")),
                text("%s\n", repeat("€", 6000)));
}

SERVER_TEST(lines, a_cut_log_says_so_and_a_long_one_is_whole)
{
    server_start("--log-bytes", "300k");
    const json_t *isolate = run("Script", "'args': ['count:100000']");
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    const json_t *lines = all_lines("");
    expect_like(at(lines, "0"), "{'stream': 'gap'}");
    expect_part(text_at(lines, "0.text"), "cut by log_bytes, which is 307200");
    cr_assert(bytes_accounted(lines, isolate) == 588895);
    expect_text(each_of(all_lines("tail=2"), "text"), "99999|100000|");
    cr_assert(json_array_size(all_lines("tail=20000")) == 20000);
}

SERVER_TEST(lines, those_that_wait_for_a_locked_database_are_read_too)
{
    server_start();
    const json_t *isolate =
        load_ready("Script", text("'args': ['out:stored', 'await:%s', 'out:held', 'sleep']",
                                  scratch_path("go")));
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    sqlite3 *db;
    cr_assert(sqlite3_open("data/atoll.db", &db) == SQLITE_OK);
    eventually(sqlite3_exec(db, "BEGIN IMMEDIATE", NULL, NULL, NULL) == SQLITE_OK);
    run("Script", "'args': ['out:queued']");
    eventually(!strcmp(text_at(get("/healthz"), "status"), "degraded"));
    write_file("go", "");
    await_output(isolate, "held");
    expect_text(each_of(all_lines(""), "text"), "stored|queued|held|");
    expect_text(each_of(all_lines("tail=1"), "text"), "held|");
    sqlite3_close(db);
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    expect_text(each_of(all_lines(""), "text"), "stored|queued|held|");
}

SERVER_TEST(lines, a_viewer_sees_no_secret)
{
    server_start();
    run("Hello", "'env': {'JAVA_TOOL_OPTIONS': '-Dkey=hunter2'}");
    expect_part(get_text("/v1/logs"), "hunter2");
    Reply reply = send_request((Request){"GET", "/v1/logs", .token = server.viewer_token});
    expect_text(each_of(parse_lines(reply.body), "text"),
                "Picked up JAVA_TOOL_OPTIONS: [redacted]|Hello, world|");
}

/* Each of the isolate's lines is "tick N", and N goes up by one. Returns the first N. */
static long expect_ticks(const json_t *lines, const json_t *isolate)
{
    const char *id = text_at(isolate, "id");
    const char *log = logs_of(isolate);
    const char *expected = NULL;
    long first = 0;
    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        if (strcmp(text_at(line, "id"), id) != 0)
            continue;
        const char *tick = text("%s\n", text_at(line, "text"));
        cr_assert(!strncmp(tick, "tick ", strlen("tick ")), "%s", tick);
        if (!expected) {
            expected = strstr(log, tick);
            first = strtol(tick + strlen("tick "), NULL, 10);
        }
        cr_assert(expected && !strncmp(expected, tick, strlen(tick)), "%s is out of turn", tick);
        expected += strlen(tick);
    }
    cr_assert(expected && !*expected, "the last lines are missing");
    return first;
}

SERVER_TEST(lines, a_follower_joins_at_any_moment_and_misses_nothing)
{
    enum { FOLLOWERS = 8 };
    server_start();
    const char *fields = text("'args': ['tick:%s']", scratch_path("stop"));
    const json_t *isolates[] = {load_ready("Scribe", fields), load_ready("Scribe", fields)};
    int followers[FOLLOWERS];
    for (int i = 0; i < FOLLOWERS; i++) {
        followers[i] = follow(i % 2 ? "/v1/logs?follow=true&tail=0" : "/v1/logs?follow=true");
        sleep_ns(40 * MS);
    }
    for (int i = 0; i < 2; i++) {
        size_t size = strlen(logs_of(isolates[i]));
        eventually(strlen(logs_of(isolates[i])) > size + 20);
    }
    write_file("stop", "");
    view(isolates[0], "/wait");
    view(isolates[1], "/wait");
    server_end(SIGTERM);
    server_start();
    for (int i = 0; i < FOLLOWERS; i++) {
        const json_t *lines = parse_lines(read_through(followers[i], NULL));
        for (int j = 0; j < 2; j++)
            cr_assert((expect_ticks(lines, isolates[j]) == 1) == (i % 2 == 0));
    }
}

SERVER_TEST(lines, following_goes_on_across_restarts_and_replacements)
{
    server_start();
    load_ready("Script", text("'name': 'shop', 'restart': 'on-failure',"
                              " 'args': ['out:up', 'await:%s', 'need:%s', 'part:stays', 'sleep']",
                              scratch_path("go"), scratch_path("mended")));
    int follower = follow("/v1/isolates/shop/logs?follow=true&restarts=true&stream=stdout");
    int both = follow("/v1/isolates/shop/logs?follow=true&restarts=true");
    write_file("go", "");
    expect_text(raw_read(follower, "up\nup\n"), "up\nup\n");
    write_file("mended", "");
    raw_read(both, "stays"); /* An unfinished line is not held back. */
    expect_status(call("PUT", "/v1/isolates/shop",
                       spec("Script", "'args': ['out:new', 'hook:out:bye', 'out:set', 'sleep']")),
                  200);
    expect_text(raw_read(both, "set\n"), "\nnew\nset\n");
    expect_status(call("DELETE", "/v1/isolates/shop?grace=60", NULL), 200);
    expect_text(raw_read(both, NULL), "bye\n");

    size_t runs = (size_t)number_at(get("/v1/isolates?name=shop&state=all"), "total");
    expect_text(raw_read(follower, NULL), text("%snew\nset\nbye\n", repeat("up\n", runs - 3)));
}

/* Under start-first, the older run writes between the lines of the newer, and outlives it. */
SERVER_TEST(lines, following_goes_on_through_a_rollback)
{
    server_start();
    const json_t *old =
        load_ready("Scribe", text("'name': 'shop', 'ready': {'log': 'tick'}, 'args': ['tick:%s']",
                                  scratch_path("stop")));
    eventually(json_is_true(at(view(old, ""), "ready")));
    int follower = follow("/v1/isolates/shop/logs?follow=true&restarts=true&format=json");
    const char *broken = spec("Scribe", "'update': 'start-first', 'ready': {'log': 'never'},"
                                        " 'args': ['text:new', 'text:\\n', 'fail']");
    expect_problem(call("PUT", "/v1/isolates/shop?wait_ready=120", broken), 422, "rolled back");
    size_t size = strlen(logs_of(old));
    eventually(strlen(logs_of(old)) > size);
    write_file("stop", "");

    const json_t *lines = parse_lines(read_through(follower, NULL));
    cr_assert(expect_ticks(lines, old) == 1);
    const json_t *failed =
        get("/v1/isolates/%s", text_at(find_like(lines, "{'text': 'new'}"), "id"));
    expect_like(failed, "{'rolled_back': true}");
    cr_assert(bytes_accounted(lines, failed) == (int64_t)strlen(logs_of(failed)));
}

SERVER_TEST(lines, following_ends_when_no_run_is_due)
{
    server_start();
    run("Hello", "'name': 'once', 'restart': 'on-failure'");
    expect_text(get_text("/v1/isolates/once/logs?follow=true&restarts=true"), "Hello, world\n");

    load("Script", "'name': 'again', 'restart': 'always', 'args': ['exit:1']");
    int follower = follow("/v1/isolates/again/logs?follow=true&restarts=true");
    expect_status(call("DELETE", "/v1/isolates/again", NULL), 200);
    expect_text(raw_read(follower, NULL), "");
}

/* Were each piece of output to put off the look for the end, this would outlast the patience. */
SERVER_TEST(lines, following_ends_however_much_has_come_before)
{
    enum { PIECES = 1000 };
    server_start();
    const json_t *isolate = expect_status(
        call("POST", "/v1/isolates?input=true",
             spec("Script", "'name': 'again', 'restart': 'always', 'args': ['copy:']")),
        201);
    int follower = follow("/v1/isolates/again/logs?follow=true&restarts=true");
    for (int i = 0; i < PIECES; i++) {
        expect_status(call("POST", path_of(isolate, "/stdin"), "x\n"), 200);
        raw_read(follower, "x\n");
    }
    expect_status(call("POST", path_of(isolate, "/stdin?end=true"), NULL), 200);
    view(isolate, "/wait");
    expect_status(call("DELETE", "/v1/isolates/again", NULL), 200);
    raw_read(follower, NULL);
}

SERVER_TEST(lines, a_follower_that_does_not_read_is_told_what_it_lost)
{
    server_start("--idle-timeout", "1h");
    int follower = follow("/v1/logs?follow=true");
    const json_t *flood = run("Script", "'args': ['flood:40']");
    const json_t *modest = run("Hello", "");
    const json_t *lines = parse_lines(read_through(follower, "Hello, world\"}\n"));
    close(follower);
    expect_part(text_at(find_like(lines, "{'stream': 'gap'}"), "text"), "this reader fell behind");
    cr_assert(bytes_accounted(lines, flood) == 40 << 20);
    cr_assert(bytes_accounted(lines, modest) == (int64_t)strlen("Hello, world\n"));
}

SERVER_TEST(lines, too_many_readers_are_refused)
{
    server_start();
    int followers[32];
    for (size_t i = 0; i < sizeof followers / sizeof *followers; i++)
        followers[i] = follow("/v1/logs?follow=true");
    expect_problem(call("GET", "/v1/logs", NULL), 503, "32 clients are reading");
    run("Hello", "");
    for (size_t i = 0; i < sizeof followers / sizeof *followers; i++) {
        raw_read(followers[i], "Hello");
        close(followers[i]);
    }
    eventually(call("GET", "/v1/logs", NULL).status == 200);
}

SERVER_TEST(lines, rows_without_a_time_have_that_of_their_run)
{
    server_start();
    const json_t *old = run("Script", "'args': ['out:one', 'err:two']");
    server_end(SIGTERM);
    database_value("UPDATE logs SET time_ns = 0, marks = NULL");
    server_start();
    run("Hello", "");
    const json_t *lines = all_lines("");
    expect_text(each_of(lines, "text"), "one|two|Hello, world|");
    expect_text(text_at(lines, "1.time"), text("%.19s.000Z", text_at(old, "created_at")));
}
