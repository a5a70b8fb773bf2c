/* Crash loops and deadlocks, and the ids of a program's earlier runs. */
#include "tests/api/support/client.h"
#include "tests/api/support/dozer.h"

static json_t *latest_of(const json_t *isolate)
{
    return view(isolate, "?latest=true");
}

static int64_t current_count(void)
{
    return number_at(get("/v1/isolates?state=all&current=true"), "total");
}

static const char *error_of(const char *steps)
{
    return text_at(run("Script", text("'args': [%s]", steps)), "last_error");
}

SERVER_TEST(troubles, a_crash_is_explained_in_one_line)
{
    server_start();
    expect_text(error_of("'err:first', 'err:no config', 'err:   at a.B', 'out:x', 'exit:3'"),
                "no config (exit code 3)");
    expect_text(error_of("'err:\\u001b[1;31mFATAL\\u001b(B: \\u001b]0;title\\u0007no db\\r',"
                         " 'err:\\u001b[2m  at a.B', 'err:\\u001b[0m', 'exit:2'"),
                "FATAL: no db (exit code 2)");
    expect_text(error_of("'exit:4'"), "exit code 4, with nothing on standard error");
    expect_text(
        error_of("'hook:err:closing', 'throw:broken'"),
        "Exception in thread \"main\" java.lang.IllegalStateException: broken (exit code 1)");
    expect_part(error_of("'use:Absent'"), "ClassNotFoundException: Absent");
    expect_part(error_of("'throw:outer\\nCaused by: near\\nCaused by: root'"),
                "outer Caused by: root (exit");
    expect_part(error_of(text("'err:%s', 'exit:1'", repeat("한", 5000))), "한한");
    expect_part(text_at(run("Absent", ""), "last_error"), "main class Absent");
    expect_like(run("Script", "'args': ['err:a warning']"), "{'last_error': null, 'crashes': 0}");

    const json_t *isolate = run("Script", "'args': ['exit:1'], 'env': {'JAVA_TOOL_OPTIONS':"
                                          " '-Dkey=hunter2\\n-Dother=hunter3'}");
    cr_assert(!strstr(text_at(isolate, "last_error"), "hunter"));
}

SERVER_TEST(troubles, a_crash_loop_is_marked_until_a_run_lasts)
{
    server_start();
    const char *fields = text("'name': 'shop', 'restart': 'on-failure', 'cwd': '%s', 'args':"
                              " ['need:fixed', 'sleep']",
                              scratch_path("."));
    const json_t *first = load("Script", fields);
    load("Script", "'name': 'tidy', 'restart': 'always'");
    eventually(is_like(get("/v1/isolates/shop"), parse("{'crash_loop': true}")));
    expect_like(view(first, ""), "{'crash_loop': false, 'crashes': 1}");
    expect_like(get("/v1/isolates?q=crash%%20loop"), "{'total': 1, 'items': [{'name': 'shop'}]}");
    expect_part(get_text("/metrics"), "\natoll_isolate_crash_loop{isolate=\"shop\"} 1\n");
    expect_part(get_text("/metrics"), "\natoll_isolate_crash_loop{isolate=\"tidy\"} 0\n");
    const char *table = atoll_output((const char *[]){"ps", NULL});
    expect_part(table, ", crash loop ");
    expect_part(table, "NoSuchFileException: fixed (exit code 1)\n");

    write_file("fixed", "");
    eventually(is_like(get("/v1/isolates/shop"), parse("{'crash_loop': false, 'crashes': 0}")));
    expect_like(get("/v1/isolates/shop"), "{'state': 'running'}");
    expect_part(text_at(get("/v1/isolates/shop"), "last_error"), "fixed");
}

SERVER_TEST(troubles, an_earlier_run_does_not_pass_for_its_program)
{
    static const char *const names[] = {"null", "'shop'"};
    server_start();
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const json_t *first =
            load("Script", text("'name': %s, 'restart': 'always', 'args': ['exit:1']", names[i]));
        eventually(number_at(latest_of(first), "restarts") >= 2);
        expect_text(text_at(latest_of(first), "first_id"), text_at(first, "id"));
        expect_problem(call("DELETE", path_of(first, ""), NULL), 409, "is an earlier run");
        expect_problem(call("POST", path_of(first, "/restart"), NULL), 409, "is an earlier run");
        expect_like(view(first, ""), "{'state': 'exited'}");

        expect_status(call("POST", path_of(first, "/restart?latest=true"), NULL), 201);
        cr_assert(current_count() == 1);
        atoll_output((const char *[]){"unload", "--latest", text_at(first, "id"), NULL});
        cr_assert(current_count() == 0);
        expect_like(latest_of(first), "{'state': 'unloaded'}");
        expect_status(call("DELETE", path_of(first, ""), NULL), 200);
    }
}

SERVER_TEST(troubles, a_run_that_is_over_is_restarted_only_once)
{
    server_start();
    const json_t *first = unload(load("Sleeper", ""));
    const json_t *second = expect_status(call("POST", path_of(first, "/restart"), NULL), 201);
    expect_problem(call("POST", path_of(first, "/restart"), NULL), 409, text_at(second, "id"));
    expect_like(get("/v1/isolates?state=all&first_id=%s", text_at(first, "id")), "{'total': 2}");
    cr_assert(current_count() == 1);
    expect_status(call("GET", "/v1/isolates/999?latest=true", NULL), 404);
}

SERVER_TEST(troubles, deadlocks_are_known_without_asking)
{
    server_start();
    const json_t *stuck = load("Deadlocks", "'name': 'stuck', 'idle_seconds': 1");
    const json_t *queue = load_ready("Standoff", "'args': ['queue']");
    eventually(is_hibernated(stuck) && figure_of(stuck, "deadlocked_threads") == 6);
    expect_like(get("/v1/isolates?q=deadlock"), "{'total': 1, 'items': [{'name': 'stuck'}]}");
    expect_like(get("/v1/isolates?q=hibernated"), "{'total': 1, 'items': [{'name': 'stuck'}]}");
    expect_part(get_text("/metrics"), "\njvm_threads_deadlocked{isolate=\"stuck\"} 6\n");
    expect_part(atoll_output((const char *[]){"ps", NULL}), " running, deadlock ");
    expect_part(server_log(), "(stuck) has a deadlock of 6 threads");
    expect_like(view(stuck, ""), "{'hibernated': true, 'wakes': 0}");
    expect_like(view(queue, "/threads"), "{'deadlocks': []}");
    expect_like(view(queue, ""), "{'deadlocked_threads': 0}");
    expect_like(unload(stuck), "{'deadlocked_threads': 0}");
}

SERVER_TEST(troubles, a_signalled_thread_waits_for_its_lock)
{
    server_start();
    const json_t *isolate = load_ready("Signalled", "");
    expect_text(logs_of(isolate), "true\n");
    eventually(figure_of(isolate, "deadlocked_threads") == 2);
    cr_assert_eq(size_at(view(isolate, "/threads"), "deadlocks.0.threads"), 2);
}

SERVER_TEST(troubles, a_deadlock_that_is_broken_is_forgotten)
{
    server_start();
    const json_t *isolate = load("Standoff", text("'args': ['circle', '%s']", scratch_path("go")));
    eventually(figure_of(isolate, "deadlocked_threads") == 2);
    write_file("go", "");
    eventually(strstr(logs_of(isolate), "free"));
    expect_like(view(isolate, ""), "{'state': 'running', 'deadlocked_threads': 0}");
}
