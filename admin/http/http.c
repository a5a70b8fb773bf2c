#include "admin/http/http.h"

#include "admin/http/answer.h"
#include "admin/support/clock.h"
#include "admin/support/error.h"
#include "base/container.h"

#include <errno.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* How much may be read ahead of the request that is being answered. */
enum { READ_AHEAD_BYTES = 64 << 10 };

/* How much of an answer the kernel gets at a time. */
enum { WRITE_BYTES = 128 << 10 };

#define LINGER_NS NS_PER_SECOND
#define ACCEPT_PAUSE_NS (500 * NS_PER_MS)

struct Http {
    HttpOptions options;
    struct evconnlistener *listener;
    struct event *resume; /* A timer that is set while no connections are accepted. */
    LIST_HEAD(, Connection) connections;
    Backlogs backlogs;
};

static void set_timer(struct event *timer, int64_t ns)
{
    struct timeval delay = timeval_from_ns(ns);
    evtimer_add(timer, &delay);
}

/* ---- Closing ---- */

/* Closing a socket that has unread input resets it, and the client may lose the answer. So input
 * is thrown away for a moment first (RFC 9112, section 9.6). */
static void linger(Connection *connection)
{
    connection->turn.stage = TURN_LINGER;
    shutdown(bufferevent_getfd(connection->socket), SHUT_WR);
    bufferevent_enable(connection->socket, EV_READ);
    set_timer(connection->timer, LINGER_NS);
}

static void on_timer(evutil_socket_t fd, short what, void *argument)
{
    (void)fd;
    (void)what;
    Connection *connection = argument;
    const HttpTurn *turn = &connection->turn;
    struct pollfd errors = {.fd = bufferevent_getfd(connection->socket)};
    if (turn->stage == TURN_LINGER || poll(&errors, 1, 0) > 0 ||
        (turn->stage == TURN_ANSWER && turn_ends_by_closing(turn)))
        connection_free(connection);
    else
        connection_await_reset(connection);
}

/* ---- Reading a request ---- */

/* While a request is being answered the client has nothing to send, so only writes time out. */
static void set_reading(Connection *connection, bool reading)
{
    struct timeval idle = timeval_from_ns(connection->options->tunables->idle_timeout_ns);
    bufferevent_set_timeouts(connection->socket, reading ? &idle : NULL, &idle);
    if (reading && !connection->input_has_ended)
        bufferevent_enable(connection->socket, EV_READ);
}

/* Returns how long the head is, or 0 if more must come or there is a refusal. */
static size_t find_head(Connection *connection, struct evbuffer *input)
{
    const Tunables *tunables = connection->options->tunables;
    HttpTurn *turn = &connection->turn;
    /* Some clients send a line end after a body (RFC 9112, section 2.2). */
    for (char first; evbuffer_copyout(input, &first, 1) == 1 && (first == '\r' || first == '\n');)
        evbuffer_drain(input, 1);
    size_t size = evbuffer_get_length(input);
    int64_t now = clock_now_ns();
    if (!turn->began_ns || (size > 0 && turn->searched == 0))
        turn->began_ns = now;
    const char *text = (const char *)evbuffer_pullup(input, -1);
    size_t length = text ? head_length(text, size, turn->searched) : 0;
    turn->searched = text ? size : 0;

    if ((int64_t)(length ? length : size) > tunables->max_header_bytes)
        refuse(&turn->request.refusal, 431,
               "the request line and headers are larger than max_header_bytes, which is %lld",
               (long long)tunables->max_header_bytes);
    else if (!length && now - turn->began_ns > tunables->idle_timeout_ns)
        refuse(&turn->request.refusal, 408, "the headers took longer than idle_timeout to arrive");
    else
        return length;
    if (text && size >= strlen("HEAD ") && !memcmp(text, "HEAD ", strlen("HEAD ")))
        turn->request.head.method = "HEAD";
    return 0;
}

static void read_head(Connection *connection, struct evbuffer *input)
{
    const HttpOptions *options = connection->options;
    HttpTurn *turn = &connection->turn;
    Head *head = &turn->request.head;
    Refusal *refusal = &turn->request.refusal;
    size_t length = find_head(connection, input);
    if (length == 0)
        return;
    if (!(turn->head_text = malloc(length))) {
        refuse(refusal, 503, "the server is out of memory");
        return;
    }
    evbuffer_remove(input, turn->head_text, length);
    if (!head_parse(head, turn->head_text, length, refusal) || !head_check(head, refusal))
        return;
    int64_t limit = head_announces_body(head) ? options->body_limit(options->context, head) : 0;
    if (!body_begin(&turn->body, head, limit, options->tunables->max_header_bytes, refusal))
        return;
    turn->stage = TURN_BODY;
    if (head->expect && !head->is_version_1_0 && head_announces_body(head))
        answer_continue(connection);
}

/* May free the connection. */
static void read_request(Connection *connection)
{
    const HttpOptions *options = connection->options;
    struct evbuffer *input = bufferevent_get_input(connection->socket);
    HttpTurn *turn = &connection->turn;
    HttpRequest *request = &turn->request;
    if (turn->stage == TURN_HEAD && evbuffer_get_length(input) > 0)
        read_head(connection, input);
    if (turn->stage == TURN_BODY)
        body_read(&turn->body, input, request->body, &request->refusal);

    if (request->refusal.status || (turn->stage == TURN_BODY && turn->body.stage == BODY_WHOLE)) {
        turn->stage = TURN_ANSWER;
        turn->is_last = request->refusal.status || !request->head.keeps_connection;
        set_reading(connection, false);
        options->handle(options->context, connection, request);
    } else if (connection->input_has_ended) {
        connection_free(connection);
    }
}

