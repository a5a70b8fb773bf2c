/* What a server adds to native code: its log and its record. tests/java/jni has the rest. */
#include "tests/api/support/client.h"

#include <unistd.h>

static json_t *run_chatter(const char *way)
{
    return run("Chatter", text("'args': ['" CHATTER "', '%s'], 'allow': {'jni': true}", way));
}

SERVER_TEST(native, lines_reach_the_log_in_order)
{
    server_start();
    const json_t *isolate = run_chatter("return");
    expect_like(isolate, "{'state': 'exited', 'exit_code': 0, 'reason': null}");
    expect_text(logs_of(isolate), "Java 1\nC 1\nJava 2\nC 2\nunfinished, at exit");
    /* A daemon is still in native code, and the class records are whole all the same. */
    eventually(strstr(show(view(isolate, "/classes?q=Chatter")), "Chatter"));
}

SERVER_TEST(native, a_fatal_error_is_the_reason)
{
    server_start();
    const json_t *isolate = run_chatter("fatal");
    expect_like(isolate, "{'state': 'failed', 'reason': 'fatal error in native method: no luck'}");
    expect_part(logs_of(isolate), "FATAL ERROR in native method: no luck\n");
}

SERVER_TEST(native, hooks_run_though_every_thread_is_in_native_code)
{
    server_start();
    const json_t *isolate =
        load_ready("Chatter", "'args': ['" CHATTER "', 'wait'], 'allow': {'jni': true}");
    eventually(strstr(show(view(isolate, "/threads")), "waitForEver"));
    expect_like(expect_status(call("DELETE", path_of(isolate, "?grace=60"), NULL), 200),
                "{'exit_code': 143, 'reason': null}");
    expect_part(logs_of(isolate), "hook\nunfinished, at exit");
}

static void expect_socket_gone(const char *output)
{
    const char *start = strstr(output, "/tmp/.java_pid");
    cr_assert(start && strstr(start, " true\n"), "%s", output);
    const char *socket = text("%.*s", (int)strcspn(start, " "), start);
    eventually(access(socket, F_OK) != 0);
}

SERVER_TEST(native, the_socket_for_tools_goes_with_the_program)
{
    server_start();
    for (int has_daemon = 0; has_daemon < 2; has_daemon++) {
        const char *fields = text("'args': ['" CHATTER "', 'socket'%s], 'allow': {'jni': true}, "
                                  "'vm_options': ['-XX:+StartAttachListener']",
                                  has_daemon ? ", 'daemon'" : "");
        expect_socket_gone(logs_of(run("Chatter", fields)));
        expect_socket_gone(atoll_output((const char *[]){"run", "-XX:+StartAttachListener", "-cp",
                                                         PROGRAMS, "Chatter", CHATTER, "socket",
                                                         has_daemon ? "daemon" : NULL, NULL}));
    }
}

SERVER_TEST(native, drawing_names_the_permission_that_it_needs)
{
    static const char *const uses[] = {"fill", "text", "profile", "filter", "jpeg"};
    server_start();
    for (size_t i = 0; i < sizeof uses / sizeof *uses; i++) {
        const json_t *isolate = run("Painter", text("'args': ['%s']", uses[i]));
        expect_like(isolate, "{'exit_code': 1}");
        /* Java 25 hides the error of a filter's library behind one of its own. */
        bool is_hidden = default_release() == 25 && !strcmp(uses[i], "filter");
        expect_part(logs_of(isolate), is_hidden ? "the program has met allow.jni"
                                                : "' needs allow.jni in the isolate's spec");
    }
    expect_text(logs_of(run("Painter", "'args': ['png']")), "done\n");
}
