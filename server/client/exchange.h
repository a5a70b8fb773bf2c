/* exchange.h: one blocking HTTP/1.1 request and its answer, on a connection of their own.
 *
 * libevent 2.1 cannot connect to a Unix socket, and libcurl would add thirty shared libraries to
 * every start of `atoll run`. Exchanges share nothing, so threads may each have one. */
#ifndef SERVER_CLIENT_EXCHANGE_H
#define SERVER_CLIENT_EXCHANGE_H

#include "vm/atoll.h"

#include <stdio.h>

typedef struct {
    const char *url; /* http://HOST[:PORT][/PREFIX] or unix:PATH */
    const char *token;
    const char *method;
    const char *target; /* The path and query, encoded. */
    const char *body;   /* JSON, or NULL. */
} Request;

typedef struct {
    int status;
    FILE *socket;
    bool chunked;
    int64_t length; /* Of a body that is not chunked; negative if it ends with the connection. */
} Exchange;

/* Sends the request and reads the answer's head. On success the caller must finish the exchange. */
bool exchange_begin(Exchange *exchange, const Request *request, AtollError *error);

/* Copies the body to out as it arrives, and closes the connection. Fails if it is cut short. */
bool exchange_finish(Exchange *exchange, FILE *out, AtollError *error);

#endif
