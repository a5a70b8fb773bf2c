/* retention.h: what keeps a heap's objects alive.
 *
 * An object *retains* itself and all that it dominates: what a collection would free if the object
 * were dropped. Nothing here touches the heap. */
#ifndef VM_HOST_HEAP_RETENTION_H
#define VM_HOST_HEAP_RETENTION_H

#include "host/heap/graph.h"

enum { MAX_RETAINERS = 20 };

typedef struct {
    uint32_t node;
    uint64_t bytes;
} Retainer;

/* Its arrays lie in the graph's spare memory. */
typedef struct {
    uint64_t bytes; /* Of all that the roots reach. */
    /* By class id: what its instances retain, with each byte counted once. */
    uint64_t *class_bytes;
    /* The objects that explain the most, largest first. None retains another. */
    Retainer retainers[MAX_RETAINERS];
    size_t retainer_count;
    /* By node: the one before it on a shortest path from node 0. */
    uint32_t *referrers;
} Retention;

SpareSize retention_spare_size;

/* For a linked graph. False if it was given up for view_must_stop. */
bool retention_find(const Onlooker *onlooker, const HeapGraph *graph, Retention *result);

#endif
