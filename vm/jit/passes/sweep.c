#include "jit/passes/passes.h"

typedef struct {
    Node **stack;
    uint32_t depth;
} Marker;

static void mark(void *context, Node **value)
{
    Marker *marker = context;
    if ((*value)->block && !(*value)->is_marked) {
        (*value)->is_marked = true;
        marker->stack[marker->depth++] = *value;
    }
}

void pass_sweep(Graph *g)
{
    Marker marker = {NEW(g->arena, Node *, g->node_count), 0};
    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            if (node_is(node, IR_EFFECT) ||
                (node->operation == IR_LOAD && node->alias == ALIAS_VOLATILE))
                mark(&marker, &(Node *){node});
    while (marker.depth) {
        Node *node = marker.stack[--marker.depth];
        for (uint32_t i = 0; i < node->inputs.count; i++)
            mark(&marker, &node->inputs.items[i]);
        node_visit_state(node, mark, &marker);
    }
    EACH_BLOCK (block, g) {
        EACH_NODE (node, block) {
            if (!node->is_marked)
                block_remove(node);
            g->live_node_count += node->is_marked;
            node->is_marked = false;
        }
    }
}
