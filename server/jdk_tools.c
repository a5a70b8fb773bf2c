#include "server/jdk_tools.h"

#include "vm/atoll.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define REFUSAL "Atoll does not support attaching to a server, but for a thread dump"

enum {
    PATIENCE_SECONDS = 3,
    MAX_CONNECTIONS = 4, /* A tool first tries the socket, and may then ask for its version. */
    REQUEST_WORDS = 5,   /* A version, a command and three arguments, each terminated. */
    REQUEST_BYTES = 4096,
};

static bool has_left_file(const char *folder)
{
    char path[64];
    snprintf(path, sizeof path, "%s/.attach_pid%d", folder, getpid());
    return access(path, F_OK) == 0;
}

bool jdk_tools_are_asking(void)
{
    return has_left_file(".") || has_left_file("/tmp");
}

static void limit_waits(int fd)
{
    const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

/* The tool connects as soon as it sees the path, so the socket is renamed to that path only once it
 * listens. */
static int listen_at(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s.tmp", path);
    unlink(address.sun_path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    limit_waits(fd);
    if (fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
        bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(fd, MAX_CONNECTIONS) == 0 && rename(address.sun_path, path) == 0)
        return fd;
    unlink(address.sun_path);
    close(fd);
    return -1;
}

/* Returns the command, or NULL. The first argument follows the command's NUL. */
static const char *read_request(int fd, char request[REQUEST_BYTES])
{
    size_t size = 0;
    for (int words = 0; words < REQUEST_WORDS;) {
        ssize_t count = read(fd, request + size, REQUEST_BYTES - size);
        if (count <= 0)
            return NULL;
        while (count--)
            words += !request[size++];
    }
    return strchr(request, '\0') + 1;
}

static bool asks_for_dump(const char *command)
{
    static const char print[] = "Thread.print";
    return !strcmp(command, "threaddump") ||
           (!strcmp(command, "jcmd") && !strncmp(strchr(command, '\0') + 1, print, strlen(print)));
}

/* Closes fd. An answer starts with a line for its status. False if the tool has more to ask. */
static bool answer(int fd, DumpPrinter *print_dump, void *context)
{
    char request[REQUEST_BYTES];
    limit_waits(fd);
    const char *command = read_request(fd, request);
    FILE *out = command ? fdopen(fd, "w") : NULL;
    if (!out) {
        close(fd);
        return false;
    }
    bool is_last = strcmp(command, "getversion") != 0;
    if (asks_for_dump(command)) {
        fputs("0\n", out);
        print_dump(out, context);
    } else {
        if (is_last)
            fputs("atoll: a tool or an agent was turned away: " REFUSAL "\n", stderr);
        fputs("-1\n" REFUSAL "\n", out);
    }
    fclose(out);
    return is_last;
}

bool jdk_tools_answer(DumpPrinter *print_dump, void *context)
{
    char path[64];
    snprintf(path, sizeof path, ATOLL_TOOL_SOCKET_STEM "%d", getpid());
    int listener = jdk_tools_are_asking() ? listen_at(path) : -1;
    if (listener < 0)
        return false;
    bool is_answered = false;
    for (int i = 0; i < MAX_CONNECTIONS && !is_answered; i++) {
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd < 0)
            break;
        is_answered = answer(fd, print_dump, context);
    }
    unlink(path);
    close(listener);
    return is_answered;
}

static void do_nothing(int number)
{
    (void)number;
}

void jdk_tools_invite(void)
{
    signal(SIGQUIT, do_nothing);
}
