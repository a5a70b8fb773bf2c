/* graphs.h: small graphs for the tests of the compiler, each of which has a process to itself. */
#ifndef TESTS_UNIT_GRAPHS_H
#define TESTS_UNIT_GRAPHS_H

#include <criterion/criterion.h>

#include "jit/ir/ir.h"

/* With an empty entry block. */
static inline Graph *new_graph(void)
{
    static Arena arena;
    cr_assert(arena.range.start || arena_open(&arena));
    Graph *g = NEW(&arena, Graph, 1);
    g->arena = &arena;
    g->entry = graph_block(g, 1);
    return g;
}

static inline Node *append(Graph *g, IrBlock *block, IrOperation operation, IrType type,
                           Node *first, Node *second)
{
    Node *node = graph_node(g, operation, type, first, second);
    block_insert(block, node, NULL);
    return node;
}

#endif
