/* Where isolates run, and what native code finds there. The suites that CMakeLists.txt runs again
 * in cells show that the routes work there. */
#include "tests/api/support/celled.h"
#include "tests/api/support/dozer.h"

#include <stdlib.h>
#include <sys/stat.h>

static json_t *load_sleeper(const char *fields)
{
    return load_ready("Celled", text("'args': ['hook', 'out:up', 'sleep'], %s", fields));
}

SERVER_TEST(cells, who_shares_a_process)
{
    server_start();
    const json_t *home = load_sleeper("'cell': null");
    const json_t *first = load_sleeper("'cell': 'shop'");
    const json_t *second = load_sleeper("'cell': 'shop'");
    const json_t *other = load_sleeper("'cell': '7'");
    const json_t *natives[] = {load_sleeper("'allow': {'jni': true}"),
                               load_sleeper("'allow': {'jni': true}")};
    expect_like(home, text("{'pid': %d, 'cell': null, 'java_version': '%s'}", server.pid,
                           text_at(get("/v1/server"), "java_version")));
    expect_like(second, text("{'pid': %d, 'cell': 'shop'}", pid_of(first)));
    expect_like(natives[0], text("{'cell': 'isolate/%s'}", text_at(natives[0], "id")));
    const json_t *apart[] = {home, first, other, natives[0], natives[1]};
    for (size_t i = 0; i < 5; i++) {
        for (size_t j = 0; j < i; j++)
            cr_assert_neq(pid_of(apart[i]), pid_of(apart[j]));
    }
    cr_assert_eq(server_figure("cells"), 4);
    expect_part(get_text("/metrics"), "\natoll_cells 4\n");

    unload(first);
    cr_assert(is_there(pid_of(second)));
    unload(second);
    eventually(!is_there(pid_of(second)));
    unload(natives[0]);
    cr_assert_not(is_there(pid_of(natives[0])), "its files and ports must be free by now");
    cr_assert_neq(pid_of(load_sleeper("'cell': 'shop'")), pid_of(first));
}

SERVER_TEST(cells, bad_specs)
{
    server_start();
    const char *const faults[][2] = {
        {"'cell': 'a', 'allow': {'jni': true}", "cell: cannot be given with allow.jni"},
        {"'cell': 'isolate/1'", "cell: must not hold a slash"},
        {"'cell': ''", "cell: must be 1 to"},
        {"'cell': 1", "cell: must be a string"},
    };
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        expect_problem(call("POST", "/v1/isolates", spec("Hello", faults[i][0])), 422,
                       faults[i][1]);
}

SERVER_TEST(cells, from_the_config_file_and_the_command_line)
{
    write_file("atoll.conf", "[program sleeper]\nmain_class = Sleeper\nclasspath = " APPS
                             "\ncell = back office\n");
    server_start("--config", "atoll.conf");
    atoll_output((const char *[]){"load", "--name", "joiner", "--cell", "back office", "-cp", APPS,
                                  "Sleeper", NULL});
    eventually(json_is_integer(at(get("/v1/isolates/sleeper"), "pid")));
    expect_like(get("/v1/isolates/joiner"),
                text("{'cell': 'back office', 'pid': %d}", pid_of(get("/v1/isolates/sleeper"))));
    expect_part(atoll_output((const char *[]){"inspect", "joiner", NULL}), "back office");
    server_end(SIGTERM);
}

SERVER_TEST(cells, end_with_the_server)
{
    server_start();
    const json_t *shared = load_sleeper("'cell': 'a'");
    const json_t *own = load_sleeper("'allow': {'jni': true}");
    server_end(SIGTERM);
    cr_assert(!is_there(pid_of(shared)) && !is_there(pid_of(own)));

    server_start();
    expect_text(logs_of(shared), "up\nhook\n");
    expect_text(logs_of(own), "up\nhook\n");
    shared = load_sleeper("'cell': 'a'");
    own = load_sleeper("'allow': {'jni': true}");
    kill(pid_of(own), SIGSTOP);
    server_end(SIGKILL);
    eventually(!is_there(pid_of(shared)) && !is_there(pid_of(own)));
}

