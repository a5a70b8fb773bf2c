#include "server/client/exchange.h"

#include "admin/support/error.h"

#include <errno.h>
#include <event2/http.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/un.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

enum { MAX_LINE = 8192, DEFAULT_PORT = 80 };

/* ---- Connecting. Each of these returns a socket, or -1 and the cause. ---- */

static int connect_to(const struct sockaddr *address, socklen_t size, const char **cause)
{
    int fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, address, size) == 0)
        return fd;
    *cause = strerror(errno);
    if (fd >= 0)
        close(fd);
    return -1;
}

static int connect_unix(const char *path, const char **cause)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path) {
        *cause = strerror(ENAMETOOLONG);
        return -1;
    }
    memcpy(address.sun_path, path, strlen(path));
    return connect_to((struct sockaddr *)&address, sizeof address, cause);
}

static int connect_tcp(const char *host, int port, const char **cause)
{
    char name[NI_MAXHOST];
    char service[NI_MAXSERV];
    int brackets = *host == '[';
    snprintf(name, sizeof name, "%.*s", (int)strlen(host) - 2 * brackets, host + brackets);
    snprintf(service, sizeof service, "%d", port);

    struct addrinfo *found;
    int result = getaddrinfo(name, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (result != 0) {
        *cause = gai_strerror(result);
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *address = found; address && fd < 0; address = address->ai_next)
        fd = connect_to(address->ai_addr, address->ai_addrlen, cause);
    freeaddrinfo(found);
    return fd;
}

/* ---- The request ---- */

/* A server that refuses a body may close before it has read it. Its answer says why, so a failed
 * send is not an error here. */
static void send_text(int fd, const char *text)
{
    for (ssize_t sent; *text && (sent = send(fd, text, strlen(text), MSG_NOSIGNAL)) > 0;)
        text += sent;
}

static bool send_request(int fd, const Request *request, const char *host, const char *prefix)
{
    const char *body = request->body ? request->body : "";
    int prefix_length = (int)strlen(prefix);
    if (prefix_length > 0 && prefix[prefix_length - 1] == '/')
        prefix_length--;
    char *text;
    if (asprintf(&text,
                 "%s %.*s%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"
                 "Connection: close\r\n%sContent-Length: %zu\r\n\r\n%s",
                 request->method, prefix_length, prefix, request->target, host, request->token,
                 *body ? "Content-Type: application/json\r\n" : "", strlen(body), body) < 0)
        return false;
    send_text(fd, text);
    free(text);
    return true;
}

/* Returns the socket on which the request went out, or -1. */
static int deliver(const Request *request, AtollError *error)
{
    const char *cause = "expected http://HOST:PORT or unix:PATH";
    const char *host = "localhost";
    const char *prefix = "";
    struct evhttp_uri *uri = NULL;
    int fd = -1;
    if (!strncmp(request->url, UNIX_PREFIX, strlen(UNIX_PREFIX))) {
        fd = connect_unix(request->url + strlen(UNIX_PREFIX), &cause);
    } else if (!strncasecmp(request->url, "http://", strlen("http://")) &&
               (uri = evhttp_uri_parse(request->url))) {
        int port = evhttp_uri_get_port(uri);
        host = evhttp_uri_get_host(uri);
        prefix = evhttp_uri_get_path(uri);
        fd = connect_tcp(host, port < 0 ? DEFAULT_PORT : port, &cause);
    }
    if (fd >= 0 && !send_request(fd, request, host, prefix)) {
        cause = strerror(ENOMEM);
        close(fd);
        fd = -1;
    }
    if (uri)
        evhttp_uri_free(uri);
    if (fd < 0)
        error_set(error, "cannot reach a server at %s: %s", request->url, cause);
    return fd;
}

/* ---- The answer ---- */

static const char *header_value(const char *line, const char *name)
{
    size_t length = strlen(name);
    return !strncasecmp(line, name, length) && line[length] == ':' ? line + length + 1 : NULL;
}

static bool read_head(Exchange *exchange)
{
    char line[MAX_LINE];
    if (!fgets(line, sizeof line, exchange->socket) || strncmp(line, "HTTP/", strlen("HTTP/")) != 0)
        return false;
    exchange->status = (int)strtol(line + strcspn(line, " "), NULL, 10);
    while (fgets(line, sizeof line, exchange->socket)) {
        if (!strcmp(line, "\r\n"))
            return true;
        const char *length = header_value(line, "Content-Length");
        if (length)
            exchange->length = strtoll(length, NULL, 10);
        exchange->chunked |= header_value(line, "Transfer-Encoding") != NULL;
    }
    return false;
}

bool exchange_begin(Exchange *exchange, const Request *request, AtollError *error)
{
    int fd = deliver(request, error);
    if (fd < 0)
        return false;
    *exchange = (Exchange){.socket = fdopen(fd, "r"), .length = -1};
    if (!exchange->socket) {
        close(fd);
        return error_set(error, "out of memory");
    }
    if (read_head(exchange))
        return true;
    fclose(exchange->socket);
    return error_set(error, "%s gave no HTTP answer", request->url);
}

static bool copy_bytes(FILE *in, FILE *out, uint64_t count)
{
    char buffer[1 << 16];
    while (count > 0) {
        size_t got = fread(buffer, 1, count < sizeof buffer ? count : sizeof buffer, in);
        if (got == 0 || fwrite(buffer, 1, got, out) != got)
            return false;
        count -= got;
    }
    return fflush(out) == 0;
}

static bool copy_chunks(FILE *in, FILE *out)
{
    char line[MAX_LINE];
    while (fgets(line, sizeof line, in)) {
        char *end;
        uint64_t size = strtoull(line, &end, 16);
        if (size == 0)
            return end != line;
        if (!copy_bytes(in, out, size) || !fgets(line, sizeof line, in))
            break;
    }
    return false;
}

bool exchange_finish(Exchange *exchange, FILE *out, AtollError *error)
{
    FILE *in = exchange->socket;
    bool whole = exchange->chunked ? copy_chunks(in, out)
                                   : copy_bytes(in, out, (uint64_t)exchange->length) ||
                                         (exchange->length < 0 && feof(in));
    if (ferror(out))
        error_set(error, "cannot write the output: %s", strerror(errno));
    else if (!whole)
        error_set(error, "the server closed the connection in the middle of its answer");
    fclose(in);
    return whole && !ferror(out);
}
