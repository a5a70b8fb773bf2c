/* commit.h: which parts of a heap's reservation may be written; see os/sparse.h.
 *
 * Memory is committed before it is handed out, together with all that a collection may need for
 * it, so a refusal always meets an allocation. When one of these returns false, the system has
 * refused, and the isolate has been told which limit it has met. */
#ifndef VM_GC_COMMIT_H
#define VM_GC_COMMIT_H

#include "runtime/types.h"

typedef struct Heap Heap;

/* For the rest of the VM. Any of the isolate's threads may call, and none of them collects. */

bool commit_class_states(Heap *heap, uint32_t highest_id);
bool commit_facts(Heap *heap, uint32_t highest_number);

/* Under the lock of the native memory, whose extent is about to grow to this. */
bool commit_native_memory(Heap *heap, size_t extent);

/* For the collector, under the heap's lock or in a pause. These tell the isolate nothing. */

/* What a new heap needs before its first allocation. */
bool commit_first(Heap *heap);

/* Allows for this many bytes of objects outside the image, and this many of them in eden. */
bool commit_objects(Heap *heap, size_t all, size_t in_eden);

/* After a full collection, gives up what the heap has far more of than it needs. */
void commit_trim(Heap *heap);

void commit_note_refusal(Heap *heap);

#endif
