/* safepoint.h: pausing every other thread of one isolate. */
#ifndef VM_RUNTIME_SAFEPOINT_H
#define VM_RUNTIME_SAFEPOINT_H

#include "runtime/types.h"

/* Returns once all the isolate's other threads are safe. Another thread's pause, and so a
 * collection, may come first. Until safepoint_end the list of threads does not change, and the
 * caller must not allocate in the heap, throw or block. Pauses do not nest. A thread
 * that is in Object.wait still lists the monitor among its locks. */
void safepoint_begin(Thread *t);
void safepoint_end(Thread *t);

#endif