/* May free the connection. */
static void begin_turn(Connection *connection)
{
    free(connection->turn.head_text);
    evbuffer_drain(connection->body, SIZE_MAX);
    evtimer_del(connection->timer);
    connection->turn = (HttpTurn){.request.body = connection->body};
    set_reading(connection, true);
    read_request(connection);
}

/* ---- A connection's events ---- */

static void on_read(struct bufferevent *socket, void *argument)
{
    Connection *connection = argument;
    struct evbuffer *input = bufferevent_get_input(socket);
    if (connection->turn.stage <= TURN_BODY)
        read_request(connection);
    else if (connection->turn.stage == TURN_LINGER)
        evbuffer_drain(input, SIZE_MAX);
    else if (evbuffer_get_length(input) >= READ_AHEAD_BYTES)
        bufferevent_disable(socket, EV_READ);
}

static void on_written(struct bufferevent *socket, void *argument)
{
    (void)socket;
    Connection *connection = argument;
    const HttpTurn *turn = &connection->turn;
    if (connection_backlog(connection) > 0)
        return;
    if (turn->stage != TURN_FLUSH) {
        if (turn->drained.call)
            turn->drained.call(turn->drained.argument);
    } else if (!turn->is_last) {
        begin_turn(connection);
    } else if (connection->input_has_ended) {
        connection_free(connection);
    } else {
        linger(connection);
    }
}

static void on_event(struct bufferevent *socket, short what, void *argument)
{
    (void)socket;
    Connection *connection = argument;
    TurnStage stage = connection->turn.stage;
    bool owes_answer = stage == TURN_ANSWER || stage == TURN_FLUSH;
    if (!owes_answer) {
        connection_free(connection);
    } else if (what == (BEV_EVENT_READING | BEV_EVENT_EOF)) {
        connection->input_has_ended = true;
        answer_suspect_hangup(connection);
    } else {
        connection_abort(connection);
    }
}

/* ---- The server ---- */

/* Without TCP_NOTSENT_LOWAT, the kernel would buffer megabytes for a client that reads nothing. A
 * Unix socket buffers little anyway, and refuses the option. */
static void pace_writes(struct bufferevent *socket)
{
    evutil_socket_t fd = bufferevent_getfd(socket);
    setsockopt(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){WRITE_BYTES}, sizeof(int));
    bufferevent_set_max_single_write(socket, WRITE_BYTES);
}

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd, struct sockaddr *peer,
                      int peer_size, void *argument)
{
    (void)peer;
    (void)peer_size;
    Http *http = argument;
    struct event_base *base = evconnlistener_get_base(listener);
    Connection *connection = malloc(sizeof *connection);
    struct bufferevent *socket =
        connection ? bufferevent_socket_new(base, fd, BEV_OPT_CLOSE_ON_FREE) : NULL;
    if (!socket) {
        free(connection);
        close(fd);
        return;
    }
    *connection = (Connection){&http->options, socket, evbuffer_new(), evbuffer_new(),
                               .timer = evtimer_new(base, on_timer, connection)};
    LIST_INSERT_HEAD(&http->connections, connection, link);
    bufferevent_setcb(socket, on_read, on_written, on_event, connection);
    pace_writes(socket);
    if (backlog_watch(&connection->backlog, &http->backlogs, bufferevent_get_output(socket)) &&
        connection->headers && connection->body && connection->timer)
        begin_turn(connection);
    else
        connection_free(connection);
}

static void drop_slow_clients(evutil_socket_t fd, short what, void *backlogs)
{
    (void)fd;
    (void)what;
    for (Backlog *slowest; (slowest = backlogs_next_to_drop(backlogs));)
        connection_abort(CONTAINER_OF(slowest, Connection, backlog));
}

static void resume_accepting(evutil_socket_t fd, short what, void *http)
{
    (void)fd;
    (void)what;
    evconnlistener_enable(((Http *)http)->listener);
}

/* Pauses accepting: when descriptors run out, the socket stays readable and the loop would spin. */
static void on_accept_error(struct evconnlistener *listener, void *http)
{
    log_line("cannot accept a connection: %s", strerror(errno));
    evconnlistener_disable(listener);
    set_timer(((Http *)http)->resume, ACCEPT_PAUSE_NS);
}

Http *http_start(struct event_base *base, int fd, const HttpOptions *options)
{
    Http *http = malloc(sizeof *http);
    if (!http)
        return NULL;
    *http = (Http){
        .options = *options,
        .listener = evconnlistener_new(base, on_accept, http, LEV_OPT_CLOSE_ON_EXEC, 0, fd),
        .resume = evtimer_new(base, resume_accepting, http),
    };
    if (!backlogs_init(&http->backlogs, base, drop_slow_clients) || !http->listener ||
        !http->resume) {
        http_free(http);
        return NULL;
    }
    evconnlistener_set_error_cb(http->listener, on_accept_error);
    return http;
}

void http_free(Http *http)
{
    for (Connection *connection = LIST_FIRST(&http->connections), *next; connection;
         connection = next) {
        next = LIST_NEXT(connection, link);
        connection_abort(connection);
    }
    if (http->listener)
        evconnlistener_free(http->listener);
    if (http->resume)
        event_free(http->resume);
    backlogs_destroy(&http->backlogs);
    free(http);
}
