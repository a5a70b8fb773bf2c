/* heap_dump.h: the heap dumps that an isolate writes of itself, as one of its own files. */
#ifndef VM_JDK_MANAGEMENT_HEAP_DUMP_H
#define VM_JDK_MANAGEMENT_HEAP_DUMP_H

#include "runtime/types.h"

/* Does what -XX:+HeapDumpOnOutOfMemoryError asks for, if that is set. May collect, and leave death
 * pending. */
void heap_dump_on_out_of_memory(Thread *t, const char *message);

#endif
