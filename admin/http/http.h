/* http.h: evhttp behind a gate that enforces limits before anything is buffered.
 *
 * evhttp reads a whole body before it calls a handler. The gate therefore holds back each
 * request's head until it is complete, and asks how large a body that caller may send. A request
 * that is refused still reaches the handler, without its body, so that it gets an ordinary error;
 * its connection then closes. Event loop only. */
#ifndef ADMIN_HTTP_HTTP_H
#define ADMIN_HTTP_HTTP_H

#include "config/settings.h"
#include "vm/atoll.h"

#include <event2/http.h>

typedef struct Http Http;
typedef struct Connection Connection;

typedef enum {
    REFUSAL_NONE,
    REFUSAL_BODY,      /* Its body is larger than body_limit allows. */
    REFUSAL_HEAD_SIZE, /* In these two, the request that the handler gets is a made-up one. */
    REFUSAL_HEAD_TIME,
} Refusal;

typedef struct {
    const Tunables *tunables;
    void *context;
    /* line is the start of the request line. */
    int64_t (*body_limit)(void *context, const char *line, const char *authorization);
    /* Must answer the request, now or later, unless the connection closes first. */
    void (*handle)(void *context, Connection *connection, struct evhttp_request *request,
                   Refusal refusal);
} HttpOptions;

/* Accepts connections on fd, which stays the caller's. NULL if out of memory. */
Http *http_start(struct event_base *base, int fd, const HttpOptions *options);

/* Closes every connection. */
void http_free(Http *http);

/* Calls gone if the connection closes before its request is answered. The request is then
 * invalid. Pass NULL just before answering. */
void connection_on_close(Connection *connection, void (*gone)(void *argument), void *argument);

/* Starts to watch for the client hanging up, which evhttp does not do while a request waits. */
void connection_notice_hangup(Connection *connection);

/* Bytes that the client has yet to take. */
size_t connection_backlog(const Connection *connection);

void connection_abort(Connection *connection);

#endif
