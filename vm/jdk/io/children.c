#include "jdk/io/children.h"

#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process_tree.h"
#include "host/confinement.h"
#include "jdk/instrument/attach_listener.h"
#include "jdk/io/path.h"
#include "runtime/resources/notices.h"

enum { STREAM_COUNT = 3, NOT_A_CHILD = -2 };

/* ---- The ledger ---- */

/* Until a child is reaped, its id cannot be reused for another process or group, so killing by id
 * is safe. */
static void kill_and_reap(pid_t pid)
{
    process_kill_tree(pid);
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* The ledger's key for a child. A group's leader has an extra bit set, so children_include does not
 * count it. */
static void *child_key(pid_t pid, bool is_leader)
{
    return (void *)((intptr_t)is_leader << 32 | pid);
}

static void release_child(void *key, UNUSED size_t size)
{
    kill_and_reap((pid_t)(intptr_t)key);
}

/* Puts the child on the ledger. Returns 0, or an errno value after killing the child. */
static int list_child(const Thread *t, pid_t pid, bool is_leader)
{
    if (ledger_add(t->isolate->resources.ledger, child_key(pid, is_leader), 0, release_child))
        return 0;
    kill_and_reap(pid);
    return ENOMEM;
}

bool children_include(const Thread *t, pid_t pid)
{
    return isolate_owns_process(t->isolate) ||
           (pid > 0 &&
            ledger_contains(t->isolate->resources.ledger, child_key(pid, false), release_child));
}

/* A hosted isolate's children share a process group, so that the processes they leave running can
 * be killed too. The group's leader exits at once but is reaped only when the isolate ends, which
 * keeps the group's id from being reused. Returns 0 or an errno value. */
static int ensure_group(Thread *t)
{
    if (t->isolate->resources.child_group)
        return 0;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *argv[] = {"sh", "-c", "", NULL};
    pid_t leader;
    int error = SYSTEM_CALL_ONCE(
        t, posix_spawn(&leader, _PATH_BSHELL, NULL, &attributes, argv, (char *[]){NULL}));
    posix_spawnattr_destroy(&attributes);
    if (!error)
        error = list_child(t, leader, true);
    if (!error) /* If another thread was first, this group merely stays empty. */
        atomic_compare_exchange_strong(&t->isolate->resources.child_group, &(int){0}, leader);
    return error;
}

/* ---- Starting ---- */

typedef struct {
    char **argv; /* argv[-1] is spare, for the shell; see spawn. */
    char **envp;
    char *file; /* The program's path, or the candidate on PATH that is being tried. */
    int directory;
    int child_ends[STREAM_COUNT];
    int own_ends[STREAM_COUNT]; /* -1 for a stream that is not a new pipe. */
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t pid;
} Launch;

/* Splits a byte[] of terminated strings into a list that starts with `spare` empty places. */
static char **split_block(Thread *t, Handle block, int32_t count, size_t spare)
{
    char *text = bytes_to_text(t, block);
    char **list = text ? scratch_alloc(t, (spare + count + 1) * sizeof *list) : NULL;
    if (!list)
        return NULL;
    for (int32_t i = 0; i < count; i++, text += strlen(text) + 1)
        list[spare + i] = text;
    list[spare + count] = NULL;
    return list;
}

static char **own_environment(Thread *t)
{
    AtollPairs env = isolate_spec(t)->env;
    char **list = scratch_alloc(t, (env.count + 1) * sizeof *list);
    if (!list)
        return NULL;
    for (size_t i = 0; i < env.count; i++) {
        list[i] = scratch_printf(t, "%s=%s", env.items[i].key, env.items[i].value);
        if (!list[i])
            return NULL;
    }
    list[env.count] = NULL;
    return list;
}

/* This and the next three return 0 or an errno value. A stream of -1 asks for a pipe. */
static int connect_streams(Thread *t, Launch *launch, const int32_t *streams)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        int ends[2];
        if (streams[i] >= 0) {
            launch->child_ends[i] = stdio_pipe_to(t, streams[i]);
            if (launch->child_ends[i] < 0)
                return errno;
        } else if (pipe2(ends, O_CLOEXEC) == 0 && descriptors_admit_pair(t, ends)) {
            launch->child_ends[i] = ends[i != STDIN_FILENO];
            launch->own_ends[i] = ends[i == STDIN_FILENO];
        } else {
            return errno;
        }
    }
    return 0;
}

