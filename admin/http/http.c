#include "admin/http/http.h"

#include "admin/http/chunks.h"
#include "admin/http/head.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "admin/support/map.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How much may be read ahead of the request that is being answered. */
enum { READ_AHEAD_BYTES = 64 << 10 };

#define LINGER_NS NS_PER_SECOND
#define ACCEPT_PAUSE_NS (500 * NS_PER_MS)

struct Http {
    HttpOptions options;
    struct event_base *base;
    struct evhttp *evhttp;
    Map connections;
};

typedef enum {
    GATE_OPEN,
    GATE_HEAD,   /* A head is being collected. */
    GATE_CHUNKS, /* A chunked body is being measured as it passes. */
} Gate;

struct Connection {
    Http *http;
    struct bufferevent *socket;
    struct evhttp_connection *evhttp;
    MapNode node;
    char key[24];

    Gate gate;
    struct evbuffer *held; /* Input that is hidden from evhttp. */
    int64_t head_began_ns;
    Chunks chunks;
    Refusal refusal;

    struct evhttp_request *request; /* While gone is set. */
    void (*gone)(void *argument);
    void *gone_argument;
};

/* ---- The gate ---- */

static void open_gate(Connection *connection, Refusal refusal, int64_t body_limit)
{
    connection->gate = GATE_OPEN;
    connection->refusal = refusal;
    evhttp_connection_set_max_body_size(connection->evhttp, body_limit);
    if (body_limit > 0)
        bufferevent_setwatermark(connection->socket, EV_READ, 0, 0);
    evbuffer_prepend_buffer(bufferevent_get_input(connection->socket), connection->held);
}

static void refuse_head(Connection *connection, Refusal refusal)
{
    evbuffer_drain(connection->held, SIZE_MAX);
    evbuffer_add_printf(connection->held, "GET / HTTP/1.1\r\n\r\n");
    open_gate(connection, refusal, 0);
}

/* A body that grows too large is ended where it is. */
static void measure_chunks(Connection *connection, size_t added)
{
    struct evbuffer *input = bufferevent_get_input(connection->socket);
    ChunksVerdict verdict = chunks_measure(&connection->chunks, input, added);
    connection->gate = verdict == CHUNKS_MORE ? GATE_CHUNKS : GATE_OPEN;
    if (verdict != CHUNKS_TOO_LARGE)
        return;
    evbuffer_remove_buffer(input, connection->held,
                           evbuffer_get_length(input) - (size_t)-connection->chunks.line_at);
    evbuffer_drain(input, SIZE_MAX);
    evbuffer_add_printf(connection->held, "0\r\n\r\n");
    open_gate(connection, REFUSAL_BODY, INT64_MAX);
}

static void judge_head(Connection *connection, char *text, size_t length)
{
    const HttpOptions *options = &connection->http->options;
    Head head = head_read(text, length);
    bool has_body = head.streams_body || head.content_length > 0;
    int64_t limit =
        has_body ? options->body_limit(options->context, head.line, head.authorization) : 0;
    if (has_body && (limit == 0 || head.content_length > limit)) {
        head_disown_body(text, length);
        open_gate(connection, REFUSAL_BODY, 0);
    } else if (head.is_chunked) {
        size_t size = evbuffer_get_length(connection->held);
        connection->chunks = (Chunks){.allowed = limit, .line_at = (int64_t)length};
        open_gate(connection, REFUSAL_NONE, limit);
        measure_chunks(connection, size);
    } else {
        open_gate(connection, REFUSAL_NONE, limit);
    }
}

static void collect_head(Connection *connection)
{
    const Tunables *tunables = connection->http->options.tunables;
    size_t searched = evbuffer_get_length(connection->held);
    int64_t now = clock_now_ns();
    if (searched == 0)
        connection->head_began_ns = now;
    evbuffer_add_buffer(connection->held, bufferevent_get_input(connection->socket));

    size_t size = evbuffer_get_length(connection->held);
    char *text = (char *)evbuffer_pullup(connection->held, -1);
    if (!text)
        return;
    size_t length = head_length(text, size, searched);
    if ((int64_t)(length ? length : size) > tunables->max_header_bytes)
        refuse_head(connection, REFUSAL_HEAD_SIZE);
    else if (length)
        judge_head(connection, text, length);
    else if (now - connection->head_began_ns > tunables->idle_timeout_ns)
        refuse_head(connection, REFUSAL_HEAD_TIME);
}

