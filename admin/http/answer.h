/* answer.h: writes the answer to a connection's request (RFC 9112, sections 4 to 7).
 *
 * These functions take what is in data. If memory runs out, the connection closes from the event
 * loop. The answer to HEAD has the headers of that to GET, and no body. Event loop only. */
#ifndef ADMIN_HTTP_ANSWER_H
#define ADMIN_HTTP_ANSWER_H

#include "admin/http/connection.h"

void connection_add_header(Connection *connection, const char *name, const char *value);

/* Sends a whole answer. The connection is no longer the caller's. */
void connection_answer(Connection *connection, int status, struct evbuffer *data);

/* Sends the head of an answer whose length is not known, and watches for a hang-up. Returns false
 * if the client asked for no more than that: the connection is then no longer the caller's. */
bool connection_begin_stream(Connection *connection, int status);

void connection_send(Connection *connection, struct evbuffer *data);

/* The connection is no longer the caller's. */
void connection_end_stream(Connection *connection);

/* Makes the connection close if the client hangs up while it waits for the answer. */
void connection_notice_hangup(Connection *connection);

/* Tells a client that waits for it to send the body. */
void answer_continue(Connection *connection);

/* If a hang-up matters and the client's input has ended, begins to find out whether it has gone. */
void answer_suspect_hangup(Connection *connection);

#endif
