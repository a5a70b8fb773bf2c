/* history.h: what a heap remembers of its recent collections and of its peaks.
 *
 * Any running thread of the isolate may call these. None collects. */
#ifndef VM_GC_HISTORY_H
#define VM_GC_HISTORY_H

#include "runtime/types.h"

typedef struct Heap Heap;

typedef struct {
    uint64_t young_bytes;
    uint64_t old_bytes; /* With the template's image. */
} Generations;

typedef struct {
    uint64_t number; /* Among those of its kind, from 1. */
    bool was_requested;
    int64_t started_at;
    int64_t ended_at;
    Generations before;
    Generations after;
} CollectionRecord;

enum { HISTORY_DEPTH = 4 };

typedef struct {
    CollectionRecord records[2][HISTORY_DEPTH]; /* Young ones, and full ones. */
    Generations peak;
    Thread *watcher;
} History;

/* For the collector, in its pause. Fills in the record's number and what comes after. */
void history_add(Heap *heap, bool is_full, CollectionRecord record);

Generations history_now(Heap *heap);
Generations history_peak(Heap *heap);
void history_reset_peak(Heap *heap, bool of_old);

/* All zero if that collection is yet to come, or forgotten. */
CollectionRecord history_find(const Heap *heap, bool is_full, uint64_t number);

/* Has a thread woken after each collection, until it passes NULL. */
void history_watch(Heap *heap, Thread *watcher);

#endif
