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

typedef enum { CAUSE_ALLOCATION, CAUSE_REQUEST, CAUSE_IDLENESS } CollectionCause;

typedef struct {
    uint64_t number; /* Young and full collections are numbered apart, each from 1. */
    CollectionCause cause;
    int64_t started_at;
    int64_t ended_at;
    Generations before;
    Generations after;
} CollectionRecord;

enum { HISTORY_DEPTH = 4, QUEUE_DEPTH = 512 };

typedef struct {
    uint64_t serial; /* Counts all collections since history_set_queue, from 0. */
    bool is_full;
    uint64_t committed_bytes;
    CollectionRecord record;
} QueuedCollection;

/* A ring with one reader. After each collection the collector adds an entry, unless the ring is
 * full, and wakes the reader. */
typedef struct {
    Thread *_Atomic reader;
    _Atomic uint64_t added;
    _Atomic uint64_t taken;
    uint64_t serial;
    QueuedCollection entries[QUEUE_DEPTH];
} CollectionQueue;

typedef struct {
    CollectionRecord records[2][HISTORY_DEPTH]; /* Indexed first by is_full. */
    Generations peak;
    Thread *watcher;
    CollectionQueue *queue;
} History;

/* For the collector, in its pause. Fills in the record's number and its members ended_at and
 * after. */
void history_add(Heap *heap, bool is_full, CollectionRecord record);

/* In HotSpot's words. */
const char *history_cause_name(CollectionCause cause);

Generations history_now(Heap *heap);
Generations history_peak(Heap *heap);
void history_reset_peak(Heap *heap, bool of_old);

/* All zero if that collection is yet to come, or forgotten. */
CollectionRecord history_find(const Heap *heap, bool is_full, uint64_t number);

/* Has the watcher woken after each collection. NULL ends this. */
void history_watch(Heap *heap, Thread *watcher);

/* For a reader that must see each collection. The queue lasts as long as the isolate's threads. */
void history_set_queue(Heap *heap, CollectionQueue *queue);
CollectionQueue *history_queue(const Heap *heap);

#endif
