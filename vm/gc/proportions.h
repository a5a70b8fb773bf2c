/* proportions.h: how large eden is, when a full collection is due, and whether a heap has huge
 * pages. For the collector, in a pause and under the heap's lock. */
#ifndef VM_GC_PROPORTIONS_H
#define VM_GC_PROPORTIONS_H

#include "gc/layout.h"

/* What only a full collection can free: old objects, and the metadata of classes. Needs only one of
 * the pause and the lock. */
size_t proportions_tenured_bytes(const Heap *heap);

void proportions_start(Heap *heap);

/* period is the time since the collection before. */
void proportions_after_young(Heap *heap, size_t copied, int64_t pause, int64_t period);
void proportions_after_full(Heap *heap, int64_t period);

/* Gives back the pages of the young regions, which are empty. Takes the lock itself. */
void proportions_discard_nursery(Heap *heap);

/* After a collection that has left no young object: keeps only what an idle program needs. */
void proportions_settle(Heap *heap, bool is_for_sleep);

#endif
