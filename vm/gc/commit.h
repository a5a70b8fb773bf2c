/* commit.h: which parts of a heap's reservation may be written; see os/sparse.h.
 *
 * Memory is committed before it is handed out, together with all that a collection may need for it.
 * So the kernel can refuse only an allocation, never a collection. A function returns false if the
 * kernel has refused. */
#ifndef VM_GC_COMMIT_H
#define VM_GC_COMMIT_H

#include "runtime/types.h"

typedef struct Heap Heap;

/* For the rest of the VM. Any of the isolate's threads may call these, and none of them collects.
 * On a refusal they call commit_note_refusal. */

bool commit_class_states(Heap *heap, uint32_t highest_id);
bool commit_facts(Heap *heap, uint32_t highest_number);

/* Call with the lock of the isolate's NativeMemory held, before its extent grows to `extent`. */
bool commit_native_memory(Heap *heap, size_t extent);

/* The rest are for the collector, under the heap's lock or in a pause. They do not report a
 * refusal: a caller that gives up calls commit_note_refusal, which tells the isolate which limit it
 * has met. */

/* Commits what a new heap needs before its first allocation. */
bool commit_first(Heap *heap);

/* Commits enough for `all` bytes of objects outside the image, of which in_eden are in eden. */
bool commit_objects(Heap *heap, size_t all, size_t in_eden);

/* After a full collection: decommits the end of the old region, if far more of it is committed than
 * the heap needs. */
void commit_trim(Heap *heap);

void commit_note_refusal(Heap *heap);

#endif
