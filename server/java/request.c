#include "server/java/request.h"

#include "admin/java/protocol.h"
#include "admin/support/error.h"
#include "base/descriptor_limit.h"
#include "base/parcel.h"
#include "base/text.h"
#include "server/arguments/jdk_wish.h"
#include "server/arguments/surroundings.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

/* ---- The line ---- */

/* What this process has opened itself is closed on exec, and what it has inherited cannot be. */
static bool send_descriptors(int line, AtollError *error)
{
    int fds[PARCEL_MOST_FDS];
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return error_set(error, "cannot list this process's descriptors: %s", strerror(errno));
    for (const struct dirent *entry; count <= PARCEL_MOST_FDS && (entry = readdir(folder));) {
        int fd = *entry->d_name == '.' ? -1 : (int)strtol(entry->d_name, NULL, 10);
        if (fd >= 0 && fcntl(fd, F_GETFD) == 0 && count++ < PARCEL_MOST_FDS)
            fds[count - 1] = fd;
    }
    closedir(folder);
    if (count > PARCEL_MOST_FDS)
        return error_set(error, "this process has inherited over %d descriptors", PARCEL_MOST_FDS);
    return parcel_send(line, (Parcel){fds, count * sizeof *fds, fds, count, NULL}, 0) >= 0 ||
           error_set(error, "cannot pass on this process's descriptors: %s", strerror(errno));
}

/* ---- The request ---- */

static uint32_t read_umask(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return mask;
}

/* For a controlling terminal that no standard stream is on, as when a password is to be asked for.
 * Only a pseudoterminal's name follows from its number. */
static const char *name_hidden_terminal(void)
{
    enum { PSEUDOTERMINALS = 136 };
    static char name[sizeof "/dev/pts/4294967295"];
    unsigned device = 0;
    int fd = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        ioctl(fd, TIOCGDEV, &device);
        close(fd);
    }
    snprintf(name, sizeof name, "/dev/pts/%u", minor(device));
    return major(device) == PSEUDOTERMINALS ? name : NULL;
}

static AtollCaller describe_caller(void)
{
    AtollCaller caller = {.parent = getppid(), .umask = read_umask()};
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (!isatty(fd))
            continue;
        caller.terminals |= 1 << fd;
        if (!caller.terminal && tcgetsid(fd) == getsid(0))
            caller.terminal = ttyname(fd);
    }
    if (!caller.terminal)
        caller.terminal = name_hidden_terminal();
    return caller;
}

static bool name_jdk(JdkName *name, const char *item, AtollError *error)
{
    name->library = jdk_identity(item);
    name->release = name->library.inode ? 0 : atoll_release_named(item);
    return name->library.inode || name->release ||
           error_set(error, "cannot find the JDK at %s", item);
}

static bool name_jdks(CommandRequest *request, JdkWish wish, AtollError *error)
{
    request->release = wish.release;
    request->takes_any_jdk = !wish.search.list;
    JdkName *next = request->jdks;
    const JdkName *end = next + sizeof request->jdks / sizeof *next;
    char *copy = strdup(wish.search.list ? wish.search.list : "");
    char *rest = copy;
    bool ok = (copy || error_set(error, "out of memory")) &&
              (!wish.search.first || name_jdk(next++, wish.search.first, error));
    for (const char *item; ok && (item = list_next(&rest));)
        ok = next < end ? name_jdk(next++, item, error)
                        : error_set(error, "too many JDKs are named");
    free(copy);
    return ok;
}

/* A preloaded library may change what the process sees, as fakeroot's does. */
static bool describe_process(CommandRequest *request, const JavaHome *home,
                             const JavaCommand *command, AtollError *error)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && *preloaded && !request->insists)
        return error_set(error, "LD_PRELOAD is set");
    if (!name_jdks(request, jdk_wish(command, home->has_launcher ? home->path : NULL), error))
        return false;
    request->executable = home->has_launcher ? file_identity(home->path, ATOLL_HOME_MARK)
                                             : file_identity("/proc/self", "exe");
    if (*home->path) {
        request->command.java_home = home->path;
        request->home_jdk = jdk_identity(home->path);
    }
    request->command.limits.open_files = descriptor_limit_raise();
    request->command.caller = describe_caller();
    request->command.caller.speaks_first = command->version_stream || getenv(JAVA_OPTIONS_VARIABLE);
    return standing_read(&request->standing) ||
           error_set(error, "cannot read this process's rights in /proc");
}

/* If the server stops reading, it has said why, or has gone. Either is heard of later. */
static bool send_whole(int fd, CommandRequest *request, int line)
{
    Wire wire = {0};
    CommandHead head = {.dialect = command_dialect()};
    WIRE(&wire, head);
    form_command(&wire, request);
    bool is_whole = !wire_has_failed(&wire);
    head.size = (uint32_t)(wire.out.size - sizeof head);
    if (is_whole)
        memcpy(wire.out.data, &head, sizeof head);
    for (size_t sent = 0; is_whole && sent < wire.out.size;) {
        ssize_t count = parcel_send(
            fd, (Parcel){wire.out.data + sent, wire.out.size - sent, &line, !sent, NULL}, 0);
        if (count < 0 && errno != EINTR) {
            shutdown(fd, SHUT_WR);
            break;
        }
        sent += count < 0 ? 0 : (size_t)count;
    }
    wire_free(&wire);
    return is_whole;
}

static int send_with_line(int fd, CommandRequest *request, AtollError *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        error_set(error, "cannot make a socket: %s", strerror(errno));
        return -1;
    }
    bool ok = send_descriptors(ends[0], error) &&
              (send_whole(fd, request, ends[1]) || error_set(error, "out of memory"));
    close(ends[1]);
    if (!ok)
        close(ends[0]);
    return ok ? ends[0] : -1;
}

int request_send(const ServerConnection *server, const JavaHome *home, const Wishes *wishes,
                 const JavaCommand *command, AtollError *error)
{
    LaunchSurroundings surroundings;
    CommandRequest request = {
        .token = server->token.text,
        .insists = wishes->needs_server,
        .is_shared = wishes->is_shared,
        .replaces = wishes->replaces,
        .fields = wishes->fields ? wishes->fields : "{}",
    };
    bool ok =
        surroundings_read(&surroundings, WISHES_VARIABLE) && access(surroundings.cwd, X_OK) == 0;
    if (!ok)
        error_set(error, "cannot read the working directory and environment: %s", strerror(errno));
    request.command = surroundings_spec(&surroundings, command);
    ok = ok && describe_process(&request, home, command, error);
    int line = ok ? send_with_line(server->fd, &request, error) : -1;
    surroundings_free(&surroundings);
    return line;
}
