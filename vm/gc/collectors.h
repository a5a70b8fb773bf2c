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

/* Copies what is live in eden and among the survivors, to the spare survivors or the old region. */
CollectionOutcome scavenge(Heap *heap);

/* Marks everything, unloads dead classes, and slides what is live together in the old region. */
CollectionOutcome compact(Heap *heap, SoftPolicy soft_policy);

/* Asserts that every object and reference is sound, and that the cards say what they must. */
void heap_check(Heap *heap);

#endif