static int plan_child(Thread *t, Launch *launch, bool merges_errors)
{
    /* The VM ignores some signals that java handles. A child inherits an ignored signal but not a
     * handler, so those signals are reset to their defaults. */
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&launch->attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    if (isolate_is_hosted(t->isolate))
        sigfillset(&signals); /* A server ignores many more. */
    posix_spawnattr_setsigdefault(&launch->attributes, &signals);

    short flags = POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
    int error = 0;
    if (isolate_is_hosted(t->isolate)) {
        flags |= POSIX_SPAWN_SETPGROUP;
        error = ensure_group(t);
        posix_spawnattr_setpgroup(&launch->attributes, t->isolate->resources.child_group);
    }
    posix_spawnattr_setflags(&launch->attributes, flags);

    if (!error)
        error = posix_spawn_file_actions_addfchdir_np(&launch->actions, launch->directory);
    for (int i = 0; i < STREAM_COUNT && !error; i++) {
        int source = i == STDERR_FILENO && merges_errors ? STDOUT_FILENO : launch->child_ends[i];
        error = posix_spawn_file_actions_adddup2(&launch->actions, source, i);
    }
    return error ? error : posix_spawn_file_actions_addclosefrom_np(&launch->actions, STREAM_COUNT);
}

/* As with execvp, a file in no executable format is run as a shell script. */
static int spawn(void *argument)
{
    Launch *launch = argument;
    char *file = launch->file;
    char **argv = launch->argv;
    int error =
        posix_spawn(&launch->pid, file, &launch->actions, &launch->attributes, argv, launch->envp);
    if (error != ENOEXEC)
        return error;

    char *name = argv[0];
    argv[-1] = _PATH_BSHELL;
    argv[0] = file;
    error = posix_spawn(&launch->pid, _PATH_BSHELL, &launch->actions, &launch->attributes, argv - 1,
                        launch->envp);
    argv[0] = name;
    return error;
}

/* Runs as a blocking call, so it must not touch the heap. */
static int spawn_file(const Isolate *isolate, Launch *launch, char *file)
{
    if (faccessat(launch->directory, file, F_OK, 0) < 0)
        return errno; /* Much cheaper than finding out in a new process. */
    launch->file = file;
    return confinement_start_child(isolate, spawn, launch);
}

/* Searches the isolate's PATH, not the child's. */
static int spawn_program(Thread *t, Launch *launch)
{
    char *program = launch->argv[0];
    if (!*program || strchr(program, '/'))
        return SYSTEM_CALL_ONCE(t, spawn_file(t->isolate, launch, program));

    const char *folder = options_env(t->isolate->options, "PATH");
    int failure = ENOENT;
    for (folder = folder ? folder : ":/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char *file = scratch_printf(t, "%.*s%s/%s", length, folder, length ? "" : ".", program);
        if (!file || exception_pending(t))
            return ENOMEM;
        int error = SYSTEM_CALL_ONCE(t, spawn_file(t->isolate, launch, file));
        if (error == EACCES)
            failure = EACCES;
        else if (error != ENOENT && error != ENOTDIR && error != ELOOP && error != ENAMETOOLONG)
            return error;
        folder += length;
        if (!*folder)
            return failure;
    }
}

static int launch_child(Thread *t, Launch *launch, const char *directory, const int32_t *streams,
                        bool merges_errors)
{
    launch->directory = path_open(t, AT_FDCWD, directory, O_PATH | O_DIRECTORY, 0);
    if (launch->directory < 0)
        return errno;
    posix_spawn_file_actions_init(&launch->actions);
    posix_spawnattr_init(&launch->attributes);

    int error = connect_streams(t, launch, streams);
    if (!error)
        error = plan_child(t, launch, merges_errors);
    if (!error) {
        attach_listener_expect_child(t, launch->argv);
        error = spawn_program(t, launch);
    }
    if (!error && isolate_is_hosted(t->isolate))
        error = list_child(t, launch->pid, false);

    posix_spawnattr_destroy(&launch->attributes);
    posix_spawn_file_actions_destroy(&launch->actions);
    close(launch->directory);
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (launch->own_ends[i] >= 0)
            close(launch->child_ends[i]);
        if (launch->own_ends[i] >= 0 && error)
            close(launch->own_ends[i]);
    }
    return error;
}

