#include "server/client/exchange.h"

#include "admin/support/error.h"

#include <errno.h>
#include <event2/http.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>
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
static void send_bytes(int fd, const char *data, size_t size, int flags)
{
    for (ssize_t sent; size > 0 && (sent = send(fd, data, size, flags | MSG_NOSIGNAL)) > 0;
         data += sent)
        size -= (size_t)sent;
}

static bool send_request(int fd, const ClientRequest *request, const char *host, const char *prefix)
{
    char type[64] = "";
    if (request->content_type)
        snprintf(type, sizeof type, "Content-Type: %s\r\n", request->content_type);
    int prefix_length = (int)strlen(prefix);
    if (prefix_length > 0 && prefix[prefix_length - 1] == '/')
        prefix_length--;
    char *text;
    if (asprintf(&text,
                 "%s %.*s%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n"
                 "Connection: close\r\n%sContent-Length: %zu\r\n\r\n",
                 request->method, prefix_length, prefix, request->target, host, request->token,
                 type, request->body_size) < 0)
        return false;
    send_bytes(fd, text, strlen(text), request->body_size > 0 ? MSG_MORE : 0);
    send_bytes(fd, request->body, request->body_size, 0);
    free(text);
    return true;
}

/* Returns the socket on which the request went out, or -1. */
static int deliver(const ClientRequest *request, AtollError *error)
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

bool exchange_begin(Exchange *exchange, const ClientRequest *request, AtollError *error)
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

/* Reads a chunk's size, after skipping the line end of the previous chunk if there was one. */
static bool begin_chunk(Exchange *exchange)
{
    char line[MAX_LINE];
    do {
        if (!fgets(line, sizeof line, exchange->socket))
            return false;
    } while (!strcmp(line, "\r\n"));
    char *end;
    exchange->length = strtoll(line, &end, 16);
    exchange->chunked = exchange->length != 0;
    return end != line && exchange->length >= 0 && strchr(end, '\n');
}

/* As read(2). It does not wait for a further chunk once it has something. */
static ssize_t read_body(void *cookie, char *buffer, size_t size)
{
    Exchange *exchange = cookie;
    if (exchange->chunked && exchange->length <= 0 && !begin_chunk(exchange))
        return -1;
    if (exchange->length < 0) {
        size_t got = fread(buffer, 1, size, exchange->socket);
        return got == 0 && ferror(exchange->socket) ? -1 : (ssize_t)got;
    }
    size_t got = fread(buffer, 1, MIN(size, (size_t)exchange->length), exchange->socket);
    exchange->length -= (int64_t)got;
    return got == 0 && exchange->length > 0 ? -1 : (ssize_t)got;
}

bool exchange_finish(Exchange *exchange, FILE *out, AtollError *error)
{
    char buffer[1 << 16];
    ssize_t size;
    while ((size = read_body(exchange, buffer, sizeof buffer)) > 0 &&
           fwrite(buffer, (size_t)size, 1, out) && fflush(out) == 0)
        continue;
    if (size > 0)
        error_set(error, "cannot write the output: %s", strerror(errno));
    else if (size < 0)
        error_set(error, EXCHANGE_CUT_OFF);
    fclose(exchange->socket);
    return size == 0;
}

static int close_body(void *cookie)
{
    Exchange *exchange = cookie;
    int result = fclose(exchange->socket);
    free(exchange);
    return result;
}

FILE *exchange_open_body(const Exchange *exchange)
{
    Exchange *copy = malloc(sizeof *copy);
    cookie_io_functions_t functions = {.read = read_body, .close = close_body};
    FILE *body = copy ? fopencookie(copy, "r", functions) : NULL;
    if (body) {
        *copy = *exchange;
    } else {
        free(copy);
        fclose(exchange->socket);
    }
    return body;
}
