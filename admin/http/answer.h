/* answer.h: writes the answer to a connection's request (RFC 9112, sections 4 to 7).
 *
 * The functions with a data parameter move its contents out of it. If memory runs out, the
 * connection closes from the event loop. The answer to HEAD has the same headers as the answer to
 * GET, and no body. Event loop only. */
#ifndef ADMIN_HTTP_ANSWER_H
#define ADMIN_HTTP_ANSWER_H

#include "admin/http/connection.h"

void connection_add_header(Connection *connection, const char *name, const char *value);

/* Sends a whole answer. The connection is no longer the caller's. */
void connection_answer(Connection *connection, int status, struct evbuffer *data);

/* Sends the head of an answer whose length is not known, and watches for a hang-up. Returns false
 * if the request was HEAD: the connection is then no longer the caller's. */
bool connection_begin_stream(Connection *connection, int status);

void connection_send(Connection *connection, struct evbuffer *data);

/* The connection is no longer the caller's. */
void connection_end_stream(Connection *connection);

/* Makes the connection close if the client hangs up while it waits for the answer. */
void connection_notice_hangup(Connection *connection);

/* Sends 100 Continue, to a client that waits for it before sending the body. */
void answer_continue(Connection *connection);

/* If the answer watches for a hang-up and the client's input has ended, starts checking whether the
 * client has gone. */
void answer_suspect_hangup(Connection *connection);

/* False if the request is HEAD. */
bool connection_wants_body(const Connection *connection);

#endif
