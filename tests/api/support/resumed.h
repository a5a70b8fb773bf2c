/* resumed.h: for tests of what a restored program finds. Their programs answer through
 * programs/Desk.java, and have the scratch folder's `tmp` as their temporary folder. */
#ifndef TESTS_API_RESUMED_H
#define TESTS_API_RESUMED_H

#include "tests/api/support/keeper.h"
#include "tests/api/support/shop.h"

/* The field that gives a program the scratch folder's `home` as its cwd, and makes that. */
const char *at_home(void);

/* Declares a program that wants a snapshot, with further fields, and waits until it is ready. */
json_t *open_desk(const char *name, const char *main_class, const char *fields);

/* Declares its spec under another name, and does not wait. */
json_t *declare_copy(const json_t *isolate, const char *name);

/* These restart it, the first with no grace, and wait until it is ready. */
json_t *kill_and_restart(const json_t *isolate);
json_t *stop_and_restart(const json_t *isolate);

const char *ask(const json_t *isolate, const char *question);

/* The first expects that a snapshot has been taken of it, and `note` in its snapshot_note. */
#define expect_started(isolate, note) check_started(isolate, note, __LINE__)
#define expect_resumed(isolate) check_resumed(isolate, __LINE__)
json_t *check_started(json_t *isolate, const char *note, int line);
json_t *check_resumed(json_t *isolate, int line);

#endif
