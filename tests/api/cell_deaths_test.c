/* Cells that crash, are killed, stop or hang. */
#include "base/kernel_file.h"
#include "tests/api/support/celled.h"
#include "tests/api/support/dozer.h"
#include "tests/api/support/keeper.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

SERVER_TEST(cell_deaths, fail_only_their_own_isolates)
{
    const struct {
        int signal;
        const char *reason;
    } ways[] = {
        {SIGSEGV, text("its cell has crashed: SIGSEGV, sent by process %d\n", getpid())},
        {SIGKILL, "its cell was killed by SIGKILL"},
        {SIGSTOP, "its cell was stopped by SIGSTOP\n"},
    };
    forbid_cores();
    server_start();
    const json_t *neighbours[] = {load_neighbour(), load_ready("Dozer", "'cell': 'apart'")};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const json_t *once = load_ready("Dozer", "'cell': 'doomed'");
        const json_t *kept = load_ready("Dozer", "'cell': 'doomed', 'restart': 'on-failure'");
        kill(pid_of(once), ways[i].signal);
        /* Only SIGKILL reaches all threads at once. After the others, a cell may yet answer. */
        int status = call("POST", path_of(once, "/gc"), NULL).status;
        cr_assert(status == 409 || (status == 200 && ways[i].signal != SIGKILL), "%d", status);
        const json_t *ended = await_end(once);
        expect_status(call("POST", path_of(once, "/gc"), NULL), 409);
        expect_like(ended, "{'state': 'failed', 'exit_code': null, 'ports': []}");
        expect_part(text_at(ended, "reason"), ways[i].reason);
        expect_text(text_at(await_end(kept), "reason"), text_at(ended, "reason"));
        if (ways[i].signal != SIGKILL)
            expect_part(text_at(ended, "reason"), "\nC stack:\n");

        eventually(json_is_true(at(kept = view(kept, "?latest=true"), "ready")));
        expect_like(kept, "{'restarts': 1, 'cell': 'doomed'}");
        cr_assert(dozer_ask(neighbours[0], "check") && dozer_ask(neighbours[1], "check"));
        unload(kept);
    }
}

SERVER_TEST(cell_deaths, last_words_outlive_the_process)
{
    const struct {
        const char *step;
        const char *outcome;
    } ways[] = {
        {"raise:6", "{'state': 'failed'}"},
        {"raise:9", "{'state': 'failed', 'reason': 'its cell was killed by SIGKILL'}"},
        {"exit:3", "{'state': 'exited', 'exit_code': 3, 'reason': null}"},
        {"_exit:0", "{'state': 'exited', 'exit_code': 0}"},
    };
    forbid_cores();
    server_start();
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        const json_t *isolate =
            run("Celled", native_steps("'flood:200000', 'out:java', '%s'", ways[i].step));
        expect_like(isolate, ways[i].outcome);
        expect_text(logs_of(isolate), text("%s\njava\n", repeat("x", 200000)));
        isolate = run("Celled", native_steps("'complain:native', '%s'", ways[i].step));
        expect_text(logs_of(isolate), "native\n");
    }
}

SERVER_TEST(cell_deaths, a_flood_of_native_output_is_kept_whole)
{
    enum { LINES = 20000 };
    forbid_cores();
    server_start();
    const char *log = logs_of(run("Celled", native_steps("'babble:%d', 'raise:6'", LINES)));
    for (long line = 0; line < LINES; line++, log = strchr(log, '\n') + 1)
        cr_assert_eq(strtol(log, NULL, 10), line);
}

/* A sanitizer's own memory would count. */
#ifndef ATOLL_SANITIZE
SERVER_TEST(cell_deaths, one_whose_native_code_fills_the_server_is_ended)
{
    server_start("--max-memory-bytes", "200m");
    const json_t *steady = load_ready("Celled", native_steps("'leak:100', 'out:up', 'sleep'"));
    eventually(server_figure("memory.used_bytes") > 100 * MIB);
    sleep_ns(500 * MS);
    const json_t *greedy = run("Celled", native_steps("'leak:100', 'sleep'"));
    expect_part(text_at(greedy, "reason"), "its cell has filled max_memory_bytes");
    expect_like(view(steady, ""), "{'state': 'running'}");
    eventually(call("POST", "/v1/isolates?wait=150", spec("Hello", "")).status == 201);
}
#endif