SERVER_TEST(cells, native_code_has_the_process_to_itself)
{
    setenv("SERVERS_OWN", "1", true);
    server_start();
    cr_assert(mkdir("place", 0700) == 0);
    const char *steps = native_steps("'count', 'getenv:COLOUR', 'getenv:SERVERS_OWN', 'getcwd', "
                                     "'create:made', 'getchar', 'getpid', 'pid'");
    for (int round = 0; round < 2; round++) {
        const json_t *isolate =
            run("Celled", text("%s, 'env': {'COLOUR': 'red'}, 'cwd': '%s', 'stdin': 'q'", steps,
                               scratch_path("place")));
        expect_text(logs_of(isolate),
                    text("1\nred\nunset\n%s\nopened\nq\n%d\n%d\n", scratch_path("place"),
                         pid_of(isolate), pid_of(isolate)));
    }
    cr_assert(access("place/made", F_OK) == 0);
}

/* A sanitizer gives no address out again soon, and so the count of native memory would grow. */
#ifndef ATOLL_SANITIZE
SERVER_TEST(cells, native_code_may_free_what_unsafe_has_allocated)
{
    server_start();
    expect_text(printed_by(native_steps("'hand:free', 'out:done'")), "done\n");
}
#endif

SERVER_TEST(cells, a_librarys_thread_may_use_memory_to_the_end)
{
    server_start();
    expect_text(printed_by(native_steps("'hand:scribble', 'out:done'")), "done\n");
}

SERVER_TEST(cells, output_keeps_its_order)
{
    server_start();
    expect_text(printed_by(native_steps("'out:a', 'say:b', 'err:c', 'complain:d', 'out:e', "
                                        "'run:echo f', 'out:g', 'say:h'")),
                "a\nb\nc\nd\ne\nf\ng\nh\n");
    expect_text(printed_by("'cell': 'a', 'args': ['flood:700001', 'err:end']"),
                text("%s\nend\n", repeat("x", 700001)));
}

SERVER_TEST(cells, signals_from_outside)
{
    server_start();
    const json_t *own = load_sleeper("'allow': {'jni': true}");
    const json_t *shared = load_sleeper("'cell': 'a'");
    kill(pid_of(own), SIGQUIT);
    eventually(strstr(server_log(), "end of the thread dumps"));
    expect_part(server_log(), "at Celled.main(");
    kill(pid_of(own), SIGTERM);
    kill(pid_of(shared), SIGTERM);
    expect_like(await_end(own), "{'state': 'exited', 'exit_code': 143}");
    expect_part(text_at(await_end(shared), "reason"), "told to end");
    expect_text(logs_of(own), "up\nhook\n");
    expect_text(logs_of(shared), "up\nhook\n");
}

SERVER_TEST(cells, java_code_cannot_signal_the_server_or_a_cell)
{
    server_start();
    pid_t cell = pid_of(load_sleeper("'cell': 'a'"));
    const char *steps = text("'destroy:%d', 'destroy:%d'", server.pid, cell);
    expect_text(printed_by(native_steps("%s", steps)), "false\nfalse\n");
    expect_text(printed_by(text("'allow': {'exec': true}, 'args': [%s]", steps)), "false\nfalse\n");
    expect_text(printed_by(text("'cell': 'a', 'allow': {'exec': true}, 'args': [%s]", steps)),
                "false\nfalse\n");
}

SERVER_TEST(cells, share_the_disk_for_hibernation)
{
    server_start("--hibernation-bytes", "30m");
    const char *fields = "'idle_seconds': 0, 'args': ['keep:16']";
    const json_t *first = load_ready("Dozer", text("%s, 'cell': 'a'", fields));
    const json_t *second = load_ready("Dozer", text("%s, 'allow': {'jni': true}", fields));
    expect_like(expect_status(hibernate(first), 200), "{'hibernated': true}");
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 1, 'hibernations': 1}}");
    cr_assert_gt(server_figure("hibernation.disk_bytes"), 16 * MIB);
    expect_problem(hibernate(second), 507, "hibernation_bytes");
    cr_assert(dozer_ask(first, "check"));

    unload(first);
    eventually(!is_there(pid_of(first)));
    expect_status(hibernate(second), 200);
    expect_like(get("/v1/server"), "{'hibernation': {'isolates': 1, 'hibernations': 2}}");
    cr_assert(dozer_ask(second, "check"));
}

SERVER_TEST(cells, count_against_the_memory_of_the_server)
{
    server_start();
    int64_t used = server_figure("memory.used_bytes");
    const json_t *isolate = load_ready("Dozer", "'cell': 'a', 'args': ['keep:64']");
    cr_assert_gt(server_figure("memory.used_bytes"), used + 64 * MIB);
    eventually(server_figure("memory.private_bytes") > 64 * MIB);
    unload(isolate);
    eventually(server_figure("memory.used_bytes") < used + 64 * MIB);
}
