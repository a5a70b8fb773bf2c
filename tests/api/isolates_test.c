/* Loading, showing, listing, declaring and unloading isolates. */
#include "tests/api/support/client.h"

#include <sys/stat.h>

SERVER_TEST(isolates, a_run_ends_as_on_java)
{
    server_start();
    Reply reply = call("POST", "/v1/isolates?wait=150", "{\"jar\": \"" APPS ".jar\"}");
    const json_t *hello = expect_status(reply, 201);
    expect_text(text_at(reply.headers, "Location"), path_of(hello, ""));
    expect_like(hello, "{'name': null, 'state': 'exited', 'exit_code': 0, 'reason': null,"
                       " 'threads': 0, 'heap_used_bytes': 0, 'heap_max_bytes': 268435456,"
                       " 'spec': {'restart': 'never', 'allow': {'exec': false, 'jni': false},"
                       " 'limits': {'native_bytes': 335544320, 'metaspace_bytes': 536870912,"
                       " 'threads': 4096, 'open_files': 65536, 'wall_seconds': null}}}");
    cr_assert(number_at(hello, "startup_ns") > 0 && number_at(hello, "cpu_ns") > 0);
    expect_text(logs_of(hello), "Hello, world\n");
    cr_assert(json_equal(view(hello, ""), hello));

    expect_like(run("Script", "'args': ['exit:259']"), "{'state': 'exited', 'exit_code': 3}");
    expect_like(run("Script", "'args': ['halt:1']"), "{'state': 'exited', 'exit_code': 1}");
    const json_t *thrower = run("Script", "'args': ['throw:oops']");
    expect_like(thrower, "{'state': 'exited', 'exit_code': 1, 'reason': null}");
    expect_part(logs_of(thrower), "java.lang.IllegalStateException: oops\n\tat Script.perform");
    expect_like(get("/v1/server"), "{'isolates': {'created': 4, 'exited': 4, 'running': 0}}");
}

SERVER_TEST(isolates, a_program_gets_its_spec_and_nothing_else)
{
    server_start();
    const json_t *plain = run("Echo", "");
    expect_text(logs_of(plain),
                text("args []\nmode null\nenv {}\ncwd %s/%s\nstdin \nassertions false\n",
                     scratch_path("data/work"), text_at(plain, "id")));

    const char *folder = scratch_path("내 프로그램");
    cr_assert(mkdir(folder, 0700) == 0 && symlink(PROGRAMS, text("%s/클래스 모음", folder)) == 0);
    const json_t *full =
        run("Echo",
            text("'name': '가게 하나', 'cwd': '%s', 'classpath': [%s '클래스 모음'],"
                 "'args': ['둘 셋', ''], 'properties': {'mode': '실전'}, 'stdin': '입\\u0000력',"
                 "'env': {'LANG': 'C.UTF-8'}, 'vm_options': ['-ea', '-Dmode=lost']",
                 folder, repeat("'/a/folder/that/is/not/there',", 2000)));
    expect_text(logs_of(full), text("args [둘 셋, ]\nmode 실전\nenv {LANG=C.UTF-8}\ncwd %s\n"
                                    "stdin 입_력\nassertions true\n",
                                    folder));
    expect_like(get("/v1/isolates/%s", encode("가게 하나")), "{'name': '가게 하나'}");
}

SERVER_TEST(isolates, the_heap_limit_overrides_xmx)
{
    server_start();
    expect_like(run("Hello", "'vm_options': ['-Xmx32m']"), "{'heap_max_bytes': 33554432}");
    expect_like(run("Hello", "'vm_options': ['-Xmx32m'], 'limits': {'heap_bytes': 16777216}"),
                "{'heap_max_bytes': 16777216}");
}

SERVER_TEST(isolates, a_wait_ends_with_the_isolate_or_the_time)
{
    server_start();
    const json_t *isolate =
        load_ready("Script", text("'args': ['out:up', 'await:%s', 'exit:7']", scratch_path("go")));
    expect_like(view(isolate, "/wait?timeout=0"), "{'state': 'running', 'ended_at': null}");
    expect_like(view(isolate, "/wait?timeout=0.05"), "{'state': 'running', 'threads': 1}");

    close(raw_open(raw_head("GET", path_of(isolate, "/wait"), "")));
    int waiter = raw_open(raw_head("GET", path_of(isolate, "/wait"), "Connection: close\r\n"));
    write_file("go", "");
    expect_part(raw_read(waiter, NULL), "\"exit_code\":7");
    expect_like(view(isolate, "/wait"), "{'state': 'exited'}");
}

