/* crash.h: the report that is written when the process crashes. It gives the signal, and the
 * isolate, thread and stacks in which the crash happened.
 *
 * The crashing thread may hold any lock, and its data may be corrupt. So it takes no lock and
 * allocates nothing, and a second fault only cuts short one part of the report. Its descriptor
 * table may be an isolate's, so a separate thread writes the report, and tells the host who
 * is to blame. */
#ifndef VM_HOST_CRASH_H
#define VM_HOST_CRASH_H

#include <signal.h>

#include "atoll.h"
#include "runtime/types.h"

/* Starts the thread that writes the report. Returns 0 or an errno value. */
int crash_init(const AtollOptions *options);

/* Says whose AtollSpec.fingerprint is to blame if the calling thread, which belongs to no isolate,
 * crashes from now on. */
void crash_work_for(uint64_t fingerprint);

/* For the handler of a fatal signal, which must not be blocked meanwhile. t is NULL on a thread
 * that belongs to no isolate. Returns within seconds, and only on the first thread to crash. */
void crash_report(Thread *t, const siginfo_t *info, const ucontext_t *interrupted);

#endif
