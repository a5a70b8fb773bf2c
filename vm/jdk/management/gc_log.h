/* gc_log.h: a line for each collection, where -Xlog and its kin ask for one.
 *
 * A thread of the isolate writes them, since a pause must not wait for the disk, and may be led by
 * a thread that lacks the isolate's descriptors. Both functions may collect. */
#ifndef VM_JDK_MANAGEMENT_GC_LOG_H
#define VM_JDK_MANAGEMENT_GC_LOG_H

#include "runtime/types.h"

/* For the first thread, once the class library has booted. Warns of what it cannot open. */
void gc_log_start(Thread *t);

/* Waits until the collections so far have been written. */
void gc_log_flush(Thread *t);

#endif
