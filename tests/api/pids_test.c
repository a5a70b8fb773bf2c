/* An isolate's process id is its own, and no real process's. */
#include "tests/api/support/client.h"

#include <errno.h>
#include <stdlib.h>

#define PID_MAX_LIMIT (1 << 22)

static pid_t pid_of(const json_t *holder)
{
    long pid = strtol(logs_of(holder), NULL, 10);
    cr_assert(pid > PID_MAX_LIMIT && pid <= INT32_MAX, "the pid is %ld", pid);
    return (pid_t)pid;
}

static json_t *hold(void)
{
    return load_ready("Pids", "'args': ['hold']");
}

SERVER_TEST(pids, a_signal_to_one_reaches_nobody)
{
    server_start();
    pid_t pid = pid_of(hold());
    cr_expect_neq(pid_of(hold()), pid);
    cr_expect(kill(pid, 0) < 0 && errno == ESRCH);
}

static void watch_from(const char *place)
{
    json_t *holder = hold();
    json_t *watcher =
        load_ready("Pids", text("'args': ['await', '%d'], %s", pid_of(holder), place));
    unload(holder);
    view(watcher, "/wait?timeout=120");
    expect_text(logs_of(watcher),
                "in /proc true, destroyed false, command false\nalive false, in /proc false\n");
}

SERVER_TEST(pids, one_is_alive_as_long_as_its_isolate)
{
    server_start();
    watch_from("'allow': {'exec': true}");
    watch_from("'allow': {'exec': true}, 'cell': 'apart'");
    watch_from("'allow': {'exec': true, 'jni': true}");
}

SERVER_TEST(pids, one_dies_with_its_cell)
{
    server_start();
    json_t *holder = load_ready("Pids", "'args': ['hold'], 'cell': 'doomed'");
    json_t *watcher = load_ready("Pids", text("'args': ['await', '%d']", pid_of(holder)));
    kill((pid_t)number_at(holder, "pid"), SIGKILL);
    view(watcher, "/wait?timeout=120");
    expect_part(logs_of(watcher), "\nalive false, in /proc false\n");
}

SERVER_TEST(pids, the_next_server_gives_out_others)
{
    server_start();
    pid_t pid = pid_of(hold());
    server_end(SIGTERM);
    server_start();
    cr_expect_neq(pid_of(hold()), pid);
    expect_text(logs_of(run("Pids", text("'args': ['find', '%d']", pid))),
                "alive false, in /proc false\n");
}
