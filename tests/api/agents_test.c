/* Agents in a server: their time in class records, and who may attach to an isolate. */
#include <signal.h>
#include <unistd.h>

#include "tests/api/support/client.h"

static json_int_t time_of(const json_t *isolate, const char *name, const char *field)
{
    return number_at(view(isolate, text("/classes/%s", name)), field);
}

SERVER_TEST(agents, time_in_transformers_is_shown_and_counted_once)
{
    server_start();
    const json_t *isolate = run("SlowAgent", "");
    json_int_t loading = time_of(isolate, "SlowAgent$Loaded", "transform_ns");
    cr_expect_geq(loading, 50 * MS);
    cr_expect_geq(time_of(isolate, "SlowAgent$Loaded", "load_self_ns"), loading);
    cr_expect_geq(time_of(isolate, "SlowAgent$Again", "transform_ns"), 150 * MS);
    cr_expect_leq(time_of(isolate, "SlowAgent$Again", "self_ns"),
                  time_of(isolate, "SlowAgent$Again", "load_ns") +
                      time_of(isolate, "SlowAgent$Again", "link_ns"));
    cr_expect_geq(time_of(isolate, "java.util.ArrayList", "transform_ns"), 50 * MS);
    expect_like(view(isolate, "/classes/SlowAgent"), "{'transform_ns': null}");
}

SERVER_TEST(agents, a_confined_isolate_reads_its_agent_and_attaches_to_itself)
{
    server_start();
    write_file("manifest", "Premain-Class: SelfAttach\n");
    atoll_output((const char *[]){"run", "-m", "jdk.jartool/sun.tools.jar.Main", "cfm", "given.jar",
                                  "manifest", NULL});
    const char *output = atoll_output((const char *[]){"load", "--wait", "--allow-read", "/usr",
                                                       "-javaagent:given.jar=a=b", "-cp", PROGRAMS,
                                                       "SlowAgent", NULL});
    expect_part(output, "premain a=b");
}

SERVER_TEST(agents, an_isolate_attaches_to_no_neighbour_and_not_to_the_server)
{
    server_start();
    const json_t *victim = load("Intruder", "'vm_options': ['-XX:+StartAttachListener']");
    eventually(strchr(logs_of(victim), '\n'));
    int pid = (int)strtol(logs_of(victim), NULL, 10);
    const char *socket = text("/tmp/.java_pid%d", pid);
    cr_assert_eq(access(socket, F_OK), 0);
    const json_t *intruder =
        run("Intruder", text("'allow': {'exec': true}, 'args': ['%d', '%d']", pid, server.pid));
    expect_text(logs_of(intruder), "refused refused refused\nrefused refused refused\n");
    server_end(SIGTERM);
    cr_expect_neq(access(socket, F_OK), 0);
}
