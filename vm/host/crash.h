/* crash.h: the last words of the process: the signal, and the isolate, thread and stacks that met
 * it.
 *
 * The thread that has crashed may hold any lock, and what it knows may be corrupt. So it takes no
 * lock and allocates nothing, and a second fault only ends one part of the report. Its descriptors
 * may be an isolate's, so another thread writes the report to the host's standard error. */
#ifndef VM_HOST_CRASH_H
#define VM_HOST_CRASH_H

#include <signal.h>

#include "runtime/types.h"

/* Starts that thread. Returns 0 or an errno value. */
int crash_init(void);

/* For the handler of a fatal signal, which must not be blocked meanwhile. t is NULL on a thread
 * that is no isolate's. Returns within seconds, and only on the first thread to crash. */
void crash_report(Thread *t, const siginfo_t *info, const ucontext_t *interrupted);

#endif
