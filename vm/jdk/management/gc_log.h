/* gc_log.h: a line for each collection, where -Xlog and similar options ask for one.
 *
 * A separate thread of the isolate writes the lines. A pause must not wait for the disk, and the
 * thread that runs a collection may not have the isolate's descriptors. Both functions may
 * collect. */
#ifndef VM_JDK_MANAGEMENT_GC_LOG_H
#define VM_JDK_MANAGEMENT_GC_LOG_H

#include "runtime/types.h"

/* Called by the isolate's first thread, once the class library has booted or been restored. Warns
 * of each log file that it cannot open. */
void gc_log_start(Thread *t);

/* Waits until the collections so far have been written. */
void gc_log_flush(Thread *t);

#endif
