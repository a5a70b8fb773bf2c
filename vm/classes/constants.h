/* constants.h: pool entries and call sites that resolve to objects (JVMS 5.4.3.5 and 5.4.3.6).
 *
 * Each is resolved once in an isolate, and the first thread to finish decides for all. These may
 * run Java code and collect, and fail with an exception pending. */
#ifndef VM_CLASSES_CONSTANTS_H
#define VM_CLASSES_CONSTANTS_H

#include "runtime/types.h"

/* Any loadable entry; a number is boxed. A dynamic constant may be null, which its slot in the
 * class's state records as a reference to that state. */
Object *constants_resolve(Thread *t, const Class *from, unsigned index);

/* Links the call site whose constant is at offset in the state, and which names the entry index.
 * The constant is an adapter; see library.h. */
bool constants_link_call_site(Thread *t, const Class *from, unsigned index, uint32_t offset);

#endif
