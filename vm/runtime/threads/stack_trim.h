/* stack_trim.h: giving back the pages of threads' stacks that lie beyond their present depth. */
#ifndef VM_RUNTIME_THREADS_STACK_TRIM_H
#define VM_RUNTIME_THREADS_STACK_TRIM_H

#include "runtime/types.h"

/* For whoever has paused the isolate. Wakes no thread, and returns how many bytes of the stacks
 * stay in memory. A C stack is left as it is if the thread might be using more of it: in a call of
 * unknown depth (see blocking.h), or in an isolate that may load native libraries. */
size_t threads_trim_stacks(Isolate *isolate);

#endif
