#include "jdk/instrument/attach_listener.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "jdk/instrument/agents.h"
#include "jdk/io/system.h"
#include "jdk/management/commands.h"
#include "runtime/library.h"
#include "runtime/library_agents.h"

#define THREAD_NAME "Attach Listener"

enum {
    REQUEST_WORDS = 5, /* A version, a command and three arguments, each terminated. */
    REQUEST_BYTES = 4096,
    PATIENCE_SECONDS = 10,
    BACKLOG = 5,
};

/* ---- Commands ---- */

/* Each gives its output as a String or a byte[], or throws. */
typedef Object *ToolCommand(Thread *t, char *const *arguments);

static Object *load(Thread *t, char *const *arguments)
{
    if (t->isolate->options->refuses_late_agents)
        exception_throw(t, JDK_UNSUPPORTED_OPERATION_EXCEPTION,
                        "Dynamic agent loading is not enabled. "
                        "Use -XX:+EnableDynamicAgentLoading to launch target VM.");
    else if (strcmp(arguments[0], "instrument") != 0)
        exception_throw(t, JDK_UNSUPPORTED_OPERATION_EXCEPTION, "%s: " NO_NATIVE_AGENTS,
                        arguments[0]);
    if (exception_pending(t))
        return NULL;
    const char *text = scratch_printf(t, "return code: %d\n", agents_attach(t, arguments[2]));
    return exception_pending(t) ? NULL : string_new(t, text);
}

static Object *list_properties(Thread *t, UNUSED char *const *arguments)
{
    return call_static(t, "jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B").l;
}

static Object *list_agent_properties(Thread *t, UNUSED char *const *arguments)
{
    return call_static(t, "jdk/internal/vm/VMSupport", "serializeAgentPropertiesToByteArray",
                       "()[B")
        .l;
}

static Object *dump_threads(Thread *t, char *const *arguments)
{
    char *line = scratch_printf(t, "Thread.print%s", strchr(arguments[0], 'l') ? " -l" : "");
    return line ? command_execute(t, line) : NULL;
}

static Object *diagnose(Thread *t, char *const *arguments)
{
    return command_execute(t, arguments[0]);
}

static Object *run_command(Thread *t, char *const *words)
{
    static const struct {
        const char *name;
        ToolCommand *run;
    } commands[] = {
        {"load", load},
        {"properties", list_properties},
        {"agentProperties", list_agent_properties},
        {"threaddump", dump_threads},
        {"jcmd", diagnose},
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(words[1], commands[i].name) == 0)
            return commands[i].run(t, words + 2);
    exception_throw(t, JDK_UNSUPPORTED_OPERATION_EXCEPTION, "Atoll has no operation %s", words[1]);
    return NULL;
}

/* ---- One connection ---- */

static bool read_request(Thread *t, int fd, char **words)
{
    char *request = scratch_alloc(t, REQUEST_BYTES);
    size_t size = 0;
    int count = 0;
    for (char *word = request; request && count < REQUEST_WORDS;) {
        ssize_t more = SYSTEM_CALL(t, read(fd, request + size, REQUEST_BYTES - size));
        if (more <= 0 || exception_pending(t))
            return false;
        while (more-- && count < REQUEST_WORDS) {
            if (request[size++])
                continue;
            words[count++] = word;
            word = request + size;
        }
    }
    return request != NULL;
}

static void send_all(Thread *t, int fd, const void *data, size_t size)
{
    for (ssize_t sent = 0; size && !exception_is_death(t); size -= (size_t)sent) {
        if ((sent = SYSTEM_CALL(t, send(fd, data, size, MSG_NOSIGNAL))) < 0)
            return;
        data = (const char *)data + sent;
    }
}

/* An answer starts with a line for its status. Closes fd. */
static void answer(Thread *t, int fd)
{
    HANDLE_SCOPE(t);
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    char *words[REQUEST_WORDS];
    if (read_request(t, fd, words)) {
        Handle output = handle_new(t, run_command(t, words));
        Handle thrown = handle_new(t, exception_catch(t));
        if (handle_get(thrown))
            handle_set(output, library_throwable_message(t, handle_get(thrown)));
        const char *text = NULL;
        if (handle_get(output))
            text = object_class(handle_get(output)) == known.string
                       ? string_to_utf8(t, handle_get(output), NULL)
                       : bytes_to_text(t, output);
        const char *status = text && !handle_get(thrown) ? "0\n" : "-1\n";
        send_all(t, fd, status, strlen(status));
        send_all(t, fd, text, text ? strlen(text) : 0);
    }
    exception_catch(t);
    close(fd);
}

static void serve_once(Thread *t, intptr_t fd)
{
    if (!library_attach_thread(t, THREAD_NAME, false)) {
        close((int)fd);
        return;
    }
    answer(t, (int)fd);
    library_detach_thread(t);
}

