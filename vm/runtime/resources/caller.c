#include "runtime/resources/caller.h"

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "base/out_bytes.h"
#include "base/parcel.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/resources/ledger.h"
#include "runtime/threads/blocking.h"

/* ---- Entering and leaving ---- */

/* Gives the calling thread a table of its own, with only the line in it, as descriptor 0. */
static bool keep_line(int line)
{
    return close_range(line + 1, ~0U, CLOSE_RANGE_UNSHARE) == 0 &&
           dup2(line, STDIN_FILENO) == STDIN_FILENO && close_range(1, ~0U, 0) == 0;
}

/* Each descriptor gets the number that it has in the caller. First all go above those numbers, so
 * that none is in another's way. Returns the line's new number, or -1. */
static int take_descriptors(void)
{
    int numbers[PARCEL_MOST_FDS];
    int fds[PARCEL_MOST_FDS];
    Parcel parcel = {numbers, sizeof numbers, fds, PARCEL_MOST_FDS, NULL};
    ssize_t size = parcel_receive(STDIN_FILENO, &parcel, MSG_DONTWAIT);
    if (size != (ssize_t)(parcel.fd_count * sizeof *numbers) || !size) {
        errno = size < 0 ? errno : EMFILE;
        return -1;
    }
    int above = (int)parcel.fd_count + 1;
    for (size_t i = 0; i < parcel.fd_count; i++)
        above = MAX(above, numbers[i] + 1);
    int line = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, above);
    for (size_t i = 0; i < parcel.fd_count; i++)
        fds[i] = fcntl(fds[i], F_DUPFD, above);
    close_range(0, above - 1, 0);
    for (size_t i = 0; i < parcel.fd_count; i++) {
        if (fds[i] < 0 || dup2(fds[i], numbers[i]) < 0)
            return -1;
        close(fds[i]);
    }
    return line;
}

/* One block, for free. */
static char **make_environment(AtollPairs env)
{
    size_t size = (env.count + 1) * sizeof(char *);
    for (size_t i = 0; i < env.count; i++)
        size += strlen(env.items[i].key) + sizeof "=" + strlen(env.items[i].value);
    char **list = malloc(size);
    if (!list)
        return NULL;
    char *text = (char *)(list + env.count + 1);
    for (size_t i = 0; i < env.count; i++) {
        list[i] = text;
        text = stpcpy(stpcpy(stpcpy(text, env.items[i].key), "="), env.items[i].value) + 1;
    }
    list[env.count] = NULL;
    return list;
}

/* What a process had before it was taken, and whose it is now. */
static struct {
    char **environment;
    pid_t host;
    _Atomic pid_t caller;
} loan;

static void give_back(void *environment, __attribute__((unused)) size_t size)
{
    loan.caller = 0;
    environ = loan.environment;
    free(environment);
}

/* Native code, or an operator, that signals this process means the program. */
static void pass_to_caller(int number)
{
    int saved = errno;
    pid_t caller = loan.caller;
    if (!caller || getpid() != loan.host || kill(caller, number) != 0) {
        signal(number, SIG_DFL);
        raise(number);
    }
    errno = saved;
}

static void divert_signals(void)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction action = {.sa_handler = pass_to_caller, .sa_flags = SA_RESTART | SA_ONSTACK};
    loan.host = getpid();
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        sigaction(ending[i], &action, NULL);
}

static bool take_process(Isolate *isolate)
{
    const AtollSpec *spec = &isolate->options->spec;
    char **list = make_environment(spec->env);
    if (!list || !ledger_add(isolate->resources.ledger, (void *)list, 0, give_back)) {
        free((void *)list);
        errno = ENOMEM;
        return false;
    }
    if (!loan.host)
        divert_signals();
    loan.caller = spec->caller.pid;
    loan.environment = environ;
    environ = list;
    umask(spec->caller.umask);
    return chdir(spec->cwd) == 0;
}

static bool take_umask(const AtollCaller *caller)
{
    if (!caller->has_other_umask)
        return true;
    if (unshare(CLONE_FS) != 0)
        return false;
    umask(caller->umask);
    return true;
}

int caller_enter(Isolate *isolate)
{
    const AtollSpec *spec = &isolate->options->spec;
    Resources *resources = &isolate->resources;
    if (!keep_line(spec->caller.line))
        return errno;
    resources->has_own_descriptors = true;
    resources->host_descriptors = 1;
    isolate->caller_line = take_descriptors();
    return isolate->caller_line >= 0 &&
                   (spec->allow_jni ? take_process(isolate) : take_umask(&spec->caller))
               ? 0
               : errno;
}