/* Runs as bytes enter the buffer, before evhttp hears of them. */
static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *argument)
{
    (void)input;
    Connection *connection = argument;
    if (change->n_added > 0 && connection->gate == GATE_HEAD)
        collect_head(connection);
    else if (change->n_added > 0 && connection->gate == GATE_CHUNKS)
        measure_chunks(connection, change->n_added);
}

/* While a request is being answered the client has nothing to send, so only writes time out. */
static void set_limits(Connection *connection, bool reading)
{
    struct timeval idle = timeval_from_ns(connection->http->options.tunables->idle_timeout_ns);
    bufferevent_set_timeouts(connection->socket, reading ? &idle : NULL, &idle);
    bufferevent_setwatermark(connection->socket, EV_READ, 0, READ_AHEAD_BYTES);
}

static void close_gate(Connection *connection)
{
    set_limits(connection, true);
    connection->gate = GATE_HEAD;
    collect_head(connection);
}

/* ---- Closing after a refusal ----
 *
 * Closing a socket that has unread input resets it, and the client may lose the answer. So input
 * is thrown away for a moment first. */

typedef struct {
    struct event_base *base;
    int64_t deadline_ns;
} Linger;

static void linger(evutil_socket_t fd, short what, void *argument)
{
    Linger *state = argument;
    char discarded[16384];
    int64_t left_ns = state->deadline_ns - clock_now_ns();
    struct timeval left = timeval_from_ns(left_ns);
    bool open = !(what & EV_READ) || read(fd, discarded, sizeof discarded) > 0;
    if (open && left_ns > 0 && event_base_once(state->base, fd, EV_READ, linger, state, &left) == 0)
        return;
    close(fd);
    free(state);
}

static void start_lingering(const Connection *connection)
{
    Linger *state = malloc(sizeof *state);
    int fd = state ? fcntl(bufferevent_getfd(connection->socket), F_DUPFD_CLOEXEC, 0) : -1;
    if (fd < 0) {
        free(state);
        return;
    }
    *state = (Linger){connection->http->base, clock_now_ns() + LINGER_NS};
    linger(fd, 0, state);
}

/* ---- Connections ---- */

static void on_answered(struct evhttp_request *request, void *argument)
{
    (void)request;
    Connection *connection = argument;
    if (connection->refusal == REFUSAL_NONE)
        close_gate(connection);
    else
        start_lingering(connection);
}

static void on_request(struct evhttp_request *request, void *argument)
{
    Http *http = argument;
    char key[sizeof((Connection *)NULL)->key];
    snprintf(key, sizeof key, "%p", (void *)evhttp_request_get_connection(request));
    MapNode *node = map_find(&http->connections, key);
    if (!node) {
        evhttp_send_error(request, HTTP_SERVUNAVAIL, NULL);
        return;
    }
    Connection *connection = CONTAINER_OF(node, Connection, node);
    connection->request = request;
    set_limits(connection, false);
    evhttp_request_set_on_complete_cb(request, on_answered, connection);
    if (connection->refusal != REFUSAL_NONE)
        evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
    http->options.handle(http->options.context, connection, request, connection->refusal);
}

static void on_close(struct evhttp_connection *evhttp, void *argument)
{
    (void)evhttp;
    Connection *connection = argument;
    if (connection->gone) {
        /* After a network error evhttp leaves an unanswered request to us; otherwise it frees it.
         */
        if (!evhttp_request_get_connection(connection->request))
            evhttp_request_free(connection->request);
        connection->gone(connection->gone_argument);
    }
    evbuffer_remove_cb(bufferevent_get_input(connection->socket), on_input, connection);
    map_remove(&connection->http->connections, &connection->node);
    evbuffer_free(connection->held);
    free(connection);
}

/* Runs once evhttp has made its connection, and before the socket is first read. evhttp 2.1 has no
 * hook for this, but it makes that connection the argument of the socket's callbacks. */
