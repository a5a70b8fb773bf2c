/* held.h: the objects that compiled code takes for constants.
 *
 * Code relies on facts for such an object's class and contents, while Unsafe, JNI or reflection may
 * replace it in its field at any time. So code never loads it from there. Each isolate has a table
 * of them below the facts' bytes, in which a place is filled when a fact is first checked. A place
 * keeps its object for as long as that lives, and a frame keeps alive those that its code names. */
#ifndef VM_JIT_CODE_HELD_H
#define VM_JIT_CODE_HELD_H

#include "jit/code/compiled_method.h"

/* Fills a place if it is empty, and says whether it then holds that object. */
bool held_offer(const Thread *t, uint32_t place, Ref object);

#endif
