/* grant.h: how much of the process's memory a heap has been granted; see
 * runtime/resources/budget.h.
 *
 * The grant bounds the bytes in use, and what the heap takes beside them. Near the budget it is
 * widened only once a collection has shown the need. These functions need the heap's lock. */
#ifndef VM_GC_GRANT_H
#define VM_GC_GRANT_H

#include "gc/layout.h"

/* Whether so many bytes may be in use, the image included. */
bool grant_covers(Heap *heap, size_t bytes, bool has_collected);

/* Widens it by what huge pages waste, if there is memory to spare. */
bool grant_allows_huge_pages(Heap *heap);

/* After a full collection that has left so many: gives back what the heap will not soon need. */
void grant_narrow(Heap *heap, size_t bytes);

#endif
