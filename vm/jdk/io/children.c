#include "jdk/io/children.h"

#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/process_tree.h"
#include "host/confinement.h"
#include "jdk/instrument/attach_listener.h"
#include "jdk/io/path.h"
#include "jdk/release.h"
#include "runtime/resources/caller.h"
#include "runtime/resources/journal.h"
#include "runtime/resources/notices.h"

enum { NOT_A_CHILD = -2 };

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
    ChildPlan plan;
    int own_ends[CHILD_STREAMS]; /* -1 for a stream that is not a new pipe. */
    bool merges_errors;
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

/* A child of a restored program has no aliases, so it is told the actual paths. */
static bool follow_aliases(Thread *t, char **words)
{
    const Aliases *aliases = &t->isolate->snapshot.aliases;
    for (char **word = words; aliases->count && *word; word++) {
        for (uint32_t i = aliases->count; i-- > 0;) {
            const PathAlias *alias = &aliases->items[i];
            size_t length = strlen(alias->named);
            for (const char *at = *word; (at = strstr(at, alias->named));) {
                int before = (int)(at - *word);
                at += length;
                if (!strchr("/:;, \"'", *at))
                    continue;
                if (!(*word = scratch_printf(t, "%.*s%s%s", before, *word, alias->actual, at)))
                    return false;
                at = *word + before + strlen(alias->actual);
            }
        }
    }
    return true;
}

/* This and the next three return 0 or an errno value. A stream of -1 asks for a pipe. */
static int connect_streams(Thread *t, Launch *launch, const int32_t *streams)
{
    for (int i = 0; i < CHILD_STREAMS; i++) {
        int ends[2];
        if (streams[i] >= 0) {
            launch->plan.streams[i] = stdio_pipe_to(t, streams[i]);
            if (launch->plan.streams[i] < 0)
                return errno;
        } else if (pipe2(ends, O_CLOEXEC) == 0 && descriptors_admit_pair(t, ends)) {
            launch->plan.streams[i] = ends[i != STDIN_FILENO];
            launch->own_ends[i] = ends[i == STDIN_FILENO];
        } else {
            return errno;
        }
    }
    return 0;
}

static int spawn(void *argument)
{
    Launch *launch = argument;
    return child_start(&launch->plan, &launch->pid);
}

static int spawn_file(Thread *t, Launch *launch, char *file)
{
    if (SYSTEM_CALL(t, faccessat(launch->plan.directory, file, F_OK, 0)) < 0)
        return errno; /* Much cheaper than finding out in a new process. */
    Launch attempt = *launch;
    attempt.plan.file = file;
    if (launch->merges_errors)
        attempt.plan.streams[STDERR_FILENO] = attempt.plan.streams[STDOUT_FILENO];
    int error = isolate_has_callers_children(t->isolate)
                    ? caller_start_child(t, &attempt.plan, &attempt.pid)
                    : SYSTEM_CALL_ONCE(t, confinement_start_child(t->isolate, spawn, &attempt));
    launch->pid = attempt.pid;
    return error;
}

/* Searches the isolate's PATH, not the child's. */
static int spawn_program(Thread *t, Launch *launch)
{
    char *program = launch->plan.argv[0];
    if (!*program || strchr(program, '/'))
        return spawn_file(t, launch, program);

    const char *folder = options_env(t->isolate->options, "PATH");
    int failure = ENOENT;
    for (folder = folder ? folder : ":/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        char *file = scratch_printf(t, "%.*s%s/%s", length, folder, length ? "" : ".", program);
        if (!file || exception_pending(t))
            return ENOMEM;
        int error = spawn_file(t, launch, file);
        if (error == EACCES)
            failure = EACCES;
        else if (error != ENOENT && error != ENOTDIR && error != ELOOP && error != ENAMETOOLONG)
            return error;
        folder += length;
        if (!*folder)
            return failure;
    }
}