SERVER_TEST(isolates, a_name_stays_taken_until_delete)
{
    server_start();
    const json_t *first = run("Hello", "'name': 'job'");
    expect_problem(call("POST", "/v1/isolates", spec("Hello", "'name': 'job'")), 409, "'job'");
    server_end(SIGTERM);
    server_start();
    expect_status(call("POST", "/v1/isolates", spec("Hello", "'name': 'job'")), 409);

    expect_like(expect_status(call("DELETE", "/v1/isolates/job", NULL), 200),
                "{'state': 'unloaded', 'exit_code': 0}");
    expect_problem(call("GET", "/v1/isolates/job", NULL), 404, "job");
    const json_t *second = run("Hello", "'name': 'job'");
    cr_assert_str_neq(text_at(second, "id"), text_at(first, "id"));
    expect_like(unload(first), "{'name': 'job', 'state': 'unloaded'}");
    expect_text(text_at(get("/v1/isolates/job"), "id"), text_at(second, "id"));
}

SERVER_TEST(isolates, unloading_runs_hooks_and_then_kills)
{
    server_start();
    const char *args = "'args': ['hook:out:bye%s', 'touch:left', 'out:up', '%s']";
    const json_t *polite = load_ready("Script", text(args, "", "sleep"));
    const json_t *stubborn = load_ready("Script", text(args, ",sleep", "sleep"));
    const json_t *hasty = load_ready("Script", text(args, "", "spin"));

    expect_like(unload(hasty), "{'state': 'unloaded', 'exit_code': null, 'threads': 0}");
    expect_text(logs_of(hasty), "up\n");
    cr_assert(access(text("data/work/%s", text_at(hasty, "id")), F_OK) != 0);

    expect_like(expect_status(call("DELETE", path_of(polite, "?grace=150"), NULL), 200),
                "{'state': 'unloaded', 'exit_code': 143}");
    expect_text(logs_of(polite), "up\nbye\n");

    int patient = raw_open(raw_head("DELETE", path_of(stubborn, "?grace=1h"), ""));
    eventually(strstr(logs_of(stubborn), "bye"));
    expect_like(expect_status(call("DELETE", path_of(stubborn, "?grace=0.05"), NULL), 200),
                "{'state': 'unloaded', 'exit_code': null}");
    expect_part(raw_read(patient, "}\n"), "\"unloaded\"");
    close(patient);
}

SERVER_TEST(isolates, declaring_replaces_only_a_changed_spec)
{
    server_start();
    const char *path = "/v1/isolates/shop";
    const json_t *first = expect_status(call("PUT", path, spec("Sleeper", "")), 201);
    const char *same = spec("Sleeper", "'name': 'shop', 'args': [], 'limits': {'threads': 4096}");
    expect_text(text_at(expect_status(call("PUT", path, same), 200), "id"), text_at(first, "id"));

    expect_problem(call("PUT", path, spec("Sleeper", "'name': 'other'")), 422, "differs");
    expect_status(call("PUT", path, "{\"jar\": \"/missing.jar\"}"), 422);
    expect_like(view(first, ""), "{'current': true, 'ended_at': null}");

    const json_t *second = expect_status(call("PUT", path, spec("Sleeper", "'stdin': 'x'")), 200);
    expect_like(view(first, ""), "{'state': 'unloaded', 'current': false}");
    const json_t *third = expect_status(call("POST", "/v1/isolates/shop/restart", NULL), 201);
    expect_like(third, "{'name': 'shop', 'restarts': 1, 'spec': {'stdin': 'x'}}");
    expect_like(view(second, ""), "{'state': 'unloaded'}");
    expect_status(call("POST", path_of(first, "/restart"), NULL), 409);
    expect_like(get("/v1/isolates?name=shop&state=all"), "{'total': 3}");
}

