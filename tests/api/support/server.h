/* server.h: a real `atoll serve` for one test, on a free port of the loopback address.
 *
 * Criterion gives each test a process of its own. It runs in a scratch folder, and the server's
 * data directory is `data` in there. */
#ifndef TESTS_API_SERVER_H
#define TESTS_API_SERVER_H

#include "tests/api/support/values.h"

#include <sys/types.h>

typedef struct {
    pid_t pid; /* 0 unless it is running. */
    int port;
    const char *admin_token;
    const char *viewer_token;
    const char *const *wrapper; /* Unless NULL, a command that execs what follows it. */
} Server;

extern Server server;

/* These take flags of `atoll serve`, as strings. */
#define server_start(...) server_start_with((const char *[]){"serve", ##__VA_ARGS__, NULL})
#define server_refusal(...) server_refusal_with((const char *[]){"serve", ##__VA_ARGS__, NULL})

void server_start_with(const char *const *words);

/* What a server that must refuse to start says. */
const char *server_refusal_with(const char *const *words);

/* What any other command of atoll, which must succeed, prints. */
const char *atoll_output(const char *const *words);

/* Sends a signal, and waits for the end, which after SIGTERM must be a clean one. */
void server_end(int signal_number);

/* Its standard error so far. */
const char *server_log(void);

/* Runs SQL on its database, as another process would. Returns the first value, or "". */
PRINTF(1) const char *database_value(const char *format, ...);

/* Has the next server preload a library that is steered through a file with these first bytes.
 * Returns the mapping of that file. */
void *server_preload(const char *library, const char *file, const void *data, size_t size);

/* The folder of that release's JDK. Skips the test if there is none. */
const char *jdk_of(int release);

void scratch_enter(void);
void scratch_remove(void);
const char *scratch_path(const char *name);

/* If the server is running: unloads all, and checks that no thread, descriptor or folder is left
 * and that it ends cleanly, which under the sanitizers means that it leaked no memory. */
void server_finish(void);

#define SERVER_TEST(suite, name)                                     \
    static void suite##_##name##_body(void);                         \
    Test(suite, name, .init = scratch_enter, .fini = scratch_remove) \
    {                                                                \
        suite##_##name##_body();                                     \
        server_finish();                                             \
    }                                                                \
    static void suite##_##name##_body(void)

#endif
