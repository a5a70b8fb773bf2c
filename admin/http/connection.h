/* connection.h: what http.c, which reads requests, shares with answer.c, which writes answers. */
#ifndef ADMIN_HTTP_CONNECTION_H
#define ADMIN_HTTP_CONNECTION_H

#include "admin/http/backlog.h"
#include "admin/http/body.h"

#include <event2/bufferevent.h>
#include <sys/queue.h>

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
    int64_t began_ns; /* When its first byte came; 0 until then. */
    size_t searched;  /* For the end of the head. */
    char *head_text;
    HttpRequest request;
    Body body;

    bool is_last;
    bool is_streaming;
    bool notices_hangup;
    size_t sent_ahead; /* Of the status line; see answer_probe. */
    Callback gone;
    Callback drained;
} HttpTurn;

struct Connection {
    Http *http;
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

/* Tells a client that waits for it to send the body. */
void answer_continue(Connection *connection);

/* Sends a few bytes with which the answer would go on in any case, if there are such. */
void answer_probe(Connection *connection);

/* Has the event loop close the connection. */
void connection_fail(Connection *connection);

#endif
