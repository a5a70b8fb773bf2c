/* Removal of write barriers.
 *
 * A store needs no barrier if it stores a constant: that is null or an object of the template,
 * which never moves. Nor does it if it goes near the start of the object that was allocated last,
 * and nothing can have collected since. That object is in the nursery, or else helper_allocate has
 * already marked its first cards. */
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