SERVER_TEST(isolates, overlapping_declarations_leave_one_holder)
{
    enum { CALLS = 12 };
    server_start();
    int calls[CALLS];
    for (int i = 0; i < CALLS; i++) {
        const char *body =
            spec("Sleeper", text("'stdin': '%d', 'restart': '%s'", i, i % 2 ? "always" : "never"));
        calls[i] = raw_open(raw_head("PUT", "/v1/isolates/shop?grace=0",
                                     text("Content-Length: %zu\r\n", strlen(body))));
        raw_send(calls[i], body);
    }
    for (int i = 0; i < CALLS; i++) {
        expect_part(raw_read(calls[i], "\r\n"), "HTTP/1.1 20");
        close(calls[i]);
    }
    expect_like(get("/v1/isolates"), "{'items': [{'name': 'shop', 'current': true}]}");
    expect_like(get("/v1/isolates?state=unloaded"), text("{'total': %d}", CALLS - 1));
}

SERVER_TEST(isolates, lists_filter_and_page)
{
    server_start();
    for (int i = 0; i < 5; i++)
        run("Hello", "");
    unload(load("Sleeper", ""));
    run("Missing", "");
    load_ready("Sleeper", "'name': 'up'");

    for (int stored = 0; stored < 2; stored++) {
        expect_like(get("/v1/isolates"), "{'total': 7, 'next': null}");
        expect_like(get("/v1/isolates?state=all"), "{'total': 8}");
        expect_like(get("/v1/isolates?state=running"), "{'items': [{'name': 'up', 'threads': 1}]}");
        expect_like(get("/v1/isolates?state=failed,unloaded"),
                    "{'items': [{'id': '7'}, {'id': '6'}]}");
        const json_t *page = get("/v1/isolates?state=exited&limit=3&spec=false");
        expect_like(page, "{'total': 5, 'items': [{'id': '5'}, {'id': '4'}, {'id': '3'}]}");
        cr_assert(!json_object_get(at(page, "items.0"), "spec"));
        expect_like(get("/v1/isolates?state=exited&limit=3&cursor=%s", text_at(page, "next")),
                    "{'items': [{'id': '2'}, {'id': '1'}], 'next': null}");
        eventually(*database_value("SELECT 1 FROM runs WHERE id = 8 AND state = 'running'"));
    }
}

SERVER_TEST(isolates, events_follow_each_change)
{
    server_start();
    int events = raw_open(raw_head("GET", "/v1/events", ""));
    expect_part(raw_read(events, ": listening\n\n"), "text/event-stream");
    unload(run("Hello", "'env': {'KEY': 'secret'}"));
    static const char *const states[] = {"starting", "running", "exited", "unloaded"};
    for (size_t i = 0; i < sizeof states / sizeof *states; i++) {
        raw_read(events, "event: isolate\ndata: ");
        const json_t *event = parse(raw_read(events, "\n\n"));
        expect_text(text_at(event, "state"), states[i]);
        cr_assert(!json_object_get(event, "spec"));
    }
    server_end(SIGTERM);
    expect_part(raw_read(events, NULL), "0\r\n\r\n");
}

SERVER_TEST(isolates, artifacts_are_uploaded_and_run)
{
    server_start();
    Request put = {"PUT", "/v1/artifacts/my%20app.jar", .token = server.admin_token};
    put.body = read_file(APPS ".jar", &put.size);
    expect_like(expect_status(send_request(put), 201),
                text("{'name': 'my app.jar', 'size_bytes': %zu}", put.size));
    expect_status(send_request(put), 200);
    put.size /= 2;
    expect_problem(send_request(put), 422, "not a whole jar");
    expect_like(get("/v1/artifacts"), "{'items': [{'name': 'my app.jar'}]}");

    const char *body = "{\"jar\": \"artifact:my app.jar\"}";
    expect_text(logs_of(expect_status(call("POST", "/v1/isolates?wait=150", body), 201)),
                "Hello, world\n");
    expect_like(run("HelloStreams", "'classpath': ['artifact:my app.jar']"), "{'exit_code': 0}");

    expect_status(call("DELETE", put.path, NULL), 200);
    expect_status(call("DELETE", put.path, NULL), 404);
    expect_problem(call("POST", "/v1/isolates", body), 422, "no artifact is named 'my app.jar'");
    expect_problem(call("DELETE", "/v1/artifacts/..%2Fadmin.token", NULL), 400, "name");
}