static void adopt(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Connection *connection = argument;
    struct bufferevent *socket = connection->socket;
    void *evhttp = NULL;
    bufferevent_getcb(socket, NULL, NULL, NULL, &evhttp);
    connection->evhttp = evhttp;
    if (evhttp && (connection->held = evbuffer_new()) &&
        evbuffer_add_cb(bufferevent_get_input(socket), on_input, connection)) {
        snprintf(connection->key, sizeof connection->key, "%p", evhttp);
        map_add(&connection->http->connections, &connection->node, connection->key);
        evhttp_connection_set_closecb(evhttp, on_close, connection);
        evhttp_connection_set_max_headers_size(
            evhttp, connection->http->options.tunables->max_header_bytes);
        close_gate(connection);
    } else {
        if (connection->held)
            evbuffer_free(connection->held);
        free(connection);
    }
    bufferevent_decref(socket);
}

/* A connection that cannot be adopted gets evhttp's defaults, which allow no body. */
static struct bufferevent *on_accept(struct event_base *base, void *http)
{
    struct bufferevent *socket = bufferevent_socket_new(base, -1, 0);
    Connection *connection = socket ? malloc(sizeof *connection) : NULL;
    if (!connection)
        return socket;
    *connection = (Connection){.http = http, .socket = socket};
    if (event_base_once(base, -1, EV_TIMEOUT, adopt, connection, NULL) == 0)
        bufferevent_incref(socket);
    else
        free(connection);
    return socket;
}

void connection_on_close(Connection *connection, void (*gone)(void *argument), void *argument)
{
    connection->gone = gone;
    connection->gone_argument = argument;
}

/* evhttp does the same while it writes: it reads, but only to learn of the end. */
void connection_notice_hangup(Connection *connection)
{
    bufferevent_data_cb on_write;
    bufferevent_event_cb on_event;
    bufferevent_getcb(connection->socket, NULL, &on_write, &on_event, NULL);
    bufferevent_setcb(connection->socket, NULL, on_write, on_event, connection->evhttp);
    bufferevent_enable(connection->socket, EV_READ);
}

size_t connection_backlog(const Connection *connection)
{
    return evbuffer_get_length(bufferevent_get_output(connection->socket));
}

void connection_abort(Connection *connection)
{
    evhttp_connection_free(connection->evhttp);
}

/* ---- The server ---- */

static void resume_accepting(evutil_socket_t fd, short what, void *listener)
{
    (void)fd;
    (void)what;
    evconnlistener_enable(listener);
}

/* Out of descriptors, the socket stays readable, and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *unused)
{
    (void)unused;
    log_line("cannot accept a connection: %s", strerror(errno));
    struct timeval pause = timeval_from_ns(ACCEPT_PAUSE_NS);
    if (event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume_accepting,
                        listener, &pause) == 0)
        evconnlistener_disable(listener);
}

Http *http_start(struct event_base *base, int fd, const HttpOptions *options)
{
    Http *http = malloc(sizeof *http);
    if (!http)
        return NULL;
    *http = (Http){.options = *options, .base = base, .evhttp = evhttp_new(base)};
    struct evconnlistener *listener =
        http->evhttp ? evconnlistener_new(base, NULL, NULL, LEV_OPT_CLOSE_ON_EXEC, 0, fd) : NULL;
    if (!listener || !evhttp_bind_listener(http->evhttp, listener)) {
        if (listener)
            evconnlistener_free(listener);
        http_free(http);
        return NULL;
    }
    evconnlistener_set_error_cb(listener, on_accept_error);
    evhttp_set_allowed_methods(http->evhttp, UINT16_MAX);
    evhttp_set_max_headers_size(http->evhttp, options->tunables->max_header_bytes);
    evhttp_set_max_body_size(http->evhttp, 0);
    evhttp_set_bevcb(http->evhttp, on_accept, http);
    evhttp_set_gencb(http->evhttp, on_request, http);
    return http;
}

void http_free(Http *http)
{
    if (http->evhttp)
        evhttp_free(http->evhttp);
    map_free(&http->connections);
    free(http);
}
