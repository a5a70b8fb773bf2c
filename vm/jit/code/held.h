/* held.h: the objects that compiled code takes for constants.
 *
 * A fact checks such an object's class and contents. But Unsafe, JNI or reflection may put another
 * object in its field at any time, so code must not load it from there. Each isolate has a table
 * instead, below the facts' bytes, and the check of the fact puts the object in its place there.
 *
 * A place keeps its object until that dies. The table alone does not keep it alive, but a frame
 * keeps alive the objects that its code uses. */
#ifndef VM_JIT_CODE_HELD_H
#define VM_JIT_CODE_HELD_H

#include "jit/code/compiled_method.h"

/* Fills a place if it is empty, and says whether it then holds that object. */
bool held_offer(const Thread *t, uint32_t place, Ref object);

#endif
