/* grant.h: how much of the process's memory a heap has been granted; see
 * runtime/resources/budget.h.
 *
 * The grant must cover the bytes in use, and the memory that the heap takes beside its objects.
 * When the process is near its budget, the grant grows only after a collection has failed to make
 * room. These functions need the heap's lock. */
#ifndef VM_GC_GRANT_H
#define VM_GC_GRANT_H

#include "gc/layout.h"

/* Whether the heap may have `bytes` in use, the image included. Widens the grant if it must. */
bool grant_covers(Heap *heap, size_t bytes, bool has_collected);

/* Widens the grant by the memory that huge pages waste. False if the budget has none to spare. */
bool grant_allows_huge_pages(Heap *heap);

/* After a full collection that has left `bytes` in use: gives back to the budget the part of the
 * grant that the heap will not soon need. */
void grant_narrow(Heap *heap, size_t bytes);

/* Widens the grant to so many bytes of objects, whatever the budget says. */
void grant_anyway(Heap *heap, size_t bytes);

#endif
