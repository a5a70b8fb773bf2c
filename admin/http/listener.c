#include "admin/http/listener.h"

#include "admin/support/error.h"
#include "config/units.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

enum { STREAM_SOCKET = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC };

static const char *unix_path(const char *address)
{
    size_t length = strlen(UNIX_PREFIX);
    return strncmp(address, UNIX_PREFIX, length) == 0 ? address + length : NULL;
}

/* bind_unix and bind_tcp return NULL, or the cause of their failure. */

static const char *bind_unix(Listener *listener, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    char cwd[PATH_MAX] = "";
    if (*path != '/' && !getcwd(cwd, sizeof cwd))
        return strerror(errno);
    int length =
        snprintf(address.sun_path, sizeof address.sun_path, "%s%s%s", cwd, *cwd ? "/" : "", path);
    if (length >= (int)sizeof address.sun_path)
        return "a socket's absolute path must be under 108 bytes";

    /* A socket on which nobody listens was left by a server that crashed. */
    struct stat status;
    int probe = socket(AF_UNIX, STREAM_SOCKET, 0);
    if (probe < 0)
        return strerror(errno);
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode) &&
        connect(probe, (struct sockaddr *)&address, sizeof address) != 0 && errno == ECONNREFUSED)
        unlink(path);
    close(probe);

    listener->fd = socket(AF_UNIX, STREAM_SOCKET, 0);
    if (listener->fd < 0 || bind(listener->fd, (struct sockaddr *)&address, sizeof address) != 0)
        return strerror(errno);
    snprintf(listener->url, sizeof listener->url, UNIX_PREFIX "%s", address.sun_path);
    return NULL;
}

static const char *name_tcp(Listener *listener)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    char host[128];
    char port[8];
    if (getsockname(listener->fd, (struct sockaddr *)&address, &size) != 0)
        return strerror(errno);
    int result = getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port,
                             sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    if (result != 0)
        return gai_strerror(result);
    snprintf(listener->url, sizeof listener->url,
             strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
    return NULL;
}

static const char *bind_tcp(Listener *listener, const char *text)
{
    const char *colon = strrchr(text, ':');
    int64_t port;
    if (!colon || colon == text || !unit_parse(UNIT_COUNT, colon + 1, &port) || port > UINT16_MAX)
        return "expected HOST:PORT, with a port from 0 to 65535, or unix:PATH";
    int brackets = *text == '[' && colon[-1] == ']';
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text) - 2 * brackets, text + brackets);

    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int result = getaddrinfo(host, colon + 1, &hints, &found);
    if (result != 0)
        return gai_strerror(result);

    const int on = 1;
    listener->fd = socket(found->ai_family, STREAM_SOCKET, 0);
    bool ok = listener->fd >= 0 &&
              setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
              setsockopt(listener->fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on) == 0 &&
              setsockopt(listener->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
              bind(listener->fd, found->ai_addr, found->ai_addrlen) == 0;
    const char *cause = ok ? name_tcp(listener) : strerror(errno);
    freeaddrinfo(found);
    return cause;
}

bool listener_open(Listener *listener, const char *address, AtollError *error)
{
    *listener = (Listener){.fd = -1};
    const char *path = unix_path(address);
    const char *cause = path ? bind_unix(listener, path) : bind_tcp(listener, address);
    if (!cause && listen(listener->fd, SOMAXCONN) != 0)
        cause = strerror(errno);
    if (!cause)
        return true;
    listener_close(listener);
    return error_set(error, "cannot listen on %s: %s", address, cause);
}

void listener_close(Listener *listener)
{
    const char *path = unix_path(listener->url);
    if (listener->fd < 0)
        return;
    close(listener->fd);
    listener->fd = -1;
    if (path)
        unlink(path);
}
