/* loss.h: ending an isolate whose memory cannot be read back from disk.
 *
 * The thread that made the read stops wherever it was, perhaps halfway through a collection. So no
 * other may unwind as it would for a kill: each is cut short at its next poll, and nothing reads
 * the heap again. */
#ifndef VM_RUNTIME_THREADS_LOSS_H
#define VM_RUNTIME_THREADS_LOSS_H

#include "runtime/thread.h"

/* Runs the body of a thread or a visitor, which is on its isolate's list. If that is cut short, the
 * isolate fails and this returns false, with t running, its stack empty and its pause ended. */
bool loss_attempt(Thread *t, ThreadBody *body, intptr_t argument);

/* Cuts the calling thread's innermost attempt short; see os/rescue.h. A thread that native code
 * started has none, so it fails its isolate, leaves it and waits for ever. Returns only if t is
 * NULL and there is no attempt. A signal handler may call it. */
void loss_escape(Thread *t);

/* Calls loss_escape if the isolate is lost and t is still in its body. */
void loss_check(Thread *t);

#endif
