#include "server/java/stand_in.h"

#include "base/parcel.h"
#include "server/java/offspring.h"
#include "server/java/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PATIENCE_MS = 10000 };

typedef struct {
    int server;
    int line; /* -1 once its other end has gone. */
    bool has_begun;
    BeginHook *on_begin;
    void *context;
} StandIn;

static void release_stream(int fd)
{
    int null = fd >= STDIN_FILENO && fd <= STDERR_FILENO ? open("/dev/null", O_RDWR) : -1;
    if (null < 0)
        return;
    dup2(null, fd);
    close(null);
}

static int32_t find_answer(const StandIn *self, CallerRequest request, const int *fds, size_t count)
{
    switch (request.kind) {
    case CALLER_BEGIN:
        return 0;
    case CALLER_HANDLE:
        return signals_handle(request.subject, request.detail);
    case CALLER_SPAWN:
        return count == SPAWN_FD_COUNT ? offspring_start(request, fds) : -EMFILE;
    case CALLER_AWAIT_FOREGROUND:
        return signals_await_foreground(self->server);
    case CALLER_DETACH:
        return setsid() < 0 ? -errno : getpid();
    default:
        return -ENOSYS;
    }
}

static void serve_request(StandIn *self, CallerRequest request, const int *fds, size_t count)
{
    if (request.kind == CALLER_BEGIN) {
        self->has_begun = true;
        self->on_begin(self->context, count > 1 ? fds[1] : -1);
        signals_begin(request.detail);
    }
    if (request.kind == CALLER_RELEASE) {
        release_stream(request.subject);
    } else if (count && request.kind == CALLER_WAIT) {
        offspring_await(request, fds[0]);
        return;
    } else if (count) {
        int32_t answer = find_answer(self, request, fds + 1, count - 1);
        send(fds[0], &answer, sizeof answer, MSG_NOSIGNAL);
    }
    while (count > 0)
        close(fds[--count]);
}

static void serve_line(StandIn *self)
{
    while (self->line >= 0) {
        CallerRequest request = {0};
        int fds[1 + SPAWN_FD_COUNT];
        Parcel parcel = {&request, sizeof request, fds, sizeof fds / sizeof *fds, NULL};
        ssize_t size = parcel_receive(self->line, &parcel, MSG_DONTWAIT);
        if (size < 0 && errno == EAGAIN)
            return;
        if (size > 0)
            serve_request(self, request, fds, parcel.fd_count);
        else
            self->line = -1;
    }
}

/* A program that has not begun by now never will, since it cannot say so any more. */
static void close_line(StandIn *self)
{
    shutdown(self->line, SHUT_RD);
    serve_line(self);
}

/* Whatever has kept a program from beginning, such as a cell that has just died, need not keep it
 * from running elsewhere. */
static void read_outcome(StandIn *self, CommandOutcome *outcome)
{
    *outcome = (CommandOutcome){0};
    ssize_t size = recv(self->server, outcome, sizeof *outcome - 1, 0);
    bool has_gone = size <= (ssize_t)offsetof(CommandOutcome, reason);
    close_line(self);
    if (has_gone)
        *outcome = (CommandOutcome){OUTCOME_ENDED, 128 + SIGKILL, "the server has gone"};
    if (outcome->kind == OUTCOME_ENDED && !self->has_begun)
        outcome->kind = has_gone ? OUTCOME_CLOSING : OUTCOME_REFUSED;
}

/* The line comes first: a signal that was sent after the program had begun must find it so. */
void stand_in(int server, int line, bool is_patient, BeginHook *on_begin, void *context,
              CommandOutcome *outcome)
{
    StandIn self = {server, line, false, on_begin, context};
    for (;;) {
        struct pollfd sources[] = {
            {self.line, POLLIN, 0}, {signals_fd(), POLLIN, 0}, {server, POLLIN, 0}};
        int patience_ms = is_patient || self.has_begun ? -1 : PATIENCE_MS;
        if (poll(sources, sizeof sources / sizeof *sources, patience_ms) == 0) {
            close_line(&self);
            *outcome = (CommandOutcome){OUTCOME_REFUSED, .reason = "the server does not answer"};
            if (!self.has_begun)
                return;
        }
        serve_line(&self);
        if (sources[1].revents && signals_take(server))
            offspring_report();
        if (sources[2].revents)
            break;
    }
    read_outcome(&self, outcome);
}
