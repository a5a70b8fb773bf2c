#include "admin/supervisor/probe.h"

#include "admin/support/clock.h"
#include "base/socket_address.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define LEAST_PATIENCE_NS (5 * NS_PER_SECOND)

enum { MAX_ANSWER_BYTES = 64 << 10 };

struct Probe {
    struct bufferevent *connection; /* NULL once it is closed. */
    size_t drained_bytes;
    bool is_interim;                         /* It is among the headers of a 1xx answer. */
    void (*done)(void *context, int status); /* NULL once it has been called. */
    void *context;
};

static void conclude(Probe *probe, int status)
{
    void (*done)(void *, int) = probe->done;
    probe->done = NULL;
    if (done)
        done(probe->context, status);
}

static void hang_up(Probe *probe)
{
    bufferevent_free(probe->connection);
    probe->connection = NULL;
    conclude(probe, 0);
}

/* The status in a line such as "HTTP/1.1 200 OK", or 0. */
static int status_of(const char *line)
{
    const char *space = strchr(line, ' ');
    bool is_status =
        !strncmp(line, "HTTP/", strlen("HTTP/")) && space && strspn(space + 1, "0123456789") == 3;
    return is_status ? (int)strtol(space + 1, NULL, 10) : 0;
}

static void take_line(Probe *probe, const char *line)
{
    int status = status_of(line);
    if (probe->is_interim)
        probe->is_interim = *line != '\0';
    else if (status / 100 == 1)
        probe->is_interim = true;
    else
        conclude(probe, status);
}

static void on_input(struct bufferevent *connection, void *argument)
{
    Probe *probe = argument;
    struct evbuffer *input = bufferevent_get_input(connection);
    size_t total = probe->drained_bytes + evbuffer_get_length(input);
    for (char *line; probe->done && (line = evbuffer_readln(input, NULL, EVBUFFER_EOL_CRLF));) {
        take_line(probe, line);
        free(line);
    }
    if (!probe->done)
        evbuffer_drain(input, evbuffer_get_length(input));
    probe->drained_bytes = total - evbuffer_get_length(input);
    if (total > MAX_ANSWER_BYTES)
        hang_up(probe);
}

static void on_event(struct bufferevent *connection, short what, void *probe)
{
    (void)connection;
    if (what != BEV_EVENT_CONNECTED)
        hang_up(probe);
}

/* A machine may lack ::1, so IPv4's loopback stands in for both kinds of wildcard. */
static void write_authority(char *out, size_t size, const AtollListener *listener)
{
    bool is_any = !strcmp(listener->address, "0.0.0.0") || !strcmp(listener->address, "::");
    const char *host = is_any ? "127.0.0.1" : listener->address;
    snprintf(out, size, strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, listener->host_port);
}

/* It closes with a reset, since TIME_WAIT would keep the next probe from using the same ports. */
static int open_from(sa_family_t family, uint16_t port)
{
    Address own = address_with_port((Address){.v6 = {.sin6_family = family}}, port);
    int fd = socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    if (bind(fd, &own.any, address_size(&own)) == 0)
        return fd;
    close(fd);
    return -1;
}

int probe_reserve_port(uint16_t *port)
{
    Address own;
    int fd = open_from(AF_INET, 0);
    *port = address_of_socket(fd, &own) ? (uint16_t)address_port(&own) : 0;
    return fd;
}

static bool send_request(struct bufferevent *connection, const ProbeOrder *order)
{
    char authority[sizeof order->listener->address + sizeof "[]:65535"];
    write_authority(authority, sizeof authority, order->listener);
    struct sockaddr_storage address;
    int size = sizeof address;
    struct timeval patience = timeval_from_ns(MAX(order->patience_ns, LEAST_PATIENCE_NS));
    return evutil_parse_sockaddr_port(authority, (struct sockaddr *)&address, &size) == 0 &&
           (!order->source_port ||
            bufferevent_setfd(connection, open_from(address.ss_family, order->source_port)) == 0) &&
           evbuffer_add_printf(bufferevent_get_output(connection),
                               "GET %s HTTP/1.1\r\nHost: %s\r\nUser-Agent: atoll-probe\r\n"
                               "Accept: */*\r\nConnection: close\r\n\r\n",
                               order->path, authority) > 0 &&
           bufferevent_set_timeouts(connection, &patience, &patience) == 0 &&
           bufferevent_enable(connection, EV_READ) == 0 &&
           bufferevent_socket_connect(connection, (struct sockaddr *)&address, size) == 0;
}

Probe *probe_start(struct event_base *base, const ProbeOrder *order)
{
    Probe *probe = malloc(sizeof *probe);
    if (!probe)
        return NULL;
    *probe = (Probe){.done = order->done, .context = order->context};
    probe->connection =
        bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE | BEV_OPT_DEFER_CALLBACKS);
    if (probe->connection)
        bufferevent_setcb(probe->connection, on_input, NULL, on_event, probe);
    if (probe->connection && send_request(probe->connection, order))
        return probe;
    probe_free(probe);
    return NULL;
}

void probe_free(Probe *probe)
{
    if (probe && probe->connection)
        bufferevent_free(probe->connection);
    free(probe);
}
