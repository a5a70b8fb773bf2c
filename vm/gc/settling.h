/* settling.h: what the hibernator asks of a heap whose program has gone quiet. */
#ifndef VM_GC_SETTLING_H
#define VM_GC_SETTLING_H

#include "runtime/types.h"

typedef struct Heap Heap;

typedef struct {
    size_t old_bytes;
    size_t unpaged_bytes;  /* Those of them that are not mapped from a file. */
    size_t young_bytes;    /* The young regions' pages that are in memory, in use or not. */
    size_t promoted_bytes; /* What the old region has gained since the last full collection. */
    int64_t full_pause_ns; /* A guess at how long a full collection would take. */
} HeapFootprint;

/* Any thread may ask. */
HeapFootprint heap_footprint(Heap *heap);

/* What is in memory of the heap's tables; and of its file or, if it has none, of its own copies of
 * the image's pages. For a thread that shares the host's descriptors. */
size_t heap_measure_tables(Heap *heap);
size_t heap_measure_mapped(Heap *heap);

/* For a thread that has paused the isolate, and ends the pause. Collects, so that every live object
 * is old, and gives back all pages that hold none. */
void heap_settle_and_resume(Thread *t, bool is_full, bool is_for_sleep);

/* How much of Rest.heap holds objects. */
size_t heap_pageable_bytes(Heap *heap);

/* Takes what has been moved to disk out of the isolate's account with the budget. */
void heap_note_moved_out(Heap *heap);

/* Whether the budget can spare the memory for all that is on disk. If so, that is now granted. */
bool heap_may_move_in(Heap *heap);

/* For a restored isolate, once its metaspace is counted: the next full collection is due as if one
 * had just run. */
void heap_note_restored(Heap *heap);

#endif
