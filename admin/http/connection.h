/* connection.h: one client's connection, and how it closes.
 *
 * http.h reads its requests, and answer.h writes the answers. Only admin/http/ may use the members
 * of a Connection. Event loop only. */
#ifndef ADMIN_HTTP_CONNECTION_H
#define ADMIN_HTTP_CONNECTION_H

#include "admin/http/backlog.h"
#include "admin/http/body.h"
#include "admin/http/head.h"
#include "config/settings.h"

#include <arpa/inet.h>
#include <event2/bufferevent.h>
#include <sys/queue.h>

typedef struct Connection Connection;

/* Valid until the request is answered or its connection closes. */
typedef struct {
    Head head; /* Has no path if it is malformed. */
    struct evbuffer *body;
    Refusal refusal;
} HttpRequest;

typedef struct {
    const Tunables *tunables;
    void *context;
    int64_t (*body_limit)(void *context, const Head *head);
    /* Must answer the request, now or later, unless the connection closes first. */
    void (*handle)(void *context, Connection *connection, const HttpRequest *request);
} HttpOptions;

typedef enum {
    TURN_HEAD,
    TURN_BODY,
    TURN_ANSWER, /* The handler has the request. */
    TURN_FLUSH,  /* The answer is complete, and the client has yet to take it. */
    TURN_LINGER, /* All is sent, and input is thrown away until the client closes. */
} TurnStage;

typedef struct {
    void (*call)(void *argument);
    void *argument;
} Callback;

/* One request and its answer. */
typedef struct {
    TurnStage stage;
    int64_t began_ns; /* When the request's first byte came; 0 until then. */
    size_t searched;  /* Bytes already searched for the end of the head. */
    char *head_text;
    HttpRequest request;
    Body body;

    bool is_last;
    bool is_streaming;
    bool notices_hangup;
    size_t sent_ahead; /* Bytes of the status line already sent; see probe in answer.c. */
    Callback gone;
    Callback drained;
} HttpTurn;

struct Connection {
    const HttpOptions *options;
    struct bufferevent *socket;
    struct evbuffer *headers; /* Of the answer, until they are sent. */
    struct evbuffer *body;    /* Of the request. */
    struct event *timer;
    bool input_has_ended;
    HttpTurn turn;
    Backlog backlog;
    LIST_ENTRY(Connection) link;
};

/* In HTTP/1.0 the end of the connection is the end of a stream. */
static inline bool turn_ends_by_closing(const HttpTurn *turn)
{
    return turn->is_streaming && turn->request.head.is_version_1_0;
}

/* Has the event loop close the connection. */
void connection_fail(Connection *connection);

typedef struct {
    char own_address[INET6_ADDRSTRLEN]; /* That the client has reached; loopback for a Unix socket.
                                         */
    bool is_remote;                     /* The client is on another machine. */
} ConnectionEnds;

ConnectionEnds connection_ends(const Connection *connection);

/* Bytes that the client has yet to take. */
size_t connection_backlog(const Connection *connection);

/* Until the answer is complete, calls drained each time the client has taken all that was sent. */
void connection_on_drained(Connection *connection, void (*drained)(void *argument), void *argument);

/* Lets the client take as long as it likes to read this answer, whatever idle_timeout says. */
void connection_wait_for_reader(Connection *connection);

/* Calls gone if the connection closes before the answer is complete. */
void connection_on_close(Connection *connection, void (*gone)(void *argument), void *argument);

/* Closes the connection at once, in such a way that the client can tell that an answer was cut
 * off. */
void connection_abort(Connection *connection);

/* Closes the connection at once, in the ordinary way. */
void connection_free(Connection *connection);

/* Sets the timer on which http.c checks whether the client has reset the connection. */
void connection_await_reset(Connection *connection);

#endif
