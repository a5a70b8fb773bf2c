/* dominators.h: the dominator tree of a directed graph.
 *
 * A node dominates another if every path from the root to that one passes through it. */
#ifndef VM_HOST_HEAP_DOMINATORS_H
#define VM_HOST_HEAP_DOMINATORS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Node 0 is the root. An edge to it has no effect, and so may stand for none. */
typedef struct {
    uint32_t node_count;
    uint32_t *first_edge; /* For each node, and then the number of edges. */
    uint32_t *targets;
} Digraph;

/* The nodes that the root reaches each have a place. The root's is 0, and a node's dominators all
 * come before it. */
typedef struct {
    uint32_t count;
    uint32_t *nodes;   /* By place. */
    uint32_t *parents; /* By place: the place of the nearest dominator. */
} DominatorTree;

/* How many elements the scratch array needs. */
size_t dominators_scratch_size(size_t node_count, size_t edge_count);

/* The tree's two arrays must each have room for all nodes. Takes O(m log n) steps, allocates
 * nothing and does not recurse. Asks must_stop now and then, and returns false if that has. */
typedef bool StopTest(const void *context);
bool dominators_find(const Digraph *graph, uint32_t *scratch, DominatorTree *tree,
                     StopTest *must_stop, const void *context);

#endif
