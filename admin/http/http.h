/* http.h: an HTTP/1.1 server that enforces its limits before anything is buffered.
 *
 * When a request's head is complete, the server asks how large a body that caller may send. A
 * request that is refused, for that or any other cause, still reaches the handler, so that it gets
 * an ordinary error; its connection then closes. A connection's next request is read once the
 * client has taken the answer to the one before. Event loop only. */
#ifndef ADMIN_HTTP_HTTP_H
#define ADMIN_HTTP_HTTP_H

#include "admin/http/head.h"
#include "config/settings.h"

#include <event2/buffer.h>
#include <event2/event.h>

typedef struct Http Http;
typedef struct Connection Connection;

/* Valid until it is answered or its connection closes. */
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

/* Accepts connections on fd, which stays the caller's. NULL if out of memory. */
Http *http_start(struct event_base *base, int fd, const HttpOptions *options);

/* Closes every connection. */
void http_free(Http *http);

/* ---- Answering ----
 *
 * These take what is in data. If memory runs out, the connection closes from the event loop. The
 * answer to HEAD has the headers of that to GET, and no body. */

void connection_add_header(Connection *connection, const char *name, const char *value);

/* Sends a whole answer. The connection is no longer the caller's. */
void connection_answer(Connection *connection, int status, struct evbuffer *data);

/* Sends the head of an answer whose length is not known, and watches for a hang-up. Returns false
 * if the client asked for no more than that: the connection is then no longer the caller's. */
bool connection_begin_stream(Connection *connection, int status);

void connection_send(Connection *connection, struct evbuffer *data);

/* The connection is no longer the caller's. */
void connection_end_stream(Connection *connection);

/* Bytes that the client has yet to take. */
size_t connection_backlog(const Connection *connection);

/* Until the answer is complete, calls drained each time that the backlog has gone. */
void connection_on_drained(Connection *connection, void (*drained)(void *argument), void *argument);

/* Lets the client take as long as it likes over this answer, whatever idle_timeout says. */
void connection_wait_for_reader(Connection *connection);

/* Calls gone if the connection closes before the answer is complete. */
void connection_on_close(Connection *connection, void (*gone)(void *argument), void *argument);

/* Makes the connection close if the client hangs up while it waits for the answer. */
void connection_notice_hangup(Connection *connection);

/* Closes it at once, in such a way that the client can tell that an answer was cut off. */
void connection_abort(Connection *connection);

#endif
