/* client.h: requests to the test's server. Every answer is held to the OpenAPI document. */
#ifndef TESTS_API_CLIENT_H
#define TESTS_API_CLIENT_H

#include "tests/api/support/server.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *method;
    const char *path;
    const char *token; /* These two are optional. */
    const char *body;
    size_t size; /* Of the body; 0 if that is a string. */
} Request;

typedef struct {
    int status; /* 0 if there was no answer. */
    json_t *headers;
    const char *body;
    json_t *json;
} Reply;

Reply send_request(Request request);

/* With the admin token. */
Reply call(const char *method, const char *path, const char *body);

/* Returns the JSON of the body. */
#define expect_status(reply, expected) reply_with_status(reply, expected, __FILE__, __LINE__)
json_t *reply_with_status(Reply reply, int status, const char *file, int line);

#define expect_problem(reply, status, detail) \
    expect_part(text_at(expect_status(reply, status), "detail"), detail)

/* These expect a 200. */
PRINTF(1) json_t *get(const char *format, ...);
PRINTF(1) const char *get_text(const char *format, ...);

/* Whether ATOLL_TEST_CELL puts every isolate in a cell, and whether in one of its own. */
bool runs_in_cells(void);
bool runs_in_own_cells(void);

/* That of the JDK which a server has as its default, unless it is given one. */
int default_release(void);

/* A spec for a program of tests/apps or tests/api/programs. fields are more members, for parse. */
const char *spec(const char *main_class, const char *fields);

/* Each returns the isolate: once it is loaded, has ended, or has printed its first line. */
json_t *load(const char *main_class, const char *fields);
json_t *run(const char *main_class, const char *fields);
json_t *load_ready(const char *main_class, const char *fields);

/* With no grace. */
json_t *unload(const json_t *isolate);

/* /v1/isolates/ID, and then rest. */
const char *path_of(const json_t *isolate, const char *rest);

/* For a path or a query. */
const char *encode(const char *part);

/* What that path gives. */
json_t *view(const json_t *isolate, const char *rest);
const char *logs_of(const json_t *isolate);

/* For what a client library would not send, and for streams: a connection that has sent bytes. */
int raw_open(const char *bytes);
void raw_send(int fd, const char *bytes);

/* The head of a request with the admin token, and further lines of headers. */
const char *raw_head(const char *method, const char *path, const char *headers);

/* Reads up to and including marker or, if that is NULL, until the server closes. */
const char *raw_read(int fd, const char *marker);

#endif
