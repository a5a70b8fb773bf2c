/* arrange.h: ordering a template's objects, so that an isolate copies few pages of its image. */
#ifndef VM_GC_ARRANGE_H
#define VM_GC_ARRANGE_H

#include "gc/layout.h"

/* Moves the objects that most isolates write to the start of the old region. Every object must be
 * in the old region, and the caller must be the heap's only thread and have no Java frames. False
 * if out of memory. */
bool heap_arrange(Heap *heap);

#endif
