/* Dead code elimination: marks the nodes that have an effect, and all that those need. The rest
 * go. */
#include "jit/passes/passes.h"

typedef struct {
    Node **stack;
    uint32_t depth;
} Worklist;

static void mark(void *context, Node **value)
{
    Worklist *worklist = context;
    if ((*value)->block && !(*value)->is_marked) {
        (*value)->is_marked = true;
        worklist->stack[worklist->depth++] = *value;
    }
}

LooseEnds pass_dead_code(Graph *g)
{
    Worklist worklist = {NEW(g->arena, Node *, g->node_count), 0};
    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            if (node_is(node, IR_EFFECT) || node_is_ordered(node))
                mark(&worklist, &(Node *){node});
    while (worklist.depth) {
        Node *node = worklist.stack[--worklist.depth];
        for (uint32_t i = 0; i < node->inputs.count; i++)
            mark(&worklist, &node->inputs.items[i]);
        node_visit_state(node, mark, &worklist);
    }
    EACH_BLOCK (block, g) {
        EACH_NODE (node, block) {
            if (!node->is_marked)
                block_remove(node);
            g->live_node_count += node->is_marked;
            node->is_marked = false;
        }
    }
    return LEFT_NOTHING;
}
