/* roots.h: the references into a heap from outside its collected regions. The isolate is paused. */
#ifndef VM_GC_ROOTS_H
#define VM_GC_ROOTS_H

#include "gc/layout.h"

/* Visits the non-null references that the threads and the isolate hold. The table of class states
 * is not visited. */
void roots_visit(Heap *heap, SlotVisitor *visit, void *context);

/* The part of those that C code holds for one thread. */
void roots_visit_handles(Heap *heap, Thread *thread, SlotVisitor *visit, void *context);

/* Replaces each weakly held reference with update's answer, which is 0 if the object has died. */
void roots_sweep_weak(Heap *heap, Ref (*update)(void *context, Ref ref), void *context,
                      bool young_only);

/* Visits the slots on the dirty cards of the image or the old region, referents included. With
 * clean, each card is cleaned first, and the visitor dirties it again if it must. */
void roots_visit_cards(Heap *heap, Region region, bool clean, SlotVisitor *visit, void *context);

#endif
