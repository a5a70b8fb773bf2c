/* Killing a group while its last tie to the session exits, which makes the kernel hang up on it. */
#include "base/process_tree.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROUNDS = 300, PATIENCE_MS = 10000 };

static pid_t fork_into(pid_t group)
{
    pid_t pid = fork();
    setpgid(pid, group);
    return pid;
}

/* Starts a member of the group that starts a process in a group of its own. Both hold `alive`. */
static void start_stray(int alive)
{
    int ready[2];
    char byte = 0;
    if (pipe(ready) < 0)
        _exit(1);
    if (fork() == 0) {
        if (fork() == 0 && (setpgid(0, 0) < 0 || write(ready[1], &byte, 1) < 0))
            _exit(1);
        sleep(2 * PATIENCE_MS / 1000);
        _exit(0);
    }
    _exit(read(ready[0], &byte, 1) < 0 || write(alive, &byte, 1) < 0);
}

Test(process_tree, a_hang_up_lets_no_descendant_escape)
{
    for (int round = 0; round < ROUNDS; round++) {
        int alive[2];
        cr_assert_eq(pipe(alive), 0);
        pid_t leader = fork_into(0);
        if (leader == 0)
            _exit(0);
        waitid(P_PID, (id_t)leader, &(siginfo_t){0}, WEXITED | WNOWAIT);
        pid_t tie = fork_into(leader);
        if (tie == 0)
            start_stray(alive[1]);
        close(alive[1]);

        char byte;
        cr_assert_eq(read(alive[0], &byte, 1), 1);
        process_kill_group(leader);
        cr_assert_eq(poll(&(struct pollfd){alive[0], POLLIN, 0}, 1, PATIENCE_MS), 1,
                     "a process outlived round %d", round);
        close(alive[0]);
        waitpid(tie, NULL, 0);
        waitpid(leader, NULL, 0);
    }
}
