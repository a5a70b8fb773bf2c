/* client.h: finding the server, and calling its API.
 *
 * A call that fails says why on standard error, so its caller only has to stop. Once open, a
 * client is read-only and threads may share it. */
#ifndef SERVER_CLIENT_CLIENT_H
#define SERVER_CLIENT_CLIENT_H

#include "vm/atoll.h"

#include <jansson.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    const char *command; /* The name that starts each message. */
    char *url;
    char *token;
} Client;

typedef struct {
    const char *isolate; /* An id or name; NULL for the collection. */
    const char *part;    /* What follows it, such as "logs"; or NULL. */
    const char *item;    /* What follows that, such as a class's name; or NULL. */
    const char *query;   /* Encoded; or NULL. */
    /* For a resource that is not an isolate: replaces the first three members. Or NULL. */
    const char *path;
} Resource;

/* Prints "atoll COMMAND: message" and returns false. */
__attribute__((format(printf, 2, 3))) bool client_fail(const Client *client, const char *format,
                                                       ...);

/* Uses ATOLL_URL and ATOLL_TOKEN. Whichever is not set is read from the server's data directory:
 * data_dir, or the usual one if that is NULL. Close the client whether or not this succeeds. */
bool client_open(Client *client, const char *data_dir);
void client_close(Client *client);

/* The data directory that is meant when none is given, whether or not a server is running on it. */
bool client_usual_data_dir(const Client *client, char folder[PATH_MAX]);

/* Whether an open client holds the admin token of that data directory. */
bool client_is_of(const Client *client, const char *data_dir);

/* Returns the answer, which the caller owns, or NULL. body may be NULL. */
json_t *client_call(const Client *client, const char *method, Resource resource,
                    const json_t *body);

/* Likewise for the first limit items of a list, however many pages they span. Needs a query. */
json_t *client_list(const Client *client, Resource resource, int64_t limit);

/* Copies the answer to a GET to out, as it arrives. */
bool client_copy(const Client *client, Resource resource, FILE *out);

/* Returns the answer's body as a stream, which the caller closes, or NULL. */
FILE *client_stream(const Client *client, const char *method, Resource resource,
                    const json_t *body);

/* Posts bytes, and returns the answer's status or 0. Unless that is a success, the cause goes to
 * error, not to standard error. */
int client_send(const Client *client, Resource resource, const char *data, size_t size,
                AtollError *error);

#endif
