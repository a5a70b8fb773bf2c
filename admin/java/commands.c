#include "admin/java/commands.h"

#include "admin/support/clock.h"
#include "admin/support/error.h"

#include <errno.h>
#include <event2/listener.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ACCEPT_PAUSE_NS (500 * NS_PER_MS)

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int peer_size, void *commands)
{
    (void)listener;
    (void)peer;
    (void)peer_size;
    session_open(&((JavaCommands *)commands)->sessions, fd);
}

static void resume_accepting(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    const JavaCommands *commands = argument;
    for (size_t i = 0; i < COMMAND_SOCKETS; i++) {
        if (commands->listeners[i])
            evconnlistener_enable(commands->listeners[i]);
    }
}

/* When descriptors run out, the socket stays readable and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *commands)
{
    log_line("cannot accept a command: %s", strerror(errno));
    evconnlistener_disable(listener);
    struct timeval pause = timeval_from_ns(ACCEPT_PAUSE_NS);
    evtimer_add(((JavaCommands *)commands)->resume, &pause);
}

/* The socket's file gets the mode that the socket has as it is bound. */
static struct evconnlistener *listen_at(JavaCommands *commands, CommandAddress address)
{
    int fd = commands->resume ? socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0) : -1;
    struct evconnlistener *listener =
        fd >= 0 && fchmod(fd, S_IRUSR | S_IWUSR) == 0 &&
                bind(fd, (const struct sockaddr *)&address.name, address.size) == 0
            ? evconnlistener_new(commands->sessions.supervisor->base, on_accept, commands,
                                 LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_CLOSE_ON_FREE, SOMAXCONN, fd)
            : NULL;
    if (listener)
        evconnlistener_set_error_cb(listener, on_accept_error);
    else
        log_line("cannot listen for 'atoll java': %s", strerror(errno));
    if (!listener && fd >= 0)
        close(fd);
    command_address_free(&address);
    return listener;
}

/* The data directory is locked, so a socket in it is no other server's. */
static void remove_socket(const JavaCommands *commands)
{
    unlink(data_dir_path(commands->sessions.supervisor->dir, COMMAND_SOCKET).text);
}

void commands_open(JavaCommands *commands, Supervisor *supervisor, const Tokens *tokens,
                   const char *url)
{
    commands->sessions.supervisor = supervisor;
    admission_init(&commands->sessions.admission, tokens, supervisor->jdks);
    commands->resume = evtimer_new(supervisor->base, resume_accepting, commands);
    remove_socket(commands);
    commands->listeners[0] = listen_at(commands, command_address_in(supervisor->dir->root.text));
    commands->listeners[1] = listen_at(commands, command_address_of(url));
}

void commands_close(JavaCommands *commands)
{
    if (!commands->resume)
        return;
    remove_socket(commands);
    for (size_t i = 0; i < COMMAND_SOCKETS; i++) {
        if (commands->listeners[i])
            evconnlistener_free(commands->listeners[i]);
    }
    event_free(commands->resume);
    sessions_close(&commands->sessions);
}
