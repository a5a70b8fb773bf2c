/* shop.h: for tests of deploying, which use programs/Shop.java. Its cwd is the scratch folder. */
#ifndef TESTS_API_SHOP_H
#define TESTS_API_SHOP_H

#include "tests/api/support/client.h"

#include <pthread.h>
#include <stdatomic.h>

/* A loopback socket that keeps its port from other tests. Until it listens, Java can bind that port
 * too. */
int reserve_port(int *port);
int free_port(void);

/* PUTs a spec with these steps and further fields, for the name and query in `target`. */
Reply put_shop(const char *target, const char *steps, const char *fields);

/* The same, once it is ready. */
json_t *open_shop(const char *name, const char *steps, const char *fields);

/* Overwrites the file in place with a jar whose release.txt has that text. */
void write_release(const char *jar, const char *release);

/* -1 if the connection is refused. */
int dial(int port);
void send_get(int fd, const char *path);

/* The head and body of the next answer; or "" if the connection has ended or failed. */
const char *read_answer(int fd);

/* The body of the answer to one GET, or "refused". */
const char *fetch(int port, const char *path);

/* Clients that ask without a pause: some with a connection for each request, and some that keep
 * theirs until they are told to close it. */
typedef struct {
    int port;
    pthread_t threads[4];
    atomic_int started;
    atomic_bool is_over;
    atomic_int failures;
    atomic_int answers[10]; /* By version, which is a digit. */
} Traffic;

void traffic_start(Traffic *traffic, int port);

/* Expects that no connection was refused and no request went unanswered. */
void traffic_end(Traffic *traffic);

#endif
