/* recycling.h: the reservation of one short program's heap, made ready for the next.
 *
 * Mapping a heap, faulting in its first pages and unmapping it are a fifth of such a program's
 * time. So the reaper wipes the reservation after it has told the host of the end, and faults those
 * pages in again. One reservation is kept. */
#ifndef VM_GC_RECYCLING_H
#define VM_GC_RECYCLING_H

#include "gc/layout.h"

/* If a reservation of this size is ready, with this image mapped in it, gives that to heap->range.
 * It reads as a new one does. */
bool recycling_take(Heap *heap, size_t size);

/* Takes over the range of a heap that is being destroyed, closes its paging file, and keeps or
 * unmaps it. */
void recycling_give(Heap *heap);

#endif
