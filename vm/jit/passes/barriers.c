/* A store needs no write barrier if it stores null or an image object, which never moves; or if it
 * goes near the start of the object allocated last, with no chance of a collection since. That is
 * in the nursery, or else the allocation's slow path has marked its first cards. */
#include "jit/code/helpers.h"
#include "jit/passes/passes.h"

LooseEnds pass_barriers(Graph *g)
{
    const Node **newest = NEW(g->arena, const Node *, g->blocks.count);
    EACH_BLOCK (block, g) {
        const Node *fresh =
            block->predecessors.count == 1 ? newest[block->predecessors.items[0]->index] : NULL;
        EACH_NODE (node, block) {
            if (node_is(node, IR_COLLECTS))
                fresh = node->operation == IR_NEW || node->operation == IR_NEW_ARRAY ? node : NULL;
            if (node->operation == IR_STORE)
                node->needs_no_barrier = node_is_constant(node_last_input(node)) ||
                                         (node_input(node, 0) == fresh && node->inputs.count == 2 &&
                                          node->value < UNBARRED_BYTES);
        }
        newest[block->index] = fresh;
    }
    return LEFT_NOTHING;
}
