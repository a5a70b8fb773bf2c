/* What HotSpot's flags do in a server, where a program is not a process. */
#include "tests/api/support/client.h"

#include <stdlib.h>

static json_t *exhaust(const char *options, const char *fields)
{
    return run("Exhaust", text("'vm_options': ['-Xmx32m', %s]%s", options, fields));
}

static void expect_refusal(const char *option, const char *detail)
{
    expect_problem(
        call("POST", "/v1/isolates", spec("Hello", text("'vm_options': ['%s']", option))), 422,
        detail);
}

SERVER_TEST(flags, running_out_of_memory_ends_only_that_isolate)
{
    server_start();
    json_t *neighbour = load_ready("Pids", "'args': ['hold']");
    json_t *crashed = exhaust("'-XX:+CrashOnOutOfMemoryError'", "");
    expect_like(crashed, "{'state': 'exited', 'exit_code': 134}");
    expect_part(logs_of(crashed), "Aborting due to java.lang.OutOfMemoryError: Java heap space");

    json_t *killed = exhaust("'-XX:OnOutOfMemoryError=kill -9 %p'", "");
    expect_like(killed, "{'state': 'exited', 'exit_code': 137}");
    cr_expect_null(strstr(logs_of(killed), "hook"));

    json_t *ended = exhaust("'-XX:OnOutOfMemoryError=/bin/kill %p'", ", 'args': ['wait']");
    expect_like(ended, "{'state': 'exited', 'exit_code': 143}");
    expect_part(logs_of(ended), "hook\n");
    expect_like(view(neighbour, ""), "{'state': 'running'}");
}

SERVER_TEST(flags, a_command_runs_as_the_isolates_child)
{
    server_start();
    expect_refusal("-XX:OnOutOfMemoryError=kill -9 %p; true", "allow.exec");
    const char *log =
        logs_of(exhaust("'-XX:OnOutOfMemoryError=SECRET=hunter2 true; echo $GREETING %p'",
                        ", 'allow': {'exec': true}, 'env': {'GREETING': 'hello'}"));
    expect_part(log, text("hello %ld\n", strtol(log + strlen("pid "), NULL, 10)));
    expect_part(log, "swallowed\n");
    cr_expect_null(strstr(log, "hunter2"));
}

SERVER_TEST(flags, none_is_passed_over_in_silence)
{
    server_start();
    expect_refusal("-XX:+UseG1G", "Unrecognized VM option 'UseG1G'");
    expect_refusal("-XX:OnError=gcore %p", "Atoll only logs a crash");
    expect_refusal("-XX:SelfDestructTimer=1", "limits.wall_seconds");
    expect_refusal("-XX:HeapDumpGzipLevel=10", "from 0 to 9");
    expect_refusal("-Xshare:dump", "without an archive");

    const char *log =
        logs_of(exhaust("'-XX:+HeapDumpBeforeFullGC', '-Xlog:safepoint', "
                        "'-XX:NativeMemoryTracking=summary', '-Xlog:gc:/absent/gc.log'",
                        ""));
    expect_part(log, "Warning: -XX:+HeapDumpBeforeFullGC: Atoll dumps the heap only on request");
    expect_part(log, "Warning: -Xlog:safepoint: Atoll logs only gc");
    expect_part(log, "Warning: -XX:NativeMemoryTracking: ");
    expect_part(log, "Warning: cannot log collections to /absent/gc.log: No such file");

    json_t *tuned = run("Hello", "'vm_options': ['-XX:+UseG1GC', '-XX:MaxGCPauseMillis=20', "
                                 "'-XX:+PrintCompilation', '-XX:-PrintCompilation']");
    expect_text(logs_of(tuned), logs_of(run("Hello", "")));
}

SERVER_TEST(flags, a_collection_that_the_host_asks_for_is_logged)
{
    server_start();
    const char *file = scratch_path("gc.log");
    json_t *isolate =
        load_ready("Pids", text("'args': ['hold'], 'vm_options': ['-Xlog:gc:%s']", file));
    expect_status(call("POST", path_of(isolate, "/gc"), ""), 200);
    eventually(strstr(read_file(file, NULL), "Pause Full"));
}

SERVER_TEST(flags, a_log_that_is_a_link_empties_nothing)
{
    server_start();
    write_file("other", "kept\n");
    cr_assert_eq(symlink("other", "gc.log"), 0);
    run("Hello", text("'vm_options': ['-Xlog:gc:%s:none']", scratch_path("gc.log")));
    expect_text(read_file("other", NULL), "kept\nUsing Atoll\n");
}
