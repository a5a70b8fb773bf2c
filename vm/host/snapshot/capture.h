/* capture.h: taking a snapshot of an isolate, which then goes on running. */
#ifndef VM_HOST_SNAPSHOT_CAPTURE_H
#define VM_HOST_SNAPSHOT_CAPTURE_H

#include "host/snapshot/parts.h"
#include "runtime/thread.h"

/* For one of the isolate's threads, which either has ROLE_UNSEEN or is in the native method of
 * CRaC's API. Tries for some seconds while the obstacle is passing. Tells the host of the outcome.
 * May collect, and leave death pending. */
bool capture_now(Thread *t, Obstacle *obstacle);

/* Tells the host that an attempt has failed. */
void capture_give_up(Isolate *isolate, const char *reason);

/* For an isolate that is being made, and one that is being freed. The first is false when out of
 * memory or descriptors. */
bool capture_prepare(Isolate *isolate);
void capture_dispose(Isolate *isolate);

/* What -Xgc:snapshot has a program exit with, once it has been captured. */
enum { CAPTURED_EXIT_CODE = 75 };

#endif
