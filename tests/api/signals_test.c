/* Signals that tools, terminals and programs send to the server. */
#include "tests/api/support/client.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/wait.h>

static const char *await_dumps(void)
{
    size_t before = strlen(server_log());
    kill(server.pid, SIGQUIT);
    eventually(strstr(server_log() + before, "end of the thread dumps"));
    return server_log() + before;
}

static const char *heading_of(const json_t *isolate, const char *name)
{
    return text("Full thread dump of isolate %s (%s):\n", text_at(isolate, "id"), name);
}

SERVER_TEST(signals, quit_logs_every_isolates_threads)
{
    server_start();
    await_dumps();
    json_t *first = load_ready("Script", "'name': 'first', 'args': ['out:up', 'sleep']");
    json_t *second = load_ready("Hog", "'args': ['threads', '1']");
    const char *dumps = await_dumps();
    expect_part(dumps, heading_of(first, "first"));
    expect_part(dumps, heading_of(second, "unnamed"));
    expect_part(dumps, "\tat Script.main(Script.java:");
    expect_part(dumps, "\n\"idle forged line\" #");
    expect_like(view(first, ""), "{'state': 'running'}");
}

static pid_t find_thread(const char *name)
{
    pid_t found = 0;
    DIR *tasks = opendir(text("/proc/%d/task", server.pid));
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        char comm[32] = "";
        int fd = openat(dirfd(tasks), text("%s/comm", entry->d_name), O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && read(fd, comm, sizeof comm - 1) > 0 && !strcmp(comm, text("%s\n", name)))
            found = (pid_t)strtol(entry->d_name, NULL, 10);
        close(fd);
    }
    cr_assert(tasks && found, "no thread is named %s", name);
    closedir(tasks);
    return found;
}

/* A thread that is stopped in Java code is like one that waits for a page from a dead disk. */
SERVER_TEST(signals, nothing_waits_for_ever_on_an_isolate_that_will_not_pause)
{
    server_start();
    json_t *stuck = load_ready("Hog", "'name': 'stuck', 'args': ['spin']");
    json_t *other = load_ready("Script", "'name': 'other', 'args': ['out:up', 'sleep']");
    pid_t spinner = find_thread("spinner");
    if (ptrace(PTRACE_SEIZE, spinner, NULL, NULL) != 0) {
        server_finish();
        cr_skip_test("this system does not allow ptrace");
    }
    const char *dumps = "";
    for (int64_t since_ns = now_ns();
         !strstr(dumps, "(stuck): it is not running, or did not pause");) {
        cr_assert(is_patient(since_ns), "it was never stopped in Java code");
        cr_assert(!*dumps || ptrace(PTRACE_CONT, spinner, NULL, NULL) == 0);
        sleep_ns(20 * MS);
        cr_assert(ptrace(PTRACE_INTERRUPT, spinner, NULL, NULL) == 0);
        cr_assert_eq(waitpid(spinner, NULL, __WALL), spinner);
        dumps = await_dumps();
    }
    expect_part(dumps, heading_of(other, "other"));

    /* As many as there are workers to wait. */
    int waiting[] = {raw_open(raw_head("GET", path_of(stuck, "/threads"), "")),
                     raw_open(raw_head("GET", path_of(stuck, "/heap"), "")),
                     raw_open(raw_head("POST", path_of(stuck, "/gc"), ""))};
    for (size_t i = 0; i < sizeof waiting / sizeof *waiting; i++) {
        expect_part(raw_read(waiting[i], "did not pause within"), "HTTP/1.1 503");
        close(waiting[i]);
    }
    view(other, "/threads");
    cr_assert(ptrace(PTRACE_DETACH, spinner, NULL, NULL) == 0);
    eventually(strstr(await_dumps(), heading_of(stuck, "stuck")));
}

