/* dozer.h: for tests of hibernation, which use programs/Dozer.java. */
#ifndef TESTS_API_DOZER_H
#define TESTS_API_DOZER_H

#include "tests/api/faulty_paging.h"
#include "tests/api/support/client.h"

#define MIB (INT64_C(1) << 20)

/* Steps that give it a heap, classes and profiles, and so four paging files when it sleeps. */
#define STOCK "'keep:16', 'plug:1200', 'heat'"

/* steps are items of a JSON array, for parse. The second is a program with nothing on shelves. */
json_t *load_dozer(int idle_seconds, const char *steps);
json_t *load_neighbour(void);

/* A new connection to its port, or -1. */
int dozer_connect(const json_t *isolate);

/* Whether it answers that it has performed the step. The second uses a new connection. */
bool dozer_ask_on(int fd, const char *step);
bool dozer_ask(const json_t *isolate, const char *step);

Reply hibernate(const json_t *isolate);
bool is_hibernated(const json_t *isolate);

/* A member of the isolate, and one of /v1/server. */
int64_t figure_of(const json_t *isolate, const char *name);
int64_t server_figure(const char *path);

/* The paths in /proc of the server's paging files, from the largest on. */
json_t *paging_files(void);
json_t *paging_files_of(pid_t process);

/* Call before the server starts. */
PagingFaults *use_faulty_paging(void);

#endif
