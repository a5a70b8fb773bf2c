/* http.h: an HTTP/1.1 server that enforces its limits before anything is buffered.
 *
 * When a request's head is complete, the server asks HttpOptions.body_limit how large a body that
 * client may send. A request that is refused, for that or any other cause, still reaches the
 * handler, so that it gets an ordinary error; its connection then closes. A connection's next
 * request is read once the client has taken the answer to the one before. Event loop only. */
#ifndef ADMIN_HTTP_HTTP_H
#define ADMIN_HTTP_HTTP_H

#include "admin/http/connection.h"

typedef struct Http Http;

/* Accepts connections on fd, which stays the caller's. NULL if out of memory. */
Http *http_start(struct event_base *base, int fd, const HttpOptions *options);

/* Closes every connection. */
void http_free(Http *http);

#endif