/* What one of the JDK's tools prints about a process. */
static const char *ask_tool(const char *tool, pid_t target, const char *command)
{
    pid_t pid = fork();
    if (pid == 0) {
        dup2(open("tool.out", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDOUT_FILENO);
        dup2(STDOUT_FILENO, STDERR_FILENO);
        execl(text("%s/bin/%s", JDK, tool), tool, text("%d", target), command, NULL);
        _exit(EXIT_FAILURE);
    }
    cr_assert_eq(waitpid(pid, NULL, 0), pid);
    return read_file("tool.out", NULL);
}

SERVER_TEST(signals, the_jdks_tools_get_an_answer)
{
    server_start();
    json_t *isolate = load_ready("Script", "'name': 'first', 'args': ['out:up', 'sleep']");
    expect_part(ask_tool("jstack", server.pid, NULL), "to its log");
    eventually(strstr(server_log(), heading_of(isolate, "first")));
    eventually(access(text("/tmp/.java_pid%d", server.pid), F_OK) != 0);
    expect_part(ask_tool("jcmd", server.pid, "GC.run"), "Atoll does not support attaching");
}

/* As ByteBuddyAgent.install does it, from a child that runs on java. */
SERVER_TEST(signals, a_program_has_a_child_attach_to_it)
{
    server_start();
    json_t *isolate = run("SelfAttach", "'allow': {'exec': true}");
    expect_part(logs_of(isolate), "agentmain\nattached");
    expect_part(atoll_output((const char *[]){"run", "-cp", PROGRAMS, "SelfAttach", NULL}),
                "agentmain\nattached");
}

static void run_in_foreground(const char *option)
{
    write_file("server.err", "");
    server.pid = fork();
    if (server.pid == 0) {
        dup2(open("server.err", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execl(ATOLL, ATOLL, "run", option, "-cp", PROGRAMS, "Script", "out:up", "sleep", NULL);
        _exit(EXIT_FAILURE);
    }
    eventually(*server_log());
}

/* jstack would try for ten seconds, so this takes only its first steps. */
SERVER_TEST(signals, a_program_in_the_foreground_can_refuse_tools)
{
    run_in_foreground("-XX:+DisableAttachMechanism");
    write_file(text(".attach_pid%d", server.pid), "");
    kill(server.pid, SIGQUIT);
    eventually(strstr(server_log(), "\tat Script.main("));
    cr_expect_neq(access(text("/tmp/.java_pid%d", server.pid), F_OK), 0);
    server_end(SIGKILL);
}

SERVER_TEST(signals, jstack_shows_a_program_in_the_foreground)
{
    run_in_foreground("-XX:-DisableAttachMechanism");
    expect_part(ask_tool("jstack", server.pid, NULL), "\tat Script.main(Script.java:");
    expect_part(ask_tool("jcmd", server.pid, "VM.version"), "Atoll");
    expect_text(server_log(), "up\n");
    const char *socket = text("/tmp/.java_pid%d", server.pid);
    server_end(SIGKILL);
    unlink(socket);
}

static void send_strays(pid_t pid)
{
    const int strays[] = {SIGUSR1, SIGUSR2,   SIGPIPE, SIGALRM, SIGVTALRM, SIGPROF,      SIGIO,
                          SIGPWR,  SIGSTKFLT, SIGXCPU, SIGXFSZ, SIGRTMIN,  SIGRTMAX - 2, SIGRTMAX};
    for (size_t i = 0; i < sizeof strays / sizeof *strays; i++)
        kill(pid, strays[i]);
}

SERVER_TEST(signals, strays_are_ignored_but_not_by_children)
{
    server_start();
    json_t *isolate = load_ready("Script", "'args': ['out:up', 'sleep']");
    send_strays(server.pid);
    await_dumps();
    expect_like(view(isolate, ""), "{'state': 'running'}");

    json_t *parent = run("Hog", "'args': ['child'], 'allow': {'exec': true}");
    expect_text(logs_of(parent), text("%d\n", 128 + SIGUSR1));
}

/* The config file is a pipe, which holds the server at its first step. */
SERVER_TEST(signals, none_ends_a_server_that_is_starting)
{
    cr_assert(mkfifo("atoll.conf", 0600) == 0);
    pid_t pid = fork();
    if (pid == 0) {
        dup2(open("server.err", O_WRONLY | O_CREAT | O_CLOEXEC, 0600), STDERR_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execl(ATOLL, ATOLL, "serve", "--config", "atoll.conf", NULL);
        _exit(EXIT_FAILURE);
    }
    server.pid = pid;
    int config = open("atoll.conf", O_WRONLY | O_CLOEXEC);
    write_file("empty.conf", "");
    cr_assert(config >= 0 && rename("empty.conf", "atoll.conf") == 0);
    send_strays(pid);
    kill(pid, SIGQUIT);
    kill(pid, SIGHUP);
    close(config);
    eventually(strstr(server_log(), "end of the thread dumps") && strstr(server_log(), "reloaded"));
    server_end(SIGTERM);
}
