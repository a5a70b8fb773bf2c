/* exchange.h: one blocking HTTP/1.1 request and its answer, on a connection of their own.
 *
 * libevent 2.1 cannot connect to a Unix socket, and libcurl would add thirty shared libraries to
 * every start of `atoll run`. Exchanges share nothing, so threads may each have one. */
#ifndef SERVER_CLIENT_EXCHANGE_H
#define SERVER_CLIENT_EXCHANGE_H

#include "vm/atoll.h"

#include <stdio.h>

#define EXCHANGE_CUT_OFF "the server closed the connection in the middle of its answer"

typedef struct {
    const char *url; /* http://HOST[:PORT][/PREFIX] or unix:PATH */
    const char *token;
    const char *method;
    const char *target;       /* The path and query, encoded. */
    const char *content_type; /* NULL if there is no body. */
    const char *body;
    size_t body_size;
} ClientRequest;

typedef struct {
    int status;
    FILE *socket;
    bool chunked;
    /* Bytes left of the chunk, or of the body; negative if the body ends when the connection
     * closes. */
    int64_t length;
} Exchange;

/* Sends the request and reads the answer's head. On success the caller must finish the exchange. */
bool exchange_begin(Exchange *exchange, const ClientRequest *request, AtollError *error);

/* Copies the body to out as it arrives, and closes the connection. Fails if it is cut short. */
bool exchange_finish(Exchange *exchange, FILE *out, AtollError *error);

/* An alternative to exchange_finish: returns the body as a stream. Reading fails if the body is cut
 * short, and closing the stream closes the connection. NULL, with the connection closed, if out of
 * memory. */
FILE *exchange_open_body(const Exchange *exchange);

#endif
