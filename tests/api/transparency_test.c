/* A program cannot tell that it has slept. */
#include "tests/api/support/dozer.h"

SERVER_TEST(transparency, timers_reads_references_and_beans_carry_on)
{
    server_start();
    const char *body = spec("Unawares", "'idle_seconds': 1, 'allow': {'exec': true}");
    const json_t *isolate = expect_status(call("POST", "/v1/isolates?input=true", body), 201);
    eventually(strstr(logs_of(isolate), "timers\n") && is_hibernated(isolate));
    expect_like(view(isolate, ""), "{'wakes': 0}");
    expect_status(call("POST", path_of(isolate, "/stdin?end=true"), NULL), 200);
    expect_like(view(isolate, "/wait"), "{'exit_code': 0}");
    expect_text(logs_of(isolate), "ready\ntimers\n20000\n");
}

SERVER_TEST(transparency, a_sleeper_that_is_unloaded_runs_its_shutdown_hooks)
{
    server_start();
    const json_t *isolate =
        load_ready("Script", "'args': ['keep:8', 'hook:out:bye', 'out:up', 'sleep']");
    expect_status(hibernate(isolate), 200);
    expect_status(call("DELETE", path_of(isolate, "?grace=100"), NULL), 200);
    expect_text(logs_of(isolate), "up\nbye\n");
}

SERVER_TEST(transparency, a_client_stays_connected)
{
    server_start();
    const json_t *isolate = load_dozer(0, STOCK);
    int client = dozer_connect(isolate);
    static const char *const steps[] = {"check", "reflect", "gc", "heat", "unplug", "gc", "check"};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        expect_status(hibernate(isolate), 200);
        cr_assert(dozer_ask_on(client, steps[i]), "%s", steps[i]);
    }
    close(client);
}
