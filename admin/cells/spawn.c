#include "admin/cells/spawn.h"

#include "admin/cells/fence.h"
#include "admin/support/error.h"
#include "base/text.h"
#include "cell/cell.h"
#include "cell/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

typedef enum { STEP_NONE, STEP_FENCE, STEP_DIRECTORY, STEP_EXEC } Step;

/* All that the child needs. It shares this memory until its exec, and so can say what has failed.
 */
typedef struct {
    int fds[CELL_FD_COUNT]; /* By their numbers in the cell; -1 for none. */
    Fence fence;
    const char *cwd;
    const char *argv[4];
    char **environment;
    volatile Step failed_step;
    volatile int error;
} Birth;

/* ---- The child ---- */

static bool place_descriptors(const Birth *birth)
{
    int copies[CELL_FD_COUNT];
    for (int fd = 0; fd < CELL_FD_COUNT; fd++) {
        copies[fd] = birth->fds[fd] < 0 ? -1 : fcntl(birth->fds[fd], F_DUPFD, CELL_FD_COUNT);
        if (birth->fds[fd] >= 0 && copies[fd] < 0)
            return false;
    }
    for (int fd = 0; fd < CELL_FD_COUNT; fd++) {
        if (copies[fd] < 0)
            close(fd);
        else if (dup2(copies[fd], fd) < 0)
            return false;
    }
    return close_range(CELL_FD_COUNT, ~0U, 0) == 0;
}

/* The fence comes before the exec, which may run a library that the environment names. The
 * executable is the running one, even if an upgrade has replaced its file. */
static Step become_cell(const Birth *birth)
{
    setsid();
    if (!fence_enter(&birth->fence))
        return STEP_FENCE;
    if (chdir(birth->cwd) != 0)
        return STEP_DIRECTORY;
    if (place_descriptors(birth))
        execve("/proc/self/exe", (char **)birth->argv, birth->environment);
    return STEP_EXEC;
}

/* A fork would copy the page tables of every isolate, and posix_spawn cannot enter a fence. */
static __attribute__((noinline)) pid_t fork_cell(Birth *birth)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    pid_t pid = vfork();
    if (pid == 0) {
        birth->failed_step = become_cell(birth);
        birth->error = errno;
        _exit(EXIT_FAILURE);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return pid;
}

/* The cell starts with every signal blocked. Returns -1 with birth->error set if it fails. */
static pid_t give_birth(Birth *birth)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    birth->failed_step = STEP_NONE;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t pid = fork_cell(birth);
    if (pid < 0)
        birth->error = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (birth->failed_step == STEP_NONE)
        return pid;
    waitpid(pid, NULL, 0);
    return -1;
}

/* ---- Preparing ---- */

static void free_texts(char **texts)
{
    for (size_t i = 0; texts && texts[i]; i++)
        free(texts[i]);
    free((void *)texts);
}

bool spawn_fixes_variable(const char *name)
{
    return starts_with(name, "LD_") || starts_with(name, "MALLOC_") ||
           !strcmp(name, "GLIBC_TUNABLES") || !strcmp(name, "GCONV_PATH") ||
           !strcmp(name, "LOCPATH") || !strcmp(name, "TZ");
}

static char **isolate_environment(AtollPairs env, bool is_spare)
{
    char **texts = calloc(env.count + 1, sizeof *texts);
    for (size_t i = 0, kept = 0; texts && i < env.count; i++) {
        if (is_spare && !spawn_fixes_variable(env.items[i].key))
            continue;
        if (asprintf(&texts[kept++], "%s=%s", env.items[i].key, env.items[i].value) < 0) {
            texts[kept - 1] = NULL;
            free_texts(texts);
            return NULL;
        }
    }
    return texts;
}

/* A shared cell finds libraries and locales as the server does. Atoll's own variables are left
 * out, since one may hold a token. */
static char **server_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    char **texts = calloc(count + 1, sizeof *texts);
    for (size_t i = 0, kept = 0; texts && i < count; i++) {
        if (!starts_with(environ[i], "ATOLL_") && !(texts[kept++] = strdup(environ[i]))) {
            free_texts(texts);
            return NULL;
        }
    }
    return texts;
}

