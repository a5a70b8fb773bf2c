/* attach_listener.h: answering HotSpot's attach protocol for one isolate.
 *
 * A tool connects to /tmp/.java_pidPID, sends one request and reads the answer. An isolate with a
 * launcher answers any process of its user, unless it is confined. Any other answers only itself
 * and the processes that it has started, and so never a neighbour. None of these collects or
 * throws, unless it says so. */
#ifndef VM_JDK_INSTRUMENT_ATTACH_LISTENER_H
#define VM_JDK_INSTRUMENT_ATTACH_LISTENER_H

#include "runtime/types.h"

/* For the isolate's start. Starts to listen at once if the options say so. */
void attach_listener_prepare(Thread *t);

/* Makes the socket and starts the thread that serves it, unless the isolate refuses tools or
 * listens already. */
void attach_listener_start(Thread *t);

/* A child can only be asked to attach to a hosted isolate by being told its id. It could not then
 * signal the isolate to listen, so the isolate starts to before the child does. */
void attach_listener_expect_child(Thread *t, char *const *argv);

/* For a SIGQUIT. True if a tool has sent it, and the isolate now listens. May collect and throw. */
bool attach_listener_answer_call(Thread *t);

/* Whether a path names the isolate's own socket, and the isolate admits tools. */
bool attach_listener_is_own(const Thread *t, const char *path);

/* A descriptor that is connected to a new thread of the isolate, with no socket in /tmp. -1 with
 * errno set on failure. */
int attach_listener_connect(Thread *t);

#endif
