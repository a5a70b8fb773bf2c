#include "admin/java/session.h"

#include "admin/supervisor/program.h"
#include "admin/supervisor/registry.h"
#include "admin/supervisor/stages.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "base/container.h"
#include "base/parcel.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIECE_BYTES = 32 << 10, MOST_NOTES = 64, KILLED_STATUS = 128 + SIGKILL };

typedef struct CommandSession {
    CommandSessions *sessions;
    LIST_ENTRY(CommandSession) link;
    struct event *input;
    pid_t client;
    int64_t arrived_ns;

    /* Until it has a run. */
    OutBytes received;
    int line;
    bool has_made_room;
    WorkerTask room;

    Run *run; /* Holds a reference. */
    Watcher watcher;
    /* Notes wait here until the run has a guest. */
    sigset_t signals;
    bool is_paused;
} CommandSession;

static void session_free(CommandSession *session)
{
    if (session->run)
        LIST_REMOVE(&session->watcher, link);
    run_release(session->run);
    if (session->line >= 0)
        close(session->line);
    int fd = event_get_fd(session->input);
    event_free(session->input);
    close(fd);
    out_bytes_free(&session->received);
    LIST_REMOVE(session, link);
    free(session);
}

/* Nothing else is ever sent, so the socket has room. */
static void conclude(CommandSession *session, CommandOutcomeKind kind, int status,
                     const char *reason)
{
    CommandOutcome outcome = {kind, status, ""};
    snprintf(outcome.reason, sizeof outcome.reason, "%s", reason);
    send(event_get_fd(session->input), &outcome,
         offsetof(CommandOutcome, reason) + strlen(outcome.reason) + 1, MSG_NOSIGNAL);
    session_free(session);
}

static void refuse(CommandSession *session, const char *reason)
{
    conclude(session, session->sessions->supervisor->closing ? OUTCOME_CLOSING : OUTCOME_REFUSED,
             EXIT_FAILURE, reason);
}

/* ---- While it runs ---- */

/* A program that has exited, even before main, has itself said what it had to. */
static void report_end(CommandSession *session)
{
    const RunRow *row = &session->run->row;
    const char *reason = row->reason ? row->reason : "the isolate was unloaded";
    if (session->run->refused)
        refuse(session, reason);
    else if (row->exit_code == ATOLL_NEVER)
        conclude(session, OUTCOME_ENDED,
                 session->run->state == STATE_FAILED && row->startup_ns == ATOLL_NEVER
                     ? EXIT_FAILURE
                     : KILLED_STATUS,
                 reason);
    else
        conclude(session, OUTCOME_ENDED, (int)row->exit_code,
                 session->run->state == STATE_FAILED && row->exit_code != EXIT_FAILURE ? reason
                                                                                       : "");
}

static void pass_notes(CommandSession *session)
{
    if (session->run->stage != STAGE_ALIVE)
        return;
    Guest *guest = session->run->guest;
    guest_pause(guest, session->is_paused && !session->run->unloading);
    for (int number = 1; !sigisemptyset(&session->signals); number++) {
        if (sigismember(&session->signals, number) == 1)
            guest_signal(guest, number);
        sigdelset(&session->signals, number);
    }
}

static void on_run_changed(Watcher *watcher)
{
    CommandSession *session = CONTAINER_OF(watcher, CommandSession, watcher);
    if (session->run->stage == STAGE_ENDED)
        report_end(session);
    else
        pass_notes(session);
}

static void hear_notes(CommandSession *session)
{
    CommandNote notes[MOST_NOTES];
    ssize_t size = recv(event_get_fd(session->input), notes, sizeof notes, 0);
    if (size < 0 && errno == EAGAIN)
        return;
    if (size <= 0) {
        Run *run = run_retain(session->run);
        session_free(session);
        program_unload(run->supervisor, run, 0);
        run_release(run);
    }
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *notes; i++) {
        if (notes[i].kind == NOTE_SIGNAL)
            sigaddset(&session->signals, notes[i].signal);
        else
            session->is_paused = notes[i].kind == NOTE_PAUSE;
        pass_notes(session);
    }
}

/* ---- Starting ---- */

/* A command whose client has just been killed still has its name, but is unloading. A command's end
 * removes the files of its name, so it never takes that of a program that is to keep them. */
static bool choose_replaced(Supervisor *supervisor, const CommandRequest *request, LoadOrder *order,
                            AtollError *error)
{
    const char *name = spec_text(order->spec, "name");
    Run *holder = order->replaces = name ? registry_find(supervisor, name) : NULL;
    if (!holder || holder->ends_program)
        return true;
    if (!holder->row.command)
        return error_set(error,
                         "the name '%s' is in use by isolate %s, which is not a command; unload "
                         "that first, which removes its folder",
                         name, holder->id_text);
    return request->replaces || holder->unloading ||
           error_set(error, "the name '%s' is in use by isolate %s, which is %s", name,
                     holder->id_text, holder->row.state);
}

