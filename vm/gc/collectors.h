/* collectors.h: the two collections and the checker. The isolate is paused. Both collections leave
 * eden empty, need no memory beyond the reservation, and cannot fail. */
#ifndef VM_GC_COLLECTORS_H
#define VM_GC_COLLECTORS_H

#include "gc/references.h"

typedef struct {
    Region old;
    Region survivors;
    unsigned pending_strengths;
    uint64_t classes_unloaded;
} CollectionOutcome;

/* A young collection. Copies the live objects of eden and the survivor region into the spare
 * survivor region, or promotes them to the old region. */
CollectionOutcome scavenge(Heap *heap, bool promotes_all);

/* A full collection. Marks the whole heap, unloads dead classes, and slides the live objects
 * together in the old region. */
CollectionOutcome compact(Heap *heap, SoftPolicy soft_policy);

/* Asserts that every object and reference is sound, and that every card that must be dirty is. */
void heap_check(Heap *heap);

#endif
