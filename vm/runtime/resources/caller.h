/* caller.h: an isolate's end of the line to its caller; see base/caller_line.h.
 *
 * Only for an isolate whose spec has a caller. Functions that take a Thread may collect, and fail
 * with errno set, perhaps with death pending. */
#ifndef VM_RUNTIME_RESOURCES_CALLER_H
#define VM_RUNTIME_RESOURCES_CALLER_H

#include "base/caller_line.h"
#include "base/child.h"
#include "runtime/types.h"

/* For the first thread: takes a descriptor table that holds the caller's descriptors, and its
 * umask. For native code, the process also takes its directory and environment. Returns 0 or an
 * errno value. */
int caller_enter(Isolate *isolate);

/* Gives back a process that it has borrowed, once the isolate's threads and libraries have gone. */
void caller_leave(Isolate *isolate);

/* For CALLER_BEGIN. False if the program must not run. */
bool caller_begin(Thread *t, const char *jdk_dir);

/* For CALLER_RELEASE. Never waits. */
void caller_release_stream(const Isolate *isolate, int fd);

/* Returns the result, or -1. */
int32_t caller_ask(Thread *t, CallerRequest request);

/* As child_start, in the caller's process. */
int caller_start_child(Thread *t, const ChildPlan *plan, pid_t *pid);

/* Call before reading the standard input, if that is a terminal. The kernel applies job control
 * only to the terminal's own session, so a read from here could take what is typed for the shell.
 * Returns when there is input that is meant for the program, or when a read would not wait. */
bool caller_await_terminal(Thread *t);

#endif
