#include <criterion/criterion.h>
#include <stdlib.h>

#include "host/heap/dominators.h"

enum { MOST_NODES = 24, MOST_EDGES_EACH = 3 };

static bool is_set(const void *context)
{
    return context != NULL;
}

static DominatorTree find(const Digraph *graph)
{
    size_t nodes = graph->node_count;
    DominatorTree tree = {0, calloc(nodes + 1, sizeof(uint32_t)),
                          calloc(nodes + 1, sizeof(uint32_t))};
    uint32_t *scratch =
        calloc(dominators_scratch_size(nodes, graph->first_edge[nodes]), sizeof *scratch);
    cr_assert(dominators_find(graph, scratch, &tree, is_set, NULL));
    free(scratch);
    return tree;
}

/* A bit for each node that `from` reaches without entering one of `seen`, and those of seen. */
static uint32_t reach(const Digraph *graph, uint32_t from, uint32_t seen)
{
    if (seen >> from & 1)
        return seen;
    seen |= 1U << from;
    for (uint32_t i = graph->first_edge[from]; i < graph->first_edge[from + 1]; i++)
        seen = reach(graph, graph->targets[i], seen);
    return seen;
}

static void compare_with_definition(const Digraph *graph)
{
    DominatorTree tree = find(graph);
    cr_assert_eq(tree.count, (uint32_t)__builtin_popcount(reach(graph, 0, 0)));
    for (uint32_t removed = 1; removed < tree.count; removed++) {
        uint32_t dominated = 0;
        for (uint32_t place = 1; place < tree.count; place++) {
            uint32_t above = tree.parents[place];
            while (above > removed)
                above = tree.parents[above];
            dominated |= above == removed ? 1U << tree.nodes[place] : 0;
        }
        uint32_t lost = reach(graph, 0, 0) & ~reach(graph, 0, 1U << tree.nodes[removed]);
        if (dominated != lost)
            cr_assert_fail("%x are dominated, but %x are lost", dominated, lost);
    }
    free(tree.nodes);
    free(tree.parents);
}

Test(dominators, are_the_nodes_without_which_others_are_lost)
{
    unsigned seed = 1;
    for (int round = 0; round < 3000; round++) {
        uint32_t first_edge[MOST_NODES + 1] = {0};
        uint32_t targets[MOST_NODES * MOST_EDGES_EACH];
        Digraph graph = {1 + rand_r(&seed) % MOST_NODES, first_edge, targets};
        for (uint32_t node = 0; node < graph.node_count; node++) {
            first_edge[node + 1] = first_edge[node] + 1 + rand_r(&seed) % MOST_EDGES_EACH;
            for (uint32_t i = first_edge[node]; i < first_edge[node + 1]; i++)
                targets[i] = rand_r(&seed) % graph.node_count;
        }
        compare_with_definition(&graph);
    }
}

/* A ring that is linked both ways is too deep to recurse on, and a quadratic method would not end.
 */
Test(dominators, cope_with_a_long_ring)
{
    enum { NODES = 1 << 20 };
    Digraph ring = {NODES, calloc(NODES + 1, sizeof(uint32_t)),
                    calloc(NODES, 2 * sizeof(uint32_t))};
    for (size_t node = 0; node < NODES; node++) {
        ring.first_edge[node + 1] = 2 * (node + 1);
        ring.targets[2 * node] = (node + 1) % NODES;
        ring.targets[2 * node + 1] = (node + NODES - 1) % NODES;
    }
    DominatorTree tree = find(&ring);
    uint32_t under_root = 0;
    for (uint32_t place = 0; place < tree.count; place++)
        under_root += tree.parents[place] == 0;
    cr_assert_eq(under_root, NODES);

    uint32_t *scratch = calloc(dominators_scratch_size(NODES, 2UL * NODES), sizeof *scratch);
    cr_assert_not(dominators_find(&ring, scratch, &tree, is_set, "stop"));
    cr_assert_lt(tree.count, NODES);
    free(scratch);
    free(tree.nodes);
    free(tree.parents);
    free(ring.first_edge);
    free(ring.targets);
}