SERVER_TEST(cell_deaths, one_that_has_lost_its_descriptors_fails)
{
    server_start();
    const json_t *isolate = run("Celled", native_steps("'closefrom', 'out:next', 'sleep'"));
    expect_like(isolate, "{'state': 'failed'}");
    expect_part(logs_of(isolate), "native code has closed a descriptor");
}

SERVER_TEST(cell_deaths, a_debugger_that_holds_one_keeps_no_other_waiting)
{
    server_start();
    const json_t *traced = load_ready("Dozer", "'cell': 'traced'");
    if (ptrace(PTRACE_SEIZE, pid_of(traced), 0, 0) != 0)
        cr_skip_test("this system allows no tracing");
    kill(pid_of(traced), SIGKILL);
    siginfo_t end;
    cr_assert(waitid(P_PID, (id_t)pid_of(traced), &end, WEXITED | WNOWAIT) == 0);
    expect_like(run("Hello", "'cell': 'other'"), "{'exit_code': 0}");
    cr_assert(waitpid(pid_of(traced), NULL, 0) > 0);
    expect_part(text_at(await_end(traced), "reason"), "SIGKILL");
    eventually(!is_there(pid_of(traced)));
}

SERVER_TEST(cell_deaths, take_their_processes_along)
{
    server_start();
    const json_t *forker = run("Celled", native_steps("'fork'"));
    eventually(!is_there((pid_t)strtol(logs_of(forker), NULL, 10)));
    const json_t *parent = load_ready(
        "Celled", "'cell': 'a', 'allow': {'exec': true}, 'args': ['run:echo $$; exec sleep 999']");
    pid_t child = (pid_t)strtol(logs_of(parent), NULL, 10);
    cr_assert(is_there(child));
    kill(pid_of(parent), SIGKILL);
    eventually(!is_there(child));
}

SERVER_TEST(cell_deaths, one_that_cannot_start_says_why)
{
    server_start();
    write_file("libz.so.1", "");
    const json_t *isolate = run("Hello", text("'allow': {'jni': true}, 'env': "
                                              "{'LD_LIBRARY_PATH': '%s'}",
                                              scratch_path(".")));
    expect_like(isolate, "{'state': 'failed', 'reason': 'its cell has exited with status 127'}");
    expect_part(logs_of(isolate), "libz.so.1: file too short");
}

SERVER_TEST(cell_deaths, one_that_hangs_is_ended)
{
    if (!is_full_run())
        cr_skip_test("it takes 20 s");
    forbid_cores();
    server_start();
    const json_t *isolate =
        load_ready("Celled", native_steps("'out:up', 'await', 'hang', 'sleep'"));
    write_file(text("data/work/%s/go", text_at(isolate, "id")), "");
    eventually(strstr(logs_of(isolate), "hanging"));
    expect_problem(call("GET", path_of(isolate, "/threads"), NULL), 503, "did not pause");
    expect_like(view(isolate, ""), "{'state': 'running'}");
    isolate = await_end(isolate);
    expect_part(text_at(isolate, "reason"), "its cell has hung: it did not answer for 20 s\n");
    expect_part(text_at(isolate, "reason"), "celled");
    unload(isolate);
}

/* ---- A program that crashes the server ---- */

SERVER_TEST(cell_deaths, no_program_crashes_the_server_twice)
{
    forbid_cores();
    server_start();
    const char *culprit = spec("Crasher", "'args': ['forged'], 'restart': 'always'");
    expect_status(call("PUT", "/v1/isolates/innocent", spec("Sleeper", "'restart': 'always'")),
                  201);
    call("PUT", "/v1/isolates/culprit", culprit);
    eventually(waitpid(server.pid, NULL, WNOHANG) == server.pid);

    server_start();
    eventually(number_at(get("/v1/isolates/culprit"), "restarts") >= 3);
    expect_part(text_at(get("/v1/isolates/culprit"), "last_error"), "its cell has crashed: SIG");
    expect_like(get("/v1/isolates/innocent"), text("{'pid': %d, 'restarts': 1}", server.pid));
    expect_part(server_log(), "runs in a cell, since its program has crashed the server");

    expect_status(call("DELETE", "/v1/isolates/culprit", NULL), 200);
    const json_t *again = run("Crasher", "'args': ['forged']");
    expect_part(text_at(again, "reason"), "\tat Crasher.follow(");
}

/* ---- Many deaths under load ---- */

typedef struct {
    int connections[2];
    _Atomic bool is_over;
    long answers;
    long failures;
} Load;

