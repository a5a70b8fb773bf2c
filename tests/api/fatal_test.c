/* What the server or a cell says when it crashes. */
#include "tests/api/support/celled.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>

/* A sanitizer ends the process in its own way, so the status is not compared. */
static const char *last_words(void)
{
    int status = 0;
    eventually(waitpid(server.pid, &status, WNOHANG) == server.pid);
    server.pid = 0;
    cr_assert(status != 0);
    const char *report = strstr(server_log(), "atoll: the VM has crashed: ");
    cr_assert(report, "%s", server_log());
    return report;
}

static const char *crasher(const char *way, const char *fields)
{
    return spec("Crasher", text("'name': 'shop', 'args': ['%s'], %s, "
                                "'properties': {'library': '%s', 'closes': 'true'}",
                                way, fields, CRASHER));
}

static const char *expect_culprit(const char *report)
{
    expect_part(report, "\nIsolate: 1 (shop)\n");
    expect_part(report, "\tat Crasher.crash(Crasher.java:");
    expect_part(report, "\tat java.lang.Thread.run(Thread.java:");
    return report;
}

/* The answer to the load may not get out. */
static const char *crash_server(const char *way, const char *option)
{
    forbid_cores();
    server_start();
    call("POST", "/v1/isolates", crasher(way, text("'vm_options': ['%s']", option)));
    return expect_culprit(last_words());
}

static const char *crash_cell(const char *way)
{
    forbid_cores();
    server_start();
    const json_t *isolate = expect_status(
        call("POST", "/v1/isolates?wait=150", crasher(way, "'allow': {'jni': true}")), 201);
    expect_like(isolate, "{'state': 'failed', 'exit_code': null}");
    expect_culprit(server_log());
    return expect_culprit(text_at(isolate, "reason"));
}

static void expect_native_crash(const char *way, const char *signal_name, const char *method)
{
    const char *report = crash_cell(way);
    expect_part(report, text("crashed: %s", signal_name));
    expect_part(report, "\nThread: \"doomed\", tid ");
    expect_part(report, text("(JNI)\nJava stack:\n\tat Crasher.%s(Native Method)\n", method));
    expect_part(report, ")[0x");
}

SERVER_TEST(fatal, null_pointer_in_native_code)
{
    expect_native_crash("null", "SIGSEGV at address 0x0\n", "writeToNull");
}

SERVER_TEST(fatal, division_in_native_code)
{
    expect_native_crash("divide", "SIGFPE", "divide");
}

SERVER_TEST(fatal, illegal_instruction)
{
    expect_native_crash("trap", "SIGILL", "trap");
}

SERVER_TEST(fatal, failed_assertion)
{
    expect_native_crash("assert", "SIGABRT\n", "failAssertion");
}

SERVER_TEST(fatal, overflow_of_the_c_stack)
{
    expect_native_crash("recurse", "SIGSEGV", "recurse");
}

SERVER_TEST(fatal, a_second_fault_costs_only_one_part)
{
    const char *report = crash_cell("nameless");
    expect_part(report, "(unreadable)\nJava stack:\n\tat Crasher.writeToNull(Native Method)\n");
}

SERVER_TEST(fatal, in_the_interpreter)
{
    const char *report = crash_server("forged", "-Xint");
    const char *callers = repeat("\tat Crasher.follow(Crasher.java:33)\n", 6);
    expect_part(report, text("%s\tat Crasher.followForged(", callers));
    expect_part(report, "Java stack:\n\tat Crasher.follow(Crasher.java");
}

SERVER_TEST(fatal, in_compiled_code)
{
    const char *report = crash_server("forged", "-Xcomp");
    expect_part(report, "Java stack:\n\tat Crasher.follow(Crasher.java) compiled\n"
                        "\tat Crasher.follow(Crasher.java:33) compiled\n");
}

SERVER_TEST(fatal, sent_from_outside)
{
    forbid_cores();
    server_start();
    kill(server.pid, SIGBUS);
    const char *report = last_words();
    expect_part(report, text("SIGBUS, sent by process %d\n", getpid()));
    expect_part(report, "\nIsolate: none\n");
}

SERVER_TEST(fatal, in_the_foreground)
{
    forbid_cores();
    server.pid = fork();
    if (server.pid == 0) {
        dup2(open("server.err", O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
        execl(ATOLL, ATOLL, "run", "-Dlibrary=" CRASHER, "-cp", PROGRAMS, "Crasher", "recurse",
              NULL);
        _exit(EXIT_FAILURE);
    }
    const char *report = last_words();
    expect_part(report, "\nIsolate: Crasher\nThread: \"doomed\"");
    expect_part(report, "\tat Crasher.recurse(Native Method)\n\tat Crasher.crash(");
}
