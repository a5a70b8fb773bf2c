/* Adding nodes, guards and branches, and what the slots are known to hold. */
#include "jit/frontend/builder.h"

Node *builder_add(Builder *b, Node *node)
{
    Node *folded = fold_node(b->g, node);
    if (folded == node && b->block)
        block_insert(b->block, node, NULL);
    return folded;
}

Node *builder_node(Builder *b, IrOperation operation, IrType type, Node *first, Node *second)
{
    return builder_add(b, graph_node(b->g, operation, type, first, second));
}

Node *builder_node_with(Builder *b, IrOperation operation, IrType type, Node *input, int64_t value)
{
    Node *node = graph_node(b->g, operation, type, input, NULL);
    node->value = value;
    return builder_add(b, node);
}

Node *builder_fence(Builder *b, MemoryOrder order)
{
    Node *fence = graph_node(b->g, IR_FENCE, TYPE_VOID, NULL, NULL);
    fence->order = order;
    return builder_add(b, fence);
}

Node *builder_test(Builder *b, Test test)
{
    Truth truth = fold_test(b->g, &test);
    if (truth != TRUTH_UNKNOWN)
        return int_constant(b, truth);
    Node *node = graph_node(b->g, IR_TEST, TYPE_INT, NULL, NULL);
    node_set_test(b->g, node, test);
    return builder_add(b, node);
}

static bool is_boolean(const Node *value, unsigned depth)
{
    if (value->operation != IR_PHI || value->value || !depth)
        return value->operation == IR_TEST || (node_is_constant(value) && !(value->value & ~1));
    for (uint32_t i = 0; i < value->inputs.count; i++)
        if (!is_boolean(node_input(value, i), depth - 1))
            return false;
    return true;
}

Node *builder_narrow(Builder *b, Node *value, char kind)
{
    if (storage_shift(storage_of_kind(kind)) >= storage_shift(STORAGE_32) || is_boolean(value, 2))
        return value;
    if (kind == 'Z')
        return builder_node(b, IR_AND, TYPE_INT, value, int_constant(b, 1));
    Node *node = graph_node(b->g, IR_NARROW, TYPE_INT, value, NULL);
    node->storage = storage_of_kind(kind);
    return builder_add(b, node);
}

/* Gives a value the type that its use needs. The two differ for untyped literals and phis of them,
 * and for floats and doubles that are passed as bits. */
Node *builder_coerce(Builder *b, Node *value, IrType type)
{
    if (value->type == type)
        return value;
    if (type == TYPE_REF)
        return null_constant(b);
    return builder_node(b, IR_BITCAST, type, value, NULL);
}

IrType builder_passed_type(IrType type)
{
    return type == TYPE_FLOAT ? TYPE_INT : type == TYPE_DOUBLE ? TYPE_LONG : type;
}

Node *builder_read(Builder *b, unsigned slot, IrType type)
{
    Node *value = b->a->slots[slot];
    b->has_failed |= !value;
    return value ? builder_coerce(b, value, type) : graph_constant(b->g, type, 0);
}

void builder_write(Builder *b, unsigned slot, Node *value)
{
    b->a->slots[slot] = value;
    if (value && type_is_wide(value->type))
        b->a->slots[slot + 1] = NULL;
}

Node **builder_copy_slots(const Builder *b)
{
    return arena_copy(b->g->arena, b->a->slots, b->a->shape->slot_count * sizeof(Node *));
}

static FrameState *capture(const Builder *b, const Bits *live)
{
    const Activation *a = b->a;
    Arena *arena = b->g->arena;
    uint32_t count = 0;
    for (size_t i = 0; i < a->shape->words; i++)
        count += (uint32_t)__builtin_popcountll(live[i]);
    FrameState *state = NEW(arena, FrameState, 1);
    *state =
        (FrameState){a->caller_state, a->scope, a->position, .slots = NEW(arena, uint16_t, count),
                     .values = NEW(arena, Node *, count)};
    EACH_BIT (slot, live, a->shape->words) {
        if (!a->slots[slot])
            continue;
        state->slots[state->count] = (uint16_t)slot;
        state->values[state->count++] = node_actual(a->slots[slot]);
    }
    return state;
}

FrameState *builder_state(Builder *b)
{
    Activation *a = b->a;
    return a->state ? a->state : (a->state = capture(b, shape_live(a->shape, a->position)));
}

static Bits *live_after_call(const Builder *b)
{
    const Shape *shape = b->a->shape;
    uint32_t position = b->a->position;
    Bits *live =
        arena_copy(b->g->arena, shape_live(shape, position + 1), shape->words * sizeof(Bits));
    unsigned result = current_instruction(b)->a;
    if (shape->instructions[position].result)
        bits_remove(live, result);
    if (type_is_wide(shape->instructions[position].result))
        bits_remove(live, result + 1);
    shape_add_handler_live(shape, position, live);
    if (shape->takes_locks)
        bits_add(live, shape->method->code->lock_slot);
    return live;
}

FrameState *builder_call_state(Builder *b)
{
    return capture(b, live_after_call(b));
}

FrameState *builder_lock_state(Builder *b)
{
    Bits *live = live_after_call(b);
    if (current_instruction(b)->operation == DO_monitor_enter)
        bits_add(live, current_instruction(b)->a);
    else if (!(b->a->data->method->flags & ACC_STATIC))
        bits_add(live, 0);
    return capture(b, live);
}