int attach_listener_connect(Thread *t)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0 ||
        !descriptors_admit_pair(t, ends))
        return -1;
    errno = threads_start(t->isolate, (ThreadPlan){serve_once, ends[1], .is_daemon = true});
    if (!errno)
        return ends[0];
    close(ends[0]);
    close(ends[1]);
    return -1;
}

/* ---- The socket ---- */

static struct sockaddr_un address_of(pid_t pid, const char *suffix)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, ATOLL_TOOL_SOCKET_STEM "%d%s", pid, suffix);
    return address;
}

bool attach_listener_is_own(const Thread *t, const char *path)
{
    /* Some updates of the JDK reach it through /proc/PID/root. */
    const char *name = strstr(path, ATOLL_TOOL_SOCKET_STEM);
    return name && !t->isolate->options->refuses_tools &&
           strcmp(name, address_of(t->isolate->resources.pid.number, "").sun_path) == 0;
}

static bool may_attach(const Thread *t, int fd)
{
    struct ucred peer;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        return false;
    if (isolate_is_foreground(t->isolate) || isolate_has_callers_children(t->isolate))
        return peer.uid == geteuid() || peer.uid == 0;
    return peer.pid > 0 && getpgid(peer.pid) == t->isolate->resources.child_group;
}

static void serve(Thread *t, intptr_t listener)
{
    while (!exception_is_death(t)) {
        int fd =
            descriptors_admit(t, SYSTEM_WAIT(t, accept4((int)listener, NULL, NULL, SOCK_CLOEXEC)));
        if (fd < 0 && errno != EINTR && !exception_pending(t))
            thread_sleep(t, thread_wakeups(t), clock_after(1, NS_PER_SECOND));
        /* The thread gets its object here, so a full heap costs only this one tool its answer. */
        if (fd >= 0 && !exception_pending(t) && may_attach(t, fd) &&
            (t->object || library_attach_thread(t, THREAD_NAME, false)))
            answer(t, fd);
        else if (fd >= 0)
            close(fd);
        exception_catch(t);
    }
}

static void remove_socket(pid_t pid)
{
    unlink(address_of(pid, "").sun_path);
}

static void remove_own_socket(void)
{
    remove_socket(getpid());
}

/* A tool connects as soon as it sees the path, so the socket gets that only once it listens. */
static int open_socket(Thread *t, pid_t pid)
{
    struct sockaddr_un draft = address_of(pid, ".tmp");
    unlink(draft.sun_path);
    int fd = descriptors_admit(t, socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (fd >= 0 && fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
        bind(fd, (const struct sockaddr *)&draft, sizeof draft) == 0 && listen(fd, BACKLOG) == 0 &&
        rename(draft.sun_path, address_of(pid, "").sun_path) == 0)
        return fd;
    unlink(draft.sun_path);
    if (fd >= 0)
        close(fd);
    return -1;
}

void attach_listener_start(Thread *t)
{
    Isolate *isolate = t->isolate;
    pid_t pid = isolate->resources.pid.number;
    if (isolate->options->refuses_tools ||
        atomic_exchange(&isolate->library.listens_for_tools, true))
        return;
    if (isolate_is_foreground(isolate)) /* With native code it ends by calling exit. */
        atexit(remove_own_socket);
    int fd = open_socket(t, pid);
    if (fd >= 0 && threads_start(isolate, (ThreadPlan){serve, fd, .is_daemon = true}) == 0)
        return;
    if (fd >= 0)
        close(fd);
    remove_socket(pid);
    isolate->library.listens_for_tools = false;
}

static bool has_left_file(Thread *t, const char *folder)
{
    const char *path =
        scratch_printf(t, "%s/.attach_pid%d", folder, t->isolate->resources.pid.number);
    return path && SYSTEM_CALL(t, access(path, F_OK)) == 0;
}

bool attach_listener_answer_call(Thread *t)
{
    HANDLE_SCOPE(t);
    if (t->isolate->library.listens_for_tools ||
        !(has_left_file(t, isolate_spec(t)->cwd) || has_left_file(t, "/tmp")))
        return false;
    attach_listener_start(t);
    return t->isolate->library.listens_for_tools;
}

void attach_listener_prepare(Thread *t)
{
    /* A tool would take the socket of a killed process that had this id for the program's. */
    if (options_have_launcher(t->isolate->options))
        remove_socket(t->isolate->resources.pid.number);
    if (t->isolate->options->expects_tools)
        attach_listener_start(t);
}

void library_listen_for_tools(Thread *t, UNUSED intptr_t unused)
{
    attach_listener_start(t);
}

void library_stop_listening_for_tools(const Isolate *isolate)
{
    if (isolate->library.listens_for_tools)
        remove_socket(isolate->resources.pid.number);
}

void attach_listener_expect_child(Thread *t, char *const *argv)
{
    char id[sizeof "-2147483648"];
    snprintf(id, sizeof id, "%d", t->isolate->resources.pid.number);
    while (*argv && strcmp(*argv, id) != 0)
        argv++;
    if (*argv && isolate_is_hosted(t->isolate))
        attach_listener_start(t);
}