/* The directory is left, so that it can be unmounted. */
void caller_leave(Isolate *isolate)
{
    if (isolate_has_native_code(isolate))
        setlocale(LC_ALL, "C");
    isolate->life.has_freed_process = chdir("/") == 0;
}

/* ---- Requests ---- */

static bool send_request(Thread *t, CallerRequest request, int *fds, size_t fd_count)
{
    ssize_t size;
    BLOCKING_CALL(t, size,
                  parcel_send(t->isolate->caller_line,
                              (Parcel){&request, sizeof request, fds, fd_count, NULL}, 0));
    return size >= 0;
}

void caller_release_stream(const Isolate *isolate, int fd)
{
    CallerRequest request = {CALLER_RELEASE, .subject = fd};
    send(isolate->caller_line, &request, sizeof request, MSG_DONTWAIT | MSG_NOSIGNAL);
}

/* fds[0] is left for the socket. */
static int32_t ask_with(Thread *t, CallerRequest request, int *fds, size_t fd_count)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    fds[0] = ends[1];
    int32_t answer = send_request(t, request, fds, fd_count) ? -EPIPE : -errno;
    close(ends[1]);
    ssize_t size;
    if (!exception_is_death(t))
        BLOCKING_WAIT(t, size, recv(ends[0], &answer, sizeof answer, 0));
    close(ends[0]);
    errno = answer < 0 ? -answer : 0;
    return answer < 0 ? -1 : answer;
}

int32_t caller_ask(Thread *t, CallerRequest request)
{
    return ask_with(t, request, &(int){0}, 1);
}

bool caller_begin(Thread *t, const char *jdk_dir)
{
    const Options *options = t->isolate->options;
    CallerRequest request = {CALLER_BEGIN, .detail = options->reduces_signals};
    if (!options->spec.caller.speaks_first)
        return send_request(t, request, NULL, 0);
    int folder = open(jdk_dir, O_PATH | O_CLOEXEC);
    if (folder < 0)
        return false;
    bool has_begun = ask_with(t, request, (int[]){0, folder}, 2) >= 0;
    close(folder);
    return has_begun;
}

static int32_t add_texts(OutBytes *out, char *const *texts)
{
    int32_t count = 0;
    while (texts[count])
        out_bytes_text(out, texts[count++]);
    return count;
}

/* Arguments can be larger than a parcel, so they go in a file. */
int caller_start_child(Thread *t, const ChildPlan *plan, pid_t *pid)
{
    OutBytes text = {0};
    CallerRequest request = {.kind = CALLER_SPAWN};
    out_bytes_text(&text, plan->file);
    request.subject = add_texts(&text, plan->argv);
    request.detail = add_texts(&text, plan->envp);

    int fds[1 + SPAWN_FD_COUNT];
    int file = fds[1 + SPAWN_TEXT] = memfd_create("child", MFD_CLOEXEC);
    fds[1 + SPAWN_DIRECTORY] = plan->directory;
    memcpy(&fds[1 + SPAWN_STREAMS], plan->streams, sizeof plan->streams);
    int error = file < 0 ? errno : 0;
    if (!error && (text.has_failed || write(file, text.data, text.size) != (ssize_t)text.size))
        error = ENOMEM;
    out_bytes_free(&text);
    if (!error && (*pid = ask_with(t, request, fds, COUNT_OF(fds))) < 0)
        error = errno;
    if (file >= 0)
        close(file);
    return error;
}

static bool may_wait_for_ever(int fd)
{
    struct termios settings;
    return tcgetattr(fd, &settings) == 0 && !(fcntl(fd, F_GETFL) & O_NONBLOCK) &&
           ((settings.c_lflag & ICANON) || settings.c_cc[VMIN] > 0);
}

/* Input that has woken the thread may have been the shell's, and be gone by the time that the
 * program is in the foreground again. So it must be there both before the answer and after. */
bool caller_await_terminal(Thread *t)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    for (bool had_input = poll(&input, 1, 0) > 0;
         caller_ask(t, (CallerRequest){.kind = CALLER_AWAIT_FOREGROUND}) >= 0; had_input = true) {
        if (!may_wait_for_ever(STDIN_FILENO) || (had_input && poll(&input, 1, 0) > 0))
            return true;
        int ready;
        BLOCKING_WAIT(t, ready, poll(&input, 1, -1));
    }
    return false;
}
