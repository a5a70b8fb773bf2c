/* Where paths meet: phis for the slots that differ, and for those that a loop assigns. */
#include "jit/frontend/builder.h"

/* TYPE_VOID if the slot holds nothing usable. */
static IrType phi_type(const Builder *b, size_t slot, const Node *sample)
{
    const uint8_t *types = b->a->shape->types[b->a->position];
    if (!sample || !types || !b->a->shape->instructions[b->a->position].is_leader)
        return sample ? sample->type : TYPE_VOID;
    return types[slot] == SLOT_UNUSABLE          ? TYPE_VOID
           : types[slot] == SLOT_NARROW_CONSTANT ? TYPE_INT
           : types[slot] == SLOT_WIDE_CONSTANT   ? TYPE_LONG
                                                 : types[slot];
}

static bool is_null(const Node *value)
{
    return node_is_constant(value) && !value->value;
}

static Knowledge common_knowledge(const IncomingPaths *arrivals, size_t slot)
{
    Knowledge common = {.is_non_null = true};
    bool is_first = true;
    for (uint32_t i = 0; i < arrivals->count; i++) {
        const Node *value = arrivals->items[i].slots[slot];
        Knowledge known = value->known;
        common.is_non_null &= known.is_non_null;
        if (is_null(value))
            continue;
        common.is_exact =
            known.is_exact && (is_first || (common.is_exact && common.cls == known.cls));
        if (is_first || !known.cls || (common.cls && class_is_subtype(common.cls, known.cls)))
            common.cls = known.cls;
        else if (common.cls && !class_is_subtype(known.cls, common.cls))
            common.cls = NULL;
        is_first = false;
    }
    return common;
}

static Node *merge_slot(Builder *b, const IncomingPaths *arrivals, size_t slot, IrBlock *merged)
{
    Node *first = arrivals->items[0].slots[slot];
    bool is_same = true;
    bool is_same_value = true;
    for (uint32_t i = 0; i < arrivals->count; i++) {
        Node *value = arrivals->items[i].slots[slot];
        if (!value)
            return NULL;
        is_same &= value == first;
        is_same_value &= node_actual(value) == node_actual(first);
    }
    if (is_same)
        return first;
    if (is_same_value)
        return builder_refine(b, node_actual(first), common_knowledge(arrivals, slot));
    IrType type = phi_type(b, slot, first);
    if (type == TYPE_VOID)
        return NULL;
    Node *phi = graph_node(b->g, IR_PHI, type, NULL, NULL);
    for (uint32_t i = 0; i < arrivals->count; i++) {
        b->block = arrivals->items[i].block;
        Node *input = builder_coerce(b, arrivals->items[i].slots[slot], type);
        APPEND(b->g->arena, phi->inputs, node_actual(input));
    }
    if (type == TYPE_REF)
        phi->known = common_knowledge(arrivals, slot);
    block_insert(merged, phi, NULL);
    return phi;
}

void builder_merge(Builder *b, const IncomingPaths *arrivals)
{
    Activation *a = b->a;
    a->state = NULL;
    b->block = arrivals->count ? arrivals->items[0].block : NULL;
    if (arrivals->count == 1)
        a->slots = arrivals->items[0].slots;
    if (arrivals->count <= 1)
        return;
    IrBlock *merged = graph_block(b->g, 0);
    a->slots = NEW(b->g->arena, Node *, a->shape->slot_count);
    EACH_BIT (slot, shape_live(a->shape, a->position), a->shape->words)
        a->slots[slot] = merge_slot(b, arrivals, slot, merged);
    for (uint32_t i = 0; i < arrivals->count; i++) {
        b->block = arrivals->items[i].block;
        merged->frequency += b->block->frequency;
        builder_jump(b, merged);
    }
    b->block = merged;
}

void builder_enter_loop(Builder *b, MergePoint *join)
{
    Activation *a = b->a;
    IrBlock *before = b->block;
    FrameState *state = current_cell(b)->hoisting_failed ? NULL : builder_state(b);
    join->header = graph_block(b->g, before->frequency * a->region->trips);
    join->phis = NEW(b->g->arena, Node *, a->shape->slot_count);
    EACH_BIT (slot, shape_live(a->shape, a->position), a->shape->words) {
        if (!bits_has(a->region->assigned, slot))
            continue;
        IrType type = phi_type(b, slot, a->slots[slot]);
        if (type != TYPE_VOID) {
            join->phis[slot] = graph_node(b->g, IR_PHI, type, builder_read(b, slot, type), NULL);
            join->phis[slot]->value = true;
            block_insert(join->header, join->phis[slot], NULL);
        }
        a->slots[slot] = join->phis[slot];
    }
    builder_jump(b, join->header);
    before->last->state = state;
    before->last->scope = a->scope;
    before->last->position = a->position;
    b->block = join->header;
    a->state = NULL;
}

void builder_go_to(Builder *b, uint32_t position)
{
    Activation *a = b->a;
    if (!b->block)
        return;
    MergePoint *join = &a->joins[shape_region(a->shape, a->region, position)->order];
    if (!join->header) {
        APPEND(b->g->arena, join->arrivals, (IncomingPath){b->block, a->slots});
        b->block = NULL;
        return;
    }
    for (uint32_t slot = 0; slot < a->shape->slot_count; slot++) {
        Node *phi = join->phis[slot];
        if (phi)
            APPEND(b->g->arena, phi->inputs, node_actual(builder_read(b, slot, phi->type)));
    }
    builder_jump(b, join->header);
}
