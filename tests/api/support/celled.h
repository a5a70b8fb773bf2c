/* celled.h: for tests of cells, which use programs/Celled.java. */
#ifndef TESTS_API_CELLED_H
#define TESTS_API_CELLED_H

#include "tests/api/support/client.h"

/* The fields of a spec that lets it load celled.c and perform the steps, which are items of a JSON
 * array, for parse. */
PRINTF(1) const char *native_steps(const char *format, ...);

/* What it prints, once it has ended with code 0. */
const char *printed_by(const char *fields);

pid_t pid_of(const json_t *isolate);

/* False for a zombie too, unless it is the server's, which must reap it. */
bool is_there(pid_t pid);

/* The isolate, once it has ended. */
json_t *await_end(const json_t *isolate);

void forbid_cores(void);

#endif