static Node *locate(const Builder *b, Node *node)
{
    node->scope = b->a->scope;
    node->position = b->a->position;
    return node;
}

static FrameState *handler_state(const Builder *b)
{
    const Activation *a = b->a;
    Bits *live = NEW(b->g->arena, Bits, a->shape->words);
    if (a->shape->takes_locks)
        bits_add(live, a->data->method->code->lock_slot);
    shape_add_handler_live(a->shape, a->position, live);
    return capture(b, live);
}

Node *builder_add_site(Builder *b, Node *node, FrameState *state)
{
    const Activation *a = b->a;
    node->catches = a->callers_catch || a->shape->takes_locks ||
                    a->shape->instructions[a->position].has_handler;
    node->state = state || !node->catches ? state : handler_state(b);
    return builder_add(b, locate(b, node));
}

static Node *giving_up(Builder *b, IrOperation operation, Trap trap)
{
    Node *node = locate(b, graph_node(b->g, operation, TYPE_VOID, NULL, NULL));
    node->trap = trap;
    node->order = operation == IR_GUARD && trap == TRAP_FACT ? ORDER_ACQUIRE_ONCE : ORDER_PLAIN;
    node->state = builder_state(b);
    return node;
}

void builder_trap(Builder *b, Trap trap)
{
    builder_add(b, giving_up(b, IR_TRAP, trap));
    b->block = NULL;
}

void builder_guard(Builder *b, Test test, Trap trap)
{
    Truth truth = fold_test(b->g, &test);
    if (truth == TRUTH_FALSE)
        builder_trap(b, trap);
    if (truth != TRUTH_UNKNOWN)
        return;
    Node *node = giving_up(b, IR_GUARD, trap);
    node_set_test(b->g, node, test);
    builder_add(b, node);
    builder_assume(b, test);
}

Fork builder_fork(Builder *b, Test test, float probability)
{
    IrBlock *from = b->block;
    Truth truth = fold_test(b->g, &test);
    b->block = NULL;
    if (!from || truth != TRUTH_UNKNOWN)
        return truth ? (Fork){from, NULL} : (Fork){NULL, from};
    Node *node = graph_node(b->g, IR_BRANCH, TYPE_VOID, NULL, NULL);
    node_set_test(b->g, node, test);
    block_insert(from, node, NULL);
    Fork fork = {graph_block(b->g, from->frequency * probability),
                 graph_block(b->g, from->frequency * (1 - probability))};
    block_connect(b->g, from, fork.yes);
    block_connect(b->g, from, fork.no);
    return fork;
}

void builder_jump(Builder *b, IrBlock *to)
{
    builder_node(b, IR_JUMP, TYPE_VOID, NULL, NULL);
    block_connect(b->g, b->block, to);
    b->block = NULL;
}

Node *builder_refine(Builder *b, Node *value, Knowledge more)
{
    if (node_is_constant(value))
        return value;
    Node *refined = graph_node(b->g, IR_REFINE, TYPE_REF, NULL, NULL);
    Knowledge *known = &refined->known;
    refined->replacement = node_actual(value);
    *known = value->known;
    known->is_non_null |= more.is_non_null;
    if (more.cls && !known->is_exact &&
        (more.is_exact || !known->cls || !class_is_subtype(known->cls, more.cls))) {
        known->cls = more.cls;
        known->is_exact = more.is_exact || (class_element(more.cls)->flags & ACC_FINAL);
    }
    return refined;
}

static void refine_slots(Builder *b, Node *value, Knowledge more)
{
    Node **slots = b->a->slots;
    for (uint32_t i = 0; i < b->a->shape->slot_count; i++)
        if (slots[i] && node_actual(slots[i]) == node_actual(value))
            slots[i] = builder_refine(b, slots[i], more);
}

void builder_assume(Builder *b, Test test)
{
    fold_test(b->g, &test);
    Node *left = node_actual(test.left);
    const Node *right = node_actual(test.right);
    if (!node_is_constant(right))
        return;
    if (left->type == TYPE_REF && test.condition == IF_NE && !right->value)
        refine_slots(b, left, (Knowledge){.is_non_null = true});
    if ((left->operation != IR_CLASS_ID && left->operation != IR_CLASS_ID_OR) ||
        (test.condition != IF_EQ && test.condition != IF_SUBTYPE))
        return;
    refine_slots(b, node_input(left, 0),
                 (Knowledge){.cls = class_table[right->value],
                             .is_exact = test.condition == IF_EQ,
                             .is_non_null = left->value != right->value});
}

Node *builder_non_null(Builder *b, Node *value, Trap trap)
{
    if (value->known.is_non_null)
        return value;
    builder_guard(b, (Test){IF_NE, value, null_constant(b), false}, trap);
    return builder_refine(b, value, (Knowledge){.is_non_null = true});
}

static void pin_owner(Graph *g, const Class *cls)
{
    if (!cls->owner_id)
        return;
    cls = class_table[cls->owner_id];
    for (uint32_t i = 0; i < g->classes.count; i++)
        if (g->classes.items[i] == cls)
            return;
    class_pin(cls);
    APPEND(g->arena, g->classes, cls);
}

void builder_pin(Builder *b, const Class *cls)
{
    pin_owner(b->g, cls);
    if (class_is_deep_array(cls))
        pin_owner(b->g, class_element(cls));
}
