/* constants.h: pool entries and call sites that resolve to objects (JVMS 5.4.3.5 and 5.4.3.6).
 *
 * Each is resolved once in an isolate, and the first thread to finish decides for all. These may
 * run Java code and collect, and fail with an exception pending. */
#ifndef VM_CLASSES_CONSTANTS_H
#define VM_CLASSES_CONSTANTS_H

#include "runtime/types.h"

/* Resolves any loadable pool entry; a number is boxed. A dynamic constant may resolve to null. An
 * empty slot means unresolved, so its slot in the class's state then holds a reference to the state
 * itself. */
Object *constants_resolve(Thread *t, const Class *from, unsigned index);

/* Links a call site whose instruction names the pool entry `index`. The result, an adapter (see
 * runtime/library.h), is stored at `offset` in the state of `from`. */
bool constants_link_call_site(Thread *t, const Class *from, unsigned index, uint32_t offset);

#endif
