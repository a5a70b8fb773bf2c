/* arrange.h: ordering a template's objects, so that an isolate copies few pages of its image. */
#ifndef VM_GC_ARRANGE_H
#define VM_GC_ARRANGE_H

#include "gc/layout.h"

/* Moves the objects that most isolates write to the start of the old region. Everything must be in
 * that region, and the heap's only thread be the caller, outside Java. False if out of memory. */
bool heap_arrange(Heap *heap);

#endif
