/* arraycopy.h: System.arraycopy, and the cloning of arrays. */
#ifndef VM_JDK_LANG_ARRAYCOPY_H
#define VM_JDK_LANG_ARRAYCOPY_H

#include "runtime/handle.h"

/* Makes all of Java's checks. Collects only if it throws, or between the parts of a long copy. */
void system_arraycopy(Thread *t, Handle source, int32_t from, Handle target, int32_t to,
                      int32_t length);

/* A shallow copy, or NULL with an exception pending. May collect. */
Object *array_clone(Thread *t, Handle array);

#endif
