#include "base/child.h"

#include <errno.h>
#include <paths.h>
#include <spawn.h>

/* java handles SIGPIPE and SIGXFSZ, so its children have the defaults for those. */
static void plan_attributes(const ChildPlan *plan, posix_spawnattr_t *attributes)
{
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    if (plan->ignores_nothing)
        sigfillset(&signals);
    posix_spawnattr_setsigdefault(attributes, &signals);
    posix_spawnattr_setpgroup(attributes, plan->group);
    posix_spawnattr_setflags(attributes, (short)(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                                 (plan->group ? POSIX_SPAWN_SETPGROUP : 0)));
}

static int plan_descriptors(const ChildPlan *plan, posix_spawn_file_actions_t *actions)
{
    int error = posix_spawn_file_actions_addfchdir_np(actions, plan->directory);
    for (int i = 0; i < CHILD_STREAMS && !error; i++)
        error = posix_spawn_file_actions_adddup2(actions, plan->streams[i], i);
    return error ? error : posix_spawn_file_actions_addclosefrom_np(actions, CHILD_STREAMS);
}

int child_start(const ChildPlan *plan, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    plan_attributes(plan, &attributes);
    char **argv = plan->argv;
    int error = plan_descriptors(plan, &actions);
    if (!error)
        error = posix_spawn(pid, plan->file, &actions, &attributes, argv, plan->envp);
    if (error == ENOEXEC) {
        char *name = argv[0];
        argv[-1] = _PATH_BSHELL;
        argv[0] = plan->file;
        error = posix_spawn(pid, _PATH_BSHELL, &actions, &attributes, argv - 1, plan->envp);
        argv[0] = name;
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

void child_keep_statuses(void)
{
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
}