static void take_request(CommandSession *session);

static void on_room_made(WorkerTask *task)
{
    CommandSession *session = CONTAINER_OF(task, CommandSession, room);
    event_add(session->input, NULL);
    take_request(session);
}

/* False if it is refused. Otherwise the session has a run, or waits for memory. */
static bool load(CommandSession *session, CommandRequest *request, const json_t *spec,
                 CallerJdks jdks, AtollError *error)
{
    Supervisor *supervisor = session->sessions->supervisor;
    LoadOrder order = {.spec = spec,
                       .requested_ns = session->arrived_ns,
                       .grace_ns = supervisor->tunables->stop_grace_ns};
    if (!choose_replaced(supervisor, request, &order, error))
        return false;
    if (!session->has_made_room && program_lacks_memory(supervisor, &order)) {
        session->has_made_room = true;
        session->room.done = on_room_made;
        event_del(session->input);
        memory_make_room(&supervisor->memory, &session->room);
        return true;
    }
    request->command.caller.line = session->line;
    request->command.files.is_confined = spec_is_confined(spec);
    session->line = -1;
    if (!(order.caller = caller_new(&request->command, jdks)))
        return error_set(error, "out of memory");
    Run *run = program_load(supervisor, &order, error);
    if (!run) {
        caller_release(order.caller);
        return false;
    }
    session->run = run_retain(run);
    session->watcher.changed = on_run_changed;
    LIST_INSERT_HEAD(&run->watchers, &session->watcher, link);
    return true;
}

static void take_request(CommandSession *session)
{
    Wire wire = wire_reading(session->received.data + sizeof(CommandHead),
                             session->received.size - sizeof(CommandHead));
    CommandRequest request;
    form_command(&wire, &request);
    AtollError error = {"the request makes no sense"};
    if (session->line < 0)
        error_set(&error, "the server has run out of descriptors");
    const Admission *admission = &session->sessions->admission;
    CallerJdks jdks = {0};
    json_t *spec = session->line >= 0 && !wire_has_failed(&wire) && request.command.cwd &&
                           admission_check(admission, &request, session->client, &error) &&
                           admission_jdks(admission, &request, &jdks, &error)
                       ? admission_spec(&request, &jdks.menu, &error)
                       : NULL;
    bool ok = spec && load(session, &request, spec, jdks, &error);
    json_decref(spec);
    wire_free(&wire);
    if (!ok) {
        refuse(session, error.message);
    } else if (session->run) {
        out_bytes_free(&session->received);
        on_run_changed(&session->watcher);
    }
}

/* The client sends no note before its isolate has begun, so all that comes is the request. */
static void hear_request(CommandSession *session)
{
    char piece[PIECE_BYTES];
    Parcel parcel = {piece, sizeof piece, &session->line, session->line < 0, NULL};
    ssize_t size = parcel_receive(event_get_fd(session->input), &parcel, 0);
    if (size < 0 && errno == EAGAIN)
        return;
    OutBytes *received = &session->received;
    if (size > 0)
        out_bytes_add(received, piece, (size_t)size);
    CommandHead head;
    if (size <= 0 || received->has_failed) {
        session_free(session);
    } else if (received->size >= sizeof head) {
        memcpy(&head, received->data, sizeof head);
        if (head.dialect != command_dialect())
            refuse(session, "the server runs another version of Atoll, " ATOLL_VERSION);
        else if (head.size > COMMAND_MOST_BYTES)
            refuse(session, "the command is too long");
        else if (received->size >= sizeof head + head.size)
            take_request(session);
    }
}

static void on_input(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    CommandSession *session = argument;
    if (session->run)
        hear_notes(session);
    else
        hear_request(session);
}

/* A process in another PID namespace has no id here, and is refused for its standing. */
void session_open(CommandSessions *sessions, int fd)
{
    struct ucred peer;
    bool is_own_user =
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
        peer.uid == geteuid();
    CommandSession *session = is_own_user ? malloc(sizeof *session) : NULL;
    struct event *input =
        session ? event_new(sessions->supervisor->base, fd, EV_READ | EV_PERSIST, on_input, session)
                : NULL;
    if (!input) {
        free(session);
        close(fd);
        return;
    }
    *session = (CommandSession){.sessions = sessions,
                                .input = input,
                                .client = peer.pid,
                                .arrived_ns = clock_now_ns(),
                                .line = -1};
    sigemptyset(&session->signals);
    LIST_INSERT_HEAD(&sessions->open, session, link);
    if (event_add(input, NULL) != 0)
        refuse(session, "out of memory");
}

void sessions_close(CommandSessions *sessions)
{
    for (CommandSession *session = LIST_FIRST(&sessions->open), *next; session; session = next) {
        next = LIST_NEXT(session, link);
        refuse(session, "the server is shutting down");
    }
}