/* Replaces each element of streams by the parent's end of its pipe, or by -1 if it has no new
 * pipe. */
static int32_t process_start(Thread *t, UNUSED Handle self, UNUSED int32_t mechanism,
                             UNUSED Handle helper, Handle program, Handle arguments,
                             int32_t argument_count, Handle variables, int32_t variable_count,
                             Handle directory, Handle streams, bool merges_errors)
{
    if (!isolate_spec(t)->allow_exec) {
        notice_met(t->isolate, MET_EXEC, bytes_to_text(t, program));
        exception_throw(t, JDK_IO_EXCEPTION,
                        "this isolate may not start processes, since allow.exec is false");
        return -1;
    }
    char **words = split_block(t, arguments, argument_count, 2);
    if (!words)
        return -1;
    Launch launch = {.argv = words + 1, .own_ends = {-1, -1, -1}};
    launch.argv[0] = bytes_to_text(t, program);
    launch.envp =
        handle_get(variables) ? split_block(t, variables, variable_count, 0) : own_environment(t);
    const char *folder = handle_get(directory) ? bytes_to_text(t, directory) : ".";
    if (!launch.argv[0] || !launch.envp || !folder)
        return -1;

    int32_t wanted[STREAM_COUNT];
    memcpy(wanted, ARRAY_DATA(handle_get(streams), int32_t), sizeof wanted);
    int error = launch_child(t, &launch, folder, wanted, merges_errors);
    if (error) {
        exception_throw(t, JDK_IO_EXCEPTION, "error=%d, %s", error, strerror(error));
        return -1;
    }
    memcpy(ARRAY_DATA(handle_get(streams), int32_t), launch.own_ends, sizeof launch.own_ends);
    return launch.pid;
}

/* If the process was started with SIGCHLD ignored, the kernel would discard exit statuses. */
static void process_init(void)
{
    struct sigaction action;
    if (sigaction(SIGCHLD, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
        signal(SIGCHLD, SIG_DFL);
}

static const Native process_natives[] = {
    NATIVE("forkAndExec(ILLLILILLZ)I", process_start),
    NATIVE("init()V", process_init),
};

/* ---- Waiting ---- */

/* Returns the exit status or, as in a shell, 128 plus the signal that killed the process. */
static int32_t handle_wait(Thread *t, int64_t pid, bool reaps)
{
    if (!children_include(t, (pid_t)pid))
        return NOT_A_CHILD;
    siginfo_t info = {0};
    if (SYSTEM_CALL(t, waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT)) < 0)
        return errno == ECHILD ? NOT_A_CHILD : -1;
    if (reaps) {
        ledger_remove(t->isolate->resources.ledger, child_key((pid_t)pid, false), release_child);
        waitpid((pid_t)pid, NULL, WNOHANG);
    }
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

int children_run_command(Thread *t, const char *command)
{
    static const int32_t streams[STREAM_COUNT] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    char *words[] = {NULL, _PATH_BSHELL, "-c", (char *)command, NULL};
    Launch launch = {.argv = words + 1, .envp = own_environment(t), .own_ends = {-1, -1, -1}};
    int error = launch.envp ? launch_child(t, &launch, ".", streams, false) : ENOMEM;
    if (!error)
        handle_wait(t, launch.pid, true);
    return error;
}

static const Native handle_natives[] = {
    NATIVE("waitForProcessExit0(JZ)I", handle_wait),
};

const NativeClass child_natives[] = {
    NATIVE_CLASS("java/lang/ProcessImpl", process_natives),
    NATIVE_CLASS("java/lang/ProcessHandleImpl", handle_natives),
    {0},
};