static void *keep_asking(void *argument)
{
    Load *load = argument;
    for (int turn = 0; !load->is_over; turn ^= 1) {
        char answer[sizeof "ok\n"] = "";
        int fd = load->connections[turn];
        bool is_answered = write(fd, "ping\n", strlen("ping\n")) > 0 &&
                           read(fd, answer, sizeof answer - 1) > 0 && !strcmp(answer, "ok\n");
        *(is_answered ? &load->answers : &load->failures) += 1;
        sleep_ns(MS / 4);
    }
    return NULL;
}

typedef struct {
    size_t descriptors;
    size_t threads;
    size_t mappings;
    int64_t anonymous_kib;
} Holdings;

static Holdings holdings(void)
{
    const char *folder = text("/proc/%d", server.pid);
    KernelFile status;
    kernel_file_read(&status, folder, "status");
    Holdings held = {entry_count(text("%s/fd", folder)), entry_count(text("%s/task", folder)),
                     .anonymous_kib = kernel_file_number(&status, "\nRssAnon:")};
    FILE *maps = fopen(text("%s/maps", folder), "re");
    for (int c; (c = getc(maps)) != EOF;)
        held.mappings += c == '\n';
    fclose(maps);
    return held;
}

/* Victims are killed as they start, or while they write, and some have a request under way. */
static void kill_some(int count, unsigned short *random)
{
    enum { AT_ONCE = 20 };
    static const int signals[] = {SIGSEGV, SIGKILL, SIGSTOP};
    for (int done = 0; done < count; done += AT_ONCE) {
        const json_t *victims[AT_ONCE];
        for (int i = 0; i < AT_ONCE; i++) {
            const char *place = nrand48(random) % 2 ? "'allow': {'jni': true}"
                                                    : text("'cell': 'doomed %d'", done + i);
            victims[i] = load("Dozer", text("%s, 'args': ['keep:2', 'repeat:ping']", place));
            sleep_ns(nrand48(random) % (30 * MS));
            int request = raw_open(raw_head("GET", path_of(victims[i], "/threads"), ""));
            kill(pid_of(victims[i]), signals[(done + i) % 3]);
            close(request);
        }
        for (int i = 0; i < AT_ONCE; i++) {
            const char *reason = text_at(await_end(victims[i]), "reason");
#ifdef ATOLL_SANITIZE /* Until the VM has started, a sanitizer takes SIGSEGV in its own way. */
            expect_part(reason, "its cell ");
#else
            expect_part(reason, text("SIG%s", sigabbrev_np(signals[(done + i) % 3])));
#endif
            unload(victims[i]);
            cr_assert_not(is_there(pid_of(victims[i])));
        }
    }
}

SERVER_TEST(cell_deaths, many_cost_no_request_and_leak_nothing)
{
    enum { SPARE_DESCRIPTORS = 8, SPARE_MAPPINGS = 32, SPARE_KIB = 8 << 10 };
    int kills = is_full_run() ? 1000 : 20;
    unsigned short random[3] = {(unsigned short)getpid()};
    forbid_cores();
    server_start();
    static Load load; /* The client goes on after a failure. */
    load.connections[0] = dozer_connect(load_neighbour());
    load.connections[1] = dozer_connect(load_ready("Dozer", "'cell': 'apart'"));
    pthread_t client;
    cr_assert(pthread_create(&client, NULL, keep_asking, &load) == 0);
    kill_some(kills / 5, random);
    Holdings before = holdings();
    kill_some(kills, random);
    load.is_over = true;
    pthread_join(client, NULL);

    cr_assert(load.answers > 0 && load.failures == 0, "%ld failed", load.failures);
    cr_assert_eq(server_figure("cells"), 1);
    eventually(holdings().descriptors <= before.descriptors + SPARE_DESCRIPTORS);
    cr_assert_leq(holdings().threads, before.threads);
#ifndef ATOLL_SANITIZE
    cr_assert_leq(holdings().mappings, before.mappings + SPARE_MAPPINGS);
    eventually(holdings().anonymous_kib <= before.anonymous_kib + SPARE_KIB);
#endif
    Holdings after = holdings();
    printf("%d kills, %ld requests answered; descriptors %zu to %zu, mappings %zu to %zu, "
           "anonymous KiB %ld to %ld\n",
           kills, load.answers, before.descriptors, after.descriptors, before.mappings,
           after.mappings, before.anonymous_kib, after.anonymous_kib);
    close(load.connections[0]);
    close(load.connections[1]);
}
