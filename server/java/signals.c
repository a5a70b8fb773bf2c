#include "server/java/signals.h"

#include "admin/java/protocol.h"
#include "base/caller_line.h"
#include "base/child.h"
#include "server/jdk_tools.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

static const int ending[] = {SIGHUP, SIGINT, SIGTERM};

static struct {
    int fd;
    sigset_t held;
    sigset_t mask_before;
    bool has_begun;
    sigset_t handled; /* By the program. */
} signals;

static bool is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool is_ending(int number)
{
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++) {
        if (number == ending[i])
            return true;
    }
    return false;
}

bool signals_hold(void)
{
    static const int held[] = {SIGHUP,  SIGINT,  SIGTERM, SIGQUIT, SIGCHLD, SIGPIPE,
                               SIGXFSZ, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigemptyset(&signals.handled);
    sigemptyset(&signals.held);
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        sigaddset(&signals.held, held[i]);
    sigprocmask(SIG_BLOCK, &signals.held, &signals.mask_before);
    signals.fd = signalfd(-1, &signals.held, SFD_CLOEXEC | SFD_NONBLOCK);
    return signals.fd >= 0;
}

void signals_release(void)
{
    close(signals.fd);
    sigprocmask(SIG_SETMASK, &signals.mask_before, NULL);
}

int signals_fd(void)
{
    return signals.fd;
}

/* ---- What the program asks for ---- */

/* A signal that nohup or a shell has set to be ignored stays ignored, except SIGQUIT. */
void signals_begin(bool are_reduced)
{
    signals.has_begun = true;
    child_keep_statuses();
    if (are_reduced)
        return;
    jdk_tools_invite();
    sigaddset(&signals.handled, SIGQUIT);
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++) {
        if (!is_ignored(ending[i]))
            sigaddset(&signals.handled, ending[i]);
    }
}

/* The real disposition follows, since children inherit it. */
int32_t signals_handle(int number, int32_t handler)
{
    bool was_ignored = is_ignored(number);
    if (was_ignored && is_ending(number))
        return HANDLER_IGNORE;
    bool was_handled = sigismember(&signals.handled, number) == 1;
    if (signal(number, handler == HANDLER_IGNORE ? SIG_IGN : SIG_DFL) == SIG_ERR)
        return -errno;
    sigdelset(&signals.handled, number);
    if (handler == HANDLER_JAVA) {
        sigaddset(&signals.handled, number);
        sigaddset(&signals.held, number);
        sigprocmask(SIG_BLOCK, &signals.held, NULL);
        signalfd(signals.fd, &signals.held, 0);
    }
    return was_handled ? HANDLER_JAVA : was_ignored ? HANDLER_IGNORE : HANDLER_DEFAULT;
}

/* ---- Taking signals ---- */

static void note(int server, CommandNoteKind kind, int number)
{
    if (signals.has_begun)
        send(server, &(CommandNote){kind, (uint8_t)number}, sizeof(CommandNote), MSG_NOSIGNAL);
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static void take_default_action(int number)
{
    sigset_t set = only(number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

/* java does nothing on SIGPIPE and SIGXFSZ. */
static void take(int server, int number)
{
    bool stops = number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
    if (sigismember(&signals.handled, number) == 1) {
        note(server, NOTE_SIGNAL, number);
    } else if (stops && !is_ignored(number)) {
        note(server, NOTE_PAUSE, 0);
        take_default_action(number);
        note(server, NOTE_RESUME, 0);
    } else if (number != SIGPIPE && number != SIGXFSZ && number != SIGCHLD && number != SIGCONT) {
        take_default_action(number);
    }
}

/* Returns those that there were. */
static sigset_t take_all(int server)
{
    sigset_t taken;
    sigemptyset(&taken);
    for (struct signalfd_siginfo info; read(signals.fd, &info, sizeof info) == sizeof info;) {
        sigaddset(&taken, (int)info.ssi_signo);
        take(server, (int)info.ssi_signo);
    }
    return taken;
}

bool signals_take(int server)
{
    sigset_t taken = take_all(server);
    return sigismember(&taken, SIGCHLD) == 1;
}

/* As the kernel does for a read. If the group is not stopped and continued, it is orphaned or
 * ignores the signal. */
int32_t signals_await_foreground(int server)
{
    for (pid_t group; (group = tcgetpgrp(STDIN_FILENO)) > 0 && group != getpgrp();) {
        kill(0, SIGTTIN);
        sigset_t taken = take_all(server);
        if (sigismember(&taken, SIGCHLD) == 1)
            raise(SIGCHLD);
        if (sigismember(&taken, SIGCONT) != 1)
            return -EIO;
    }
    return 0;
}