/* A hosted isolate's children end with it, unless they are its caller's. */
static int launch_child(Thread *t, Launch *launch, const char *directory, const int32_t *streams)
{
    journal_obstruct(t->isolate->snapshot.journal,
                     "it has started a process, and nobody knows which files that has read");
    launch->plan.directory = path_open(t, AT_FDCWD, directory, O_PATH | O_DIRECTORY, 0);
    if (launch->plan.directory < 0)
        return errno;
    bool is_kept = isolate_is_hosted(t->isolate) && !isolate_has_callers_children(t->isolate);
    int error = connect_streams(t, launch, streams);
    if (!error && is_kept)
        error = ensure_group(t);
    launch->plan.group = t->isolate->resources.child_group;
    launch->plan.ignores_nothing = is_kept; /* A server ignores many signals. */
    if (!error) {
        attach_listener_expect_child(t, launch->plan.argv);
        error = spawn_program(t, launch);
    }
    if (!error && is_kept)
        error = list_child(t, launch->pid, false);

    close(launch->plan.directory);
    for (int i = 0; i < CHILD_STREAMS; i++) {
        if (launch->own_ends[i] >= 0)
            close(launch->plan.streams[i]);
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
    Launch launch = {
        .plan.argv = words + 1, .own_ends = {-1, -1, -1}, .merges_errors = merges_errors};
    launch.plan.argv[0] = bytes_to_text(t, program);
    launch.plan.envp =
        handle_get(variables) ? split_block(t, variables, variable_count, 0) : own_environment(t);
    const char *folder = handle_get(directory) ? bytes_to_text(t, directory) : ".";
    if (!launch.plan.argv[0] || !launch.plan.envp || !folder)
        return -1;

    if (!follow_aliases(t, launch.plan.argv) || !follow_aliases(t, launch.plan.envp))
        return -1;
    int32_t wanted[CHILD_STREAMS];
    memcpy(wanted, ARRAY_DATA(handle_get(streams), int32_t), sizeof wanted);
    int error = launch_child(t, &launch, folder, wanted);
    if (error) {
        exception_throw(t, JDK_IO_EXCEPTION,
                        release_is(IN_17) ? "error=%d, %s" : "Exec failed, error: %d (%s) ", error,
                        strerror(error));
        return -1;
    }
    memcpy(ARRAY_DATA(handle_get(streams), int32_t), launch.own_ends, sizeof launch.own_ends);
    return launch.pid;
}

static const Native process_natives[] = {
    NATIVE("forkAndExec(ILLLILILLZ)I", process_start),
    NATIVE("init()V", child_keep_statuses),
};

/* ---- Waiting ---- */

/* Returns what child_status does. */
static int32_t handle_wait(Thread *t, int64_t pid, bool reaps)
{
    if (isolate_has_callers_children(t->isolate)) {
        int32_t status = caller_ask(t, (CallerRequest){CALLER_WAIT, (pid_t)pid, reaps});
        return status < 0 && errno == ECHILD ? NOT_A_CHILD : status;
    }
    if (!children_include(t, (pid_t)pid))
        return NOT_A_CHILD;
    siginfo_t info = {0};
    if (SYSTEM_CALL(t, waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT)) < 0)
        return errno == ECHILD ? NOT_A_CHILD : -1;
    if (reaps) {
        ledger_remove(t->isolate->resources.ledger, child_key((pid_t)pid, false), release_child);
        waitpid((pid_t)pid, NULL, WNOHANG);
    }
    return child_status(&info);
}

int children_run_command(Thread *t, const char *command)
{
    static const int32_t streams[CHILD_STREAMS] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    char *words[] = {NULL, _PATH_BSHELL, "-c", (char *)command, NULL};
    Launch launch = {.plan = {.argv = words + 1, .envp = own_environment(t)},
                     .own_ends = {-1, -1, -1}};
    int error = launch.plan.envp ? launch_child(t, &launch, ".", streams) : ENOMEM;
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
