/* Filtering and sorting lists on the server, and resuming a log. */
#include "tests/api/support/client.h"

#include <stdlib.h>

SERVER_TEST(searching, runs_are_filtered_and_sorted_by_what_is_true_now)
{
    server_start();
    load_ready("Script", "'name': 'Large', 'args': ['keep:24', 'out:up', 'sleep']");
    const json_t *failed = run("Script", "'args': ['exit:3']");
    load_ready("Sleeper", "'name': 'small %_'");

    expect_like(get("/v1/isolates?sort=heap_used_bytes&limit=1"),
                "{'items': [{'name': 'Large'}], 'total': 3, 'next': '1'}");
    expect_like(get("/v1/isolates?sort=name&order=asc&limit=2&cursor=1"),
                "{'items': [{'name': 'small %_'}, {'name': null}], 'next': null}");
    expect_like(get("/v1/isolates?q=lARGE"), "{'total': 1}");
    expect_like(get("/v1/isolates?q=%s", encode("%_")), "{'total': 1}");
    expect_like(get("/v1/isolates?q=running&sort=ready_ns"), "{'total': 2}");
    expect_like(get("/v1/isolates?q=%s", encode("exited (3)")), "{'total': 1}");
    expect_like(get("/v1/isolates?q=%s", text_at(failed, "id")), "{'items': [{'exit_code': 3}]}");
    expect_problem(call("GET", "/v1/isolates?sort=spec", NULL), 400, "cannot be sorted by 'spec'");
    expect_problem(call("GET", "/v1/isolates?sort=reason", NULL), 400, "sort");
    expect_problem(call("GET", "/v1/isolates?first_id=x", NULL), 400, "first_id");
}

SERVER_TEST(searching, classes_are_found_by_their_jar_as_it_is_written)
{
    size_t size;
    const char *jar = read_file(APPS ".jar", &size);
    write_bytes("내 앱.jar", jar, size);
    server_start();
    const char *body =
        text("{\"main_class\": \"SlowStart\", \"classpath\": [\"%s\"]}", scratch_path("내 앱.jar"));
    const json_t *isolate = expect_status(call("POST", "/v1/isolates?wait=120", body), 201);

    const json_t *list = view(isolate, text("/classes?search=%s", encode("내 앱")));
    expect_like(list, "{'total': 4}");
    expect_like(view(isolate, text("/classes?id=%s", show(at(list, "items.1.id")))),
                "{'total': 1}");
    expect_like(get("/v1/stats/classes?by=source&q=%s", encode("내 앱")), "{'total': 1}");
    expect_like(get("/v1/stats/classes?q=slowstart&sort=name&order=asc&limit=1"),
                "{'items': [{'name': 'SlowStart'}]}");
    expect_like(get("/v1/stats/classes?q=slowstart&sort=name&limit=1"),
                "{'items': [{'name': 'SlowStart$Settings'}]}");
}

/* The output in the frames of a log, from a position on. Moves that to the last one told. */
static const char *resume(const json_t *isolate, const char *token, size_t *position)
{
    const char *path = path_of(isolate, text("/logs?format=frames&from=%zu", *position));
    Reply reply = send_request((Request){"GET", path, .token = token});
    cr_assert(reply.status == 200);
    const char *output = "";
    for (const char *frame = reply.body; *frame;) {
        char *end;
        int size = (int)strtol(strchr(frame, ' '), &end, 10);
        if (!strncmp(frame, "std", 3))
            output = text("%s%.*s", output, size, end + 1);
        if (!strncmp(frame, "position", 8))
            *position = strtoul(text("%.*s", size, end + 1), NULL, 10);
        frame = end + 1 + size;
    }
    return output;
}

static const char *output_from(const json_t *isolate, const char *token, size_t from)
{
    return resume(isolate, token, &from);
}

SERVER_TEST(searching, what_may_begin_a_secret_is_given_once)
{
    server_start();
    const json_t *isolate =
        load("Script", "'env': {'JAVA_TOOL_OPTIONS': '-Dkey=987'}, 'args': ['part:Pick', 'sleep']");
    eventually(strstr(logs_of(isolate), "\nPick"));
    size_t position = 0;
    const char *shown = "";
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            unload(isolate);
        shown = text("%s%s", shown, resume(isolate, server.viewer_token, &position));
    }
    expect_text(shown, send_request((Request){"GET", path_of(isolate, "/logs"),
                                              .token = server.viewer_token})
                           .body);
}

SERVER_TEST(searching, a_log_resumes_anywhere_and_keeps_its_secrets)
{
    server_start();
    const json_t *isolate = load("Script", "'env': {'JAVA_TOOL_OPTIONS': '-Dkey=987'}, 'args':"
                                           " ['out:one', 'err:Picked', 'out:two', 'sleep']");
    eventually(strstr(logs_of(isolate), "two\n"));
    const char *whole = logs_of(isolate);
    expect_part(get_text("%s", path_of(isolate, "/logs?format=frames&tail=1")),
                text("stdout 4\ntwo\nposition 2\n%zu", strlen(whole)));
    for (int has_ended = 0; has_ended < 2; has_ended++) {
        const char *shown = output_from(isolate, server.viewer_token, 0);
        expect_text(shown, "Picked up JAVA_TOOL_OPTIONS: [redacted]\none\nPicked\ntwo\n");
        for (size_t from = 0; from <= strlen(whole); from++) {
            expect_text(output_from(isolate, server.admin_token, from), whole + from);
            const char *rest = output_from(isolate, server.viewer_token, from);
            expect_text(rest, shown + strlen(shown) - strlen(rest));
        }
        unload(isolate);
    }
    expect_text(output_from(isolate, server.admin_token, 1000000), "");
    expect_problem(call("GET", path_of(isolate, "/logs?from=1"), NULL), 400, "format=frames");
}