/* The cell's own ends go in birth->fds. */
static bool open_ends(CellProcess *process, Birth *birth, bool is_sole)
{
    int ends[2];
    birth->fds[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    process->report = memfd_create("report", MFD_CLOEXEC);
    if (birth->fds[STDIN_FILENO] < 0 || process->report < 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    process->line = ends[0];
    birth->fds[CELL_LINE_FD] = ends[1];
    for (int i = 0; i < 2; i++) {
        int *sink = &birth->fds[STDOUT_FILENO + i];
        if (!is_sole) {
            *sink = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
            *sink = *sink < 0 ? open("/dev/null", O_WRONLY | O_CLOEXEC) : *sink;
        } else if (pipe2(ends, O_CLOEXEC) == 0) {
            fcntl(ends[0], F_SETFL, O_NONBLOCK);
            birth->fds[CELL_STDOUT_END_FD + i] = process->output[i] = ends[0];
            *sink = ends[1];
        }
        if (*sink < 0)
            return false;
    }
    birth->fds[CELL_REPORT_FD] = process->report;
    return true;
}

typedef struct {
    Path paths[4];
    FileGrant *grants;
    size_t count;
} Places;

/* A shared cell runs only Java code, which the VM keeps to its own folder and artifacts. */
static bool list_places(Places *places, const SpawnOrder *order)
{
    const AtollFiles *files = order->sole ? &order->sole->files : NULL;
    static const char *const names[] = {CELL_PAGING_FOLDER, CACHE_FOLDER, "work", "artifacts"};
    static const bool are_writable[] = {true, false, true, false};
    size_t named = files ? 2 : 4;
    places->grants = calloc(named + (files ? files->lent.count + 1 : 0), sizeof *places->grants);
    if (!places->grants)
        return false;
    for (size_t i = 0; i < named; i++) {
        places->paths[i] = data_dir_path(order->dir, "%s", names[i]);
        places->grants[places->count++] = (FileGrant){places->paths[i].text, are_writable[i]};
    }
    if (files)
        places->grants[places->count++] = (FileGrant){files->own_dir, true};
    for (size_t i = 0; files && i < files->lent.count; i++)
        places->grants[places->count++] = (FileGrant){files->lent.items[i], false};
    return true;
}

/* ---- Starting ---- */

static bool try_fence(CellProcess *process, Birth *birth, AtollError *error)
{
    if (strcmp(birth->cwd, "/") != 0 && fence_freezes(&birth->fence, birth->cwd) &&
        access(birth->cwd, W_OK) == 0)
        return error_set(error,
                         "its cwd %s holds the data directory, which this system can hide from "
                         "native code only by forbidding new files in that cwd; use another",
                         birth->cwd);
    birth->failed_step = STEP_FENCE;
    birth->error = fence_plan(&birth->fence);
    process->pid = birth->error ? -1 : give_birth(birth);
    fence_free(&birth->fence);
    if (process->pid > 0)
        return true;
    const char *cause = strerror(birth->error);
    if (birth->failed_step == STEP_DIRECTORY)
        return error_set(error, "cannot enter its working directory %s: %s", birth->cwd, cause);
    return error_set(error, "cannot %s: %s",
                     birth->failed_step == STEP_FENCE ? "keep its cell out of the data directory"
                                                      : "start a process for its cell",
                     cause);
}

/* ENOSPC is how user.max_user_namespaces forbids them. */
static bool is_refusal(int error)
{
    return error == EPERM || error == EACCES || error == EINVAL || error == ENOSPC ||
           error == ENOSYS;
}

static bool start_fenced(CellProcess *process, Birth *birth, const SpawnOrder *order,
                         AtollError *error)
{
    Fence *fence = &birth->fence;
    fence->kind = order->borrower
                      ? FENCE_NONE
                      : fence_choose(order->dir, order->sole, order->memory->mounts_are_refused);
    if (try_fence(process, birth, error))
        return true;
    if (fence->kind != FENCE_MOUNTS || birth->failed_step != STEP_FENCE ||
        !is_refusal(birth->error))
        return false;
    if (!atomic_exchange(&order->memory->mounts_are_refused, true))
        log_line("cells get no mounts of their own here: %s", strerror(birth->error));
    fence->kind = fence_choose(order->dir, order->sole, true);
    return try_fence(process, birth, error);
}

static bool watch_exit(CellProcess *process, AtollError *error)
{
    process->exit = pidfd_open(process->pid, 0);
    if (process->exit >= 0)
        return true;
    error_set(error, "cannot watch the process of its cell: %s", strerror(errno));
    kill(process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    return false;
}

bool spawn_cell(CellProcess *process, const SpawnOrder *order, AtollError *error)
{
    *process = (CellProcess){.exit = -1, .line = -1, .report = -1, .output = {-1, -1}};
    Places places = {0};
    Birth birth = {
        .cwd = order->sole ? order->sole->cwd : "/",
        .argv = {"atoll", CELL_COMMAND, order->name},
        .environment = order->sole       ? isolate_environment(order->sole->env, false)
                       : order->borrower ? isolate_environment(order->borrower->env, true)
                                         : server_environment(),
    };
    memset(birth.fds, -1, sizeof birth.fds);
    birth.fds[CELL_COMMONS_FD] = order->commons_fd;
    bool ok = (birth.environment && list_places(&places, order) &&
               open_ends(process, &birth, order->sole)) ||
              error_set(error, "cannot prepare its cell: %s", strerror(errno));
    if (ok) {
        process->has_paging_dir = mkdir(places.paths[0].text, 0700) == 0 || errno == EEXIST;
        birth.fence = (Fence){order->dir, places.grants, .place_count = places.count};
        ok = start_fenced(process, &birth, order, error) && watch_exit(process, error);
        if (ok && order->sole && birth.fence.kind == FENCE_NONE &&
            !atomic_exchange(&order->memory->has_warned, true))
            log_line("this system offers neither Landlock nor mounts, so native code can read the "
                     "data directory");
        process->needs_own_temp = fence_freezes(&birth.fence, "/tmp");
    }
    for (int fd = 0; fd <= CELL_LINE_FD; fd++) {
        if (birth.fds[fd] >= 0)
            close(birth.fds[fd]);
    }
    free_texts(birth.environment);
    free(places.grants);
    if (!ok)
        spawn_close(process);
    return ok;
}

void spawn_close(CellProcess *process)
{
    int *fds[] = {&process->exit, &process->line, &process->report, &process->output[0],
                  &process->output[1]};
    for (size_t i = 0; i < sizeof fds / sizeof *fds; i++) {
        if (*fds[i] >= 0)
            close(*fds[i]);
        *fds[i] = -1;
    }
}
