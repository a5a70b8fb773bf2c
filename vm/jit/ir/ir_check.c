#include "jit/ir/ir_check.h"

/* A value must be defined before it is used. The nodes that the walk has passed are marked. */
static void check_use(void *context, Node **value)
{
    const Node *user = context;
    const Node *used = *value;
    INVARIANT(!used->replacement);
    INVARIANT(node_is_constant(used) || used->operation == IR_VIRTUAL ||
              (used->is_marked && block_dominates(used->block, user->block)));
}

static bool has_fitting_order(const Node *node)
{
    MemoryOrder order = node->order;
    switch (node->operation) {
    case IR_LOAD:
    case IR_LOAD_RAW:
        return order != ORDER_PUBLISH && order != ORDER_RELEASE;
    case IR_STORE:
    case IR_STORE_RAW:
        return order != ORDER_ACQUIRE_ONCE && order != ORDER_ACQUIRE &&
               (order != ORDER_PLAIN || node_last_input(node)->type != TYPE_REF);
    case IR_EXCHANGE:
    case IR_FENCE:
    case IR_LOCK:
    case IR_UNLOCK:
        return node_is_ordered(node);
    case IR_GUARD:
        return order == (node->trap == TRAP_FACT ? ORDER_ACQUIRE_ONCE : ORDER_PLAIN);
    default:
        return order == ORDER_PLAIN;
    }
}

static void check_node(Node *node)
{
    const IrBlock *block = node->block;
    INVARIANT(!node->is_marked);
    INVARIANT(has_fitting_order(node));
    INVARIANT(node_is(node, IR_ENDS) == (node == block->last));
    for (uint32_t i = 0; i < node->inputs.count; i++) {
        const Node *input = node_input(node, i);
        INVARIANT(input->operation != IR_VIRTUAL && input->type != TYPE_VOID);
        if (node->operation != IR_PHI)
            check_use(node, &node->inputs.items[i]);
        else
            INVARIANT(input->type == node->type &&
                      node->inputs.count == block->predecessors.count &&
                      (node_is_constant(input) ||
                       block_dominates(input->block, block->predecessors.items[i])));
    }
    node_visit_state(node, check_use, node);
    node->is_marked = true;
}

void ir_check(Graph *g)
{
    EACH_BLOCK (block, g) {
        INVARIANT(block->last);
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            const IrBlock *from = block->predecessors.items[i];
            /* No edge is critical, and exactly the later edges into a header go backwards. */
            INVARIANT(from->successors.count == 1 || block->predecessors.count == 1);
            INVARIANT((from->index >= block->index) == (i && block_is_header(block)));
        }
        EACH_NODE (node, block)
            check_node(node);
    }
    EACH_BLOCK (block, g)
        EACH_NODE (node, block)
            node->is_marked = false;
}
