#include "jit/ir/ir.h"

/* An address without a base is outside the heap. */
static bool stores_outside_heap(const Node *node)
{
    const Node *address = node->operation == IR_STORE_RAW ? node_input(node, 0) : NULL;
    return address && address->operation == IR_ADDRESS && !node_is_ordered(node) &&
           node_is_constant(node_input(address, 0)) && !node_input(address, 0)->value;
}

uint64_t node_kills(const Node *node)
{
    if (stores_outside_heap(node))
        return 0;
    if (node_is(node, IR_CLOBBERS) || node_is_ordered(node) ||
        (node->operation == IR_CALL_LEAF && node->value))
        return UINT64_MAX;
    if (node_is(node, IR_COLLECTS))
        return UINT64_C(1) << ALIAS_POLLED;
    return node->operation == IR_STORE ? UINT64_C(1) << node->alias : 0;
}

Test node_test(const Node *node)
{
    return (Test){node->condition, node_input(node, 0), node_input(node, 1), node->if_unordered};
}

void node_set_test(Graph *g, Node *node, Test test)
{
    node->condition = test.condition;
    node->if_unordered = test.if_unordered;
    node->inputs.count = 0;
    APPEND(g->arena, node->inputs, node_actual(test.left));
    APPEND(g->arena, node->inputs, node_actual(test.right));
}

Test test_negate(Test test)
{
    test.condition = condition_info[test.condition].opposite;
    test.if_unordered = type_is_floating(test.left->type) && !test.if_unordered;
    return test;
}

Test test_mirror(Test test)
{
    return (Test){condition_info[test.condition].mirror, test.right, test.left, test.if_unordered};
}

void node_visit_state(Node *node, void (*visit)(void *context, Node **value), void *context)
{
    for (const FrameState *state = node->state; state; state = state->parent)
        for (uint32_t i = 0; i < state->count; i++)
            visit(context, &state->values[i]);
    for (const ObjectState *each = node->object_states; each; each = each->next)
        for (uint32_t i = 0; i < each->count; i++)
            visit(context, &each->values[i]);
}

Node *graph_node(Graph *g, IrOperation operation, IrType type, Node *first, Node *second)
{
    Node *node = NEW(g->arena, Node, 1);
    node->operation = operation;
    node->type = type;
    node->id = g->node_count++;
    if (first)
        APPEND(g->arena, node->inputs, node_actual(first));
    if (second)
        APPEND(g->arena, node->inputs, node_actual(second));
    return node;
}

Node *graph_constant(Graph *g, IrType type, int64_t value)
{
    value = type_is_wide(type) ? value : (int32_t)value;
    Node **bucket = &g->constants[((uint64_t)value * 31 + type) % (CONSTANT_BUCKETS - 1)];
    for (Node *each = *bucket; each; each = each->next)
        if (each->type == type && each->value == value)
            return each;
    Node *node = graph_node(g, IR_CONSTANT, type, NULL, NULL);
    node->value = value;
    node->known.is_non_null = value != 0;
    node->next = *bucket;
    return *bucket = node;
}

IrBlock *graph_block(Graph *g, float frequency)
{
    IrBlock *block = NEW(g->arena, IrBlock, 1);
    block->frequency = frequency;
    g->block_count++;
    return block;
}

void graph_replace(Node *node, Node *replacement)
{
    block_remove(node);
    node->replacement = replacement;
}

static void forward_all(Node **values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        values[i] = node_actual(values[i]);
}

static void forward_state(const Graph *g, FrameState *state)
{
    for (; state && state->visit != g->visit; state = state->parent) {
        state->visit = g->visit;
        forward_all(state->values, state->count);
    }
}

void graph_forward(Graph *g)
{
    g->visit++;
    EACH_BLOCK (block, g) {
        EACH_NODE (node, block) {
            forward_all(node->inputs.items, node->inputs.count);
            forward_state(g, node->state);
            for (const ObjectState *each = node->object_states; each; each = each->next)
                forward_all(each->values, each->count);
        }
    }
}

void block_insert(IrBlock *block, Node *node, Node *before)
{
    node->block = block;
    node->next = before;
    node->previous = before ? before->previous : block->last;
    *(node->previous ? &node->previous->next : &block->first) = node;
    *(before ? &before->previous : &block->last) = node;
}

void block_remove(Node *node)
{
    *(node->previous ? &node->previous->next : &node->block->first) = node->next;
    *(node->next ? &node->next->previous : &node->block->last) = node->previous;
    node->block = NULL;
}

void block_connect(Graph *g, IrBlock *from, IrBlock *to)
{
    APPEND(g->arena, from->successors, to);
    APPEND(g->arena, to->predecessors, from);
}

uint32_t block_predecessor_index(const IrBlock *block, const IrBlock *predecessor)
{
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

#define REMOVE_AT(list, index)                                \
    memmove(&(list).items[index], &(list).items[(index) + 1], \
            (--(list).count - (index)) * sizeof *(list).items)

void block_disconnect(IrBlock *from, IrBlock *to)
{
    uint32_t index = block_predecessor_index(to, from);
    REMOVE_AT(to->predecessors, index);
    EACH_PHI (phi, to)
        REMOVE_AT(phi->inputs, index);
    for (index = 0; from->successors.items[index] != to;)
        index++;
    REMOVE_AT(from->successors, index);
}
