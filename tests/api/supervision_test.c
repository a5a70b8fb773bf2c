/* Restart policies, declared programs, and the server's signals. */
#include "tests/api/support/client.h"

#include <stdlib.h>

static bool has_said(const char *name, const char *words)
{
    Reply reply = call("GET", text("/v1/isolates/%s/logs", name), NULL);
    return reply.status == 200 && strstr(reply.body, words);
}

static int64_t restarts_of(const char *name)
{
    return number_at(get("/v1/isolates/%s", name), "restarts");
}

SERVER_TEST(supervision, policies_restart_with_a_growing_pause)
{
    server_start();
    run("Script", "'name': 'fine', 'restart': 'on-failure'");
    run("Script", "'name': 'once', 'args': ['exit:1']");
    load("Script", "'name': 'always', 'restart': 'always'");
    load("Missing", "'name': 'missing', 'restart': 'on-failure'");
    int64_t start_ns = now_ns();
    load("Script", "'name': 'failing', 'restart': 'on-failure', 'args': ['exit:1']");

    eventually(restarts_of("failing") >= 3);
    cr_assert(now_ns() - start_ns >= (100 + 200 + 400 - 10) * MS);
    eventually(restarts_of("always") >= 2 && restarts_of("missing") >= 2);
    cr_assert(restarts_of("fine") == 0 && restarts_of("once") == 0);
    expect_part(server_log(), "(failing) exited; restarting it in 0.4 s");
    expect_part(server_log(), "main class Missing Caused by");

    expect_status(call("DELETE", "/v1/isolates/failing", NULL), 200);
    expect_like(get("/v1/isolates?name=failing&current=true&state=all"), "{'total': 0}");
}

SERVER_TEST(supervision, supervised_programs_return_with_the_server)
{
    static const int endings[] = {SIGTERM, SIGKILL};
    server_start();
    const json_t *last = load_ready("Sleeper", "'name': 'shop', 'restart': 'always'");
    load("Sleeper", "'restart': 'on-failure'");
    unload(load("Sleeper", "'name': 'gone', 'restart': 'always'"));
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        const json_t *plain = load_ready("Sleeper", "");
        eventually(
            *database_value("SELECT 1 FROM logs WHERE isolate_id = %s", text_at(plain, "id")));
        server_end(endings[i]);
        server_start();
        eventually(has_said("shop", "sleeping"));
        expect_like(get("/v1/isolates?state=starting,running"), "{'total': 2}");
        expect_like(view(plain, ""), endings[i] == SIGTERM
                                         ? "{'state': 'unloaded'}"
                                         : "{'state': 'failed', 'exit_code': null, 'reason':"
                                           " 'the server ended while it was running'}");
        expect_like(view(last, ""), "{'current': false}");
        last = get("/v1/isolates/shop");
        cr_assert(strtol(text_at(last, "id"), NULL, 10) > strtol(text_at(plain, "id"), NULL, 10));
        expect_status(call("GET", "/v1/isolates/gone", NULL), 404);
    }
}

SERVER_TEST(supervision, sigterm_gives_grace_and_a_second_one_does_not)
{
    server_start("--stop-grace", "1h");
    const json_t *polite = load_ready("Script", "'args': ['hook:out:bye', 'out:up', 'sleep']");
    const json_t *stubborn = load_ready("Script", "'args': ['hook:sleep', 'out:up', 'spin']");
    kill(server.pid, SIGTERM);
    expect_like(view(polite, "/wait"), "{'state': 'unloaded'}");
    expect_like(get("/healthz"), "{'status': 'stopping'}");
    expect_problem(call("POST", "/v1/isolates", spec("Hello", "")), 503, "shutting down");
    server_end(SIGTERM);

    server_start();
    expect_text(logs_of(polite), "up\nbye\n");
    expect_like(view(stubborn, ""), "{'state': 'unloaded', 'exit_code': null}");
}

static const char *program(const char *name, const char *word)
{
    return text("[program %s]\nclasspath = " PROGRAMS "\nmain_class = Script\n"
                "args = out:%s sleep\nrestart = always\n",
                name, word);
}

static void reload(const char *content, const char *outcome)
{
    size_t logged = strlen(server_log());
    write_file("atoll.conf", content);
    kill(server.pid, SIGHUP);
    eventually(strstr(server_log() + logged, outcome));
}

SERVER_TEST(supervision, sighup_applies_the_changes)
{
    write_file("atoll.conf", text("%s%s%s", program("same", "one"), program("changed", "one"),
                                  program("removed", "one")));
    server_start("--config", "atoll.conf");
    eventually(has_said("same", "one") && has_said("changed", "one") && has_said("removed", "one"));
    const json_t *same = get("/v1/isolates/same");
    const json_t *removed = get("/v1/isolates/removed");
    const json_t *manual = load_ready("Sleeper", "'name': 'manual'");
    expect_like(same, "{'declared': true, 'supervised': true}");

    reload("max_isolates = 7\n[program same]\nmain_class = Script\nrestart = maybe\n",
           "unchanged: atoll.conf:4: restart: must be never");
    expect_like(get("/v1/server"), "{'isolates': {'running': 4, 'max': 20000}}");

    reload(text("max_isolates = 7\n%s%s%s", program("same", "one"), program("changed", "two"),
                program("added", "two")),
           "reloaded");
    eventually(has_said("changed", "two") && has_said("added", "two"));
    expect_like(view(removed, "/wait"), "{'state': 'unloaded'}");
    expect_like(view(same, ""), "{'state': 'running'}");
    expect_like(view(manual, ""), "{'state': 'running'}");
    expect_like(get("/v1/server"), "{'isolates': {'running': 4, 'max': 7}}");

    /* The file as it is now decides what the next server runs. */
    server_end(SIGKILL);
    write_file("atoll.conf", program("same", "three"));
    server_start("--config", "atoll.conf");
    eventually(has_said("same", "three"));
    expect_like(get("/v1/isolates?state=starting,running"), "{'total': 1}");
}

SERVER_TEST(supervision, a_declared_program_waits_for_room)
{
    write_file("atoll.conf", "max_isolates = 1\n");
    server_start("--config", "atoll.conf");
    const json_t *occupant = load_ready("Sleeper", "");
    reload(text("max_isolates = 1\n%s", program("late", "up")), "max_isolates is 1");
    unload(occupant);
    eventually(has_said("late", "up"));
}
