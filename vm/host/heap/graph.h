/* graph.h: a copy of a heap's strong references, to be studied while the isolate runs on.
 *
 * Each object is a node. It holds no field's value, and what a Reference refers to is left out. */
#ifndef VM_HOST_HEAP_GRAPH_H
#define VM_HOST_HEAP_GRAPH_H

#include "atoll.h"
#include "host/heap/dominators.h"
#include "host/heap/view.h"
#include "os/sparse.h"

enum { GRAPH_NAME_BYTES = 128 };

/* Marks the type of a class's state. The rest is then that class's id. */
#define GRAPH_STATE (UINT32_C(1) << 31)

typedef struct {
    RootKind kind;
    const Method *method;
    const char *thread_name;
} GraphRoot;

typedef struct {
    /* An instance has an edge for each of its class's ref_offsets, and a state one for each of its
     * Refs, in that order and null or not. An array has those of its elements that are not null.
     * Last may come one to the object's class. */
    Digraph links;
    uint32_t *types;  /* Each node's class id. */
    uint32_t *words;  /* Its size, in units of OBJECT_ALIGNMENT. */
    GraphRoot *roots; /* One for each edge of node 0. */
    uint32_t id_limit;
    void *spare; /* Zeroed, for the caller. */

    /* The rest is private to graph.c. */
    Sparse memory;
    uint64_t *starts; /* A bit for each Ref at which an object lies. */
    uint32_t *ranks;  /* For each word of starts, how many bits are set before it. */
    size_t start_words;
    uint32_t *pinned;
    uint32_t pinned_count;
} HeapGraph;

/* How many bytes the caller needs for its own work on a graph of this size. */
typedef size_t SpareSize(size_t nodes, size_t edges, size_t class_ids);

/* For the body of a survey that has collected. All memory is asked of the budget first, and false
 * means that it was refused. The classes that the graph names are pinned. */
bool graph_copy(Thread *t, HeapGraph *graph, SpareSize *spare_size, AtollError *error);

/* Makes the links usable. This is the part of the copy that needs no pause. */
void graph_link(HeapGraph *graph);

/* Undoes a graph_copy that succeeded. If the isolate's memory was lost meanwhile, call graph_drop,
 * which needs no isolate, and does nothing to a graph that is zeroed or closed. */
void graph_close(Thread *t, HeapGraph *graph);
void graph_drop(HeapGraph *graph);

#endif
