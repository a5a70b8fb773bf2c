/* An isolate's output. */
#include "tests/api/support/client.h"

static const char *logs(const json_t *isolate, const char *query)
{
    return get_text("%s?%s", path_of(isolate, "/logs"), query);
}

SERVER_TEST(logs, streams_and_tails_survive_a_restart)
{
    server_start();
    const json_t *isolate = run("Script", "'args': ['out:one', 'err:two', 'out:<b>', 'out:four']");
    for (int restarted = 0; restarted < 2; restarted++) {
        expect_text(logs(isolate, "follow=true"), "one\ntwo\n<b>\nfour\n");
        expect_text(logs(isolate, "stream=stderr"), "two\n");
        expect_text(logs(isolate, "stream=stdout&tail=3"), "one\n<b>\nfour\n");
        expect_text(logs(isolate, "tail=1"), "four\n");
        expect_text(logs(isolate, "tail=0"), "");
        expect_like(call("GET", path_of(isolate, "/logs"), NULL).headers,
                    "{'X-Content-Type-Options': 'nosniff'}");
        server_end(SIGTERM);
        server_start();
    }
}

SERVER_TEST(logs, following_goes_on_to_the_end)
{
    server_start("--idle-timeout", "2s");
    const json_t *isolate = load_ready(
        "Script", text("'args': ['out:early', 'await:%s', 'out:late']", scratch_path("go")));
    const char *head =
        raw_head("GET", path_of(isolate, "/logs?follow=true"), "Connection: close\r\n");
    int quitter = raw_open(head);
    int follower = raw_open(head);
    raw_read(quitter, "early\n");
    close(quitter);
    raw_read(follower, "early\n");
    sleep_ns(2200 * MS); /* A quiet stream is not an idle connection. */
    write_file("go", "");
    const char *rest = raw_read(follower, NULL);
    expect_part(rest, "late");
    expect_part(rest, "\r\n0\r\n\r\n");
}

SERVER_TEST(logs, only_the_newest_bytes_are_kept)
{
    server_start("--log-bytes", "2k");
    const json_t *isolate = load("Script", "'args': ['count:100000', 'sleep']");
    eventually(!strcmp(logs(isolate, "tail=2"), "99999\n100000\n"));
    const char *mark =
        "[atoll: 586847 bytes of output dropped here: cut by log_bytes, which is 2048]\n";
    const char *kept = logs_of(isolate);
    cr_assert(!strncmp(kept, mark, strlen(mark)) && strlen(kept) == strlen(mark) + 2048, "%s",
              kept);
    expect_text(logs(isolate, "tail=1000"), kept);
    expect_text(logs(isolate, "stream=stderr"), mark);

    /* Once stored, they are in the database alone, trimmed to whole chunks. */
    eventually(number_at(get("/v1/server"), "store.pending_bytes") == 0);
    expect_text(database_value("SELECT sum(length(data)) BETWEEN 2048 AND 2048 + 8192 FROM logs"),
                "1");
    expect_text(logs_of(isolate), kept);
    unload(isolate);
    expect_text(logs_of(isolate), kept);
}

SERVER_TEST(logs, an_end_that_was_never_stored_is_marked)
{
    server_start();
    const json_t *isolate = run("Script", "'args': ['out:one', 'err:two']");
    server_end(SIGTERM);
    database_value("DELETE FROM logs WHERE stream = 'stderr'");
    server_start();
    expect_text(logs_of(isolate),
                "one\n[atoll: 4 bytes of output dropped here: they could not be stored]\n");
}
