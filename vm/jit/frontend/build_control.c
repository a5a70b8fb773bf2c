/* Branches, switches, polls and returns. */
#include "jit/frontend/builder.h"

enum { MIN_TABLE_CASES = 5, MAX_TABLE_SPAN = 2048, TABLE_SPARSENESS = 6 };

static Test branch_test(Builder *b, const Instruction *at)
{
    static const uint8_t conditions[] = {
        [OPERATOR_EQ] = IF_EQ, [OPERATOR_NE] = IF_NE, [OPERATOR_LT] = IF_LT,
        [OPERATOR_GE] = IF_GE, [OPERATOR_GT] = IF_GT, [OPERATOR_LE] = IF_LE};
    const OperationInfo *info = instruction_info(at);
    bool has_constant = info->traits & OT_IMMEDIATE;
    const Node *left = b->a->slots[at->a];
    const Node *right = has_constant ? NULL : b->a->slots[at->b];
    IrType type = (left && left->type == TYPE_REF) || (right && right->type == TYPE_REF)
                      ? TYPE_REF
                      : type_of_kind(info->from);
    return (Test){conditions[info->computes], builder_read(b, at->a, type),
                  has_constant ? graph_constant(b->g, type, at->imm) : builder_read(b, at->b, type),
                  false};
}

/* Follows one of the current instruction's edges from a block, with slots of its own. */
static void take_edge(Builder *b, IrBlock *block, uint32_t index, uint64_t total, const Test *holds)
{
    Activation *a = b->a;
    if (!(b->block = block))
        return;
    if (shape_is_pruned(a->shape, a->position, index, total)) {
        builder_trap(b, TRAP_SPECULATION);
        return;
    }
    Node **slots = a->slots;
    a->slots = builder_copy_slots(b);
    if (holds)
        builder_assume(b, *holds);
    builder_go_to(b, shape_successor(a->shape, a->position, index));
    a->slots = slots;
}

static void build_branch(Builder *b, const Instruction *at)
{
    const Shape *shape = b->a->shape;
    uint32_t position = b->a->position;
    uint64_t total = shape_total_count(shape, position);
    Test taken = branch_test(b, at);
    Test tests[] = {taken, test_negate(taken)};
    /* The profile mixes all callers, while constants tell what this one does. */
    Truth seen = current_cell(b)->traps < MAX_TRAPS ? witness_compare(taken) : TRUTH_UNKNOWN;
    for (uint32_t side = 0; side < 2; side++) {
        bool is_foreseen = seen == (side ? TRUTH_FALSE : TRUTH_TRUE) &&
                           !shape_is_pruned(shape, position, side, total);
        if (is_foreseen || shape_is_pruned(shape, position, !side, total)) {
            const Node *last = b->block->last;
            builder_guard(b, tests[side], TRAP_SPECULATION);
            if (b->block && b->block->last != last)
                witness_close_fact(b);
            builder_go_to(b, shape_successor(shape, position, side));
            return;
        }
    }
    Fork fork = builder_fork(b, taken, ((float)current_cell(b)->taken + 1) / ((float)total + 2));
    take_edge(b, fork.yes, 0, total, &tests[0]);
    take_edge(b, fork.no, 1, total, &tests[1]);
}

typedef struct {
    Node *key;
    const Instruction *cases;
    uint32_t count; /* Also the index of the default. */
    uint64_t total;
} Cases;

static float case_weight(const Builder *b, uint32_t index)
{
    return (float)shape_edge_count(b->a->shape, b->a->position, index) + 0.125F;
}

/* Finds the key among some of the cases, which are given by their indexes, in order. */
static void search_cases(Builder *b, const Cases *s, const uint32_t *indexes, uint32_t count)
{
    float others = case_weight(b, s->count) * (float)count / (float)(s->count + 1) + 0.125F;
    float all = others;
    uint32_t likeliest = 0;
    for (uint32_t i = 0; i < count; i++) {
        all += case_weight(b, indexes[i]);
        likeliest = case_weight(b, indexes[i]) > case_weight(b, indexes[likeliest]) ? i : likeliest;
    }
    if (!count || !b->block) {
        take_edge(b, b->block, s->count, s->total, NULL);
    } else if (count <= 3 || case_weight(b, indexes[likeliest]) > all / 2) {
        uint32_t index = indexes[likeliest];
        Fork fork =
            builder_fork(b, (Test){IF_EQ, s->key, int_constant(b, s->cases[index].imm), false},
                         case_weight(b, index) / all);
        take_edge(b, fork.yes, index, s->total, NULL);
        uint32_t *rest = arena_copy(b->g->arena, indexes, count * sizeof *rest);
        memmove(rest + likeliest, rest + likeliest + 1, (count - likeliest - 1) * sizeof *rest);
        b->block = fork.no;
        search_cases(b, s, rest, count - 1);
    } else {
        float below = others / 2;
        for (uint32_t i = 0; i < count / 2; i++)
            below += case_weight(b, indexes[i]);
        Node *pivot = int_constant(b, s->cases[indexes[count / 2]].imm);
        Fork fork = builder_fork(b, (Test){IF_LT, s->key, pivot, false}, below / all);
        b->block = fork.yes;
        search_cases(b, s, indexes, count / 2);
        b->block = fork.no;
        search_cases(b, s, indexes + count / 2, count - count / 2);
    }
}

/* Cases that go to the same place share a successor, and so do all that are left out. */
static void build_table(Builder *b, const Cases *s, int32_t low, uint32_t span)
{
    const Shape *shape = b->a->shape;
    uint32_t position = b->a->position;
    Arena *arena = b->g->arena;
    IrBlock *from = b->block;
    Node *index = builder_node(b, IR_SUB, TYPE_INT, s->key, int_constant(b, low));
    INVARIANT(from);
    Node *node = builder_node_with(b, IR_SWITCH, TYPE_VOID, index, span);
    IrBlock **table = NEW(arena, IrBlock *, span + 1);
    IrBlock **by_target = NEW(arena, IrBlock *, shape->length + 1);
    node->target = table;
    for (uint32_t i = s->count + 1; i--;) {
        bool is_pruned = shape_is_pruned(shape, position, i, s->total);
        IrBlock **to = &by_target[is_pruned ? shape->length : shape_successor(shape, position, i)];
        if (!*to) {
            block_connect(b->g, from, *to = graph_block(b->g, 0));
            take_edge(b, *to, i, s->total, NULL);
            INVARIANT(*to);
        }
        (*to)->frequency +=
            from->frequency * case_weight(b, i) / ((float)s->total + 0.125F * (float)s->count);
        for (uint32_t k = 0; i == s->count && k <= span; k++)
            table[k] = *to;
        if (i < s->count && (uint32_t)(s->cases[i].imm - low) < span)
            table[s->cases[i].imm - low] = *to;
    }
}

static void build_switch(Builder *b, const Instruction *at)
{
    const Shape *shape = b->a->shape;
    uint32_t position = b->a->position;
    Cases s = {builder_read(b, at->a, TYPE_INT), at + 1, (uint32_t)at->k,
               shape_total_count(shape, position)};
    bool default_is_pruned = shape_is_pruned(shape, position, s.count, s.total);
    uint32_t *indexes = NEW(b->g->arena, uint32_t, s.count);
    uint32_t count = 0;
    bool has_favourite = false;
    for (uint32_t i = 0; i < s.count; i++) {
        bool is_like_default = default_is_pruned
                                   ? shape_is_pruned(shape, position, i, s.total)
                                   : shape_successor(shape, position, i) ==
                                             shape_successor(shape, position, s.count) &&
                                         !shape_edge_count(shape, position, i);
        if (!is_like_default)
            indexes[count++] = i;
        has_favourite |= case_weight(b, i) > 0.9F * (float)s.total + 1;
    }
    int64_t span =
        count ? (int64_t)s.cases[indexes[count - 1]].imm - s.cases[indexes[0]].imm + 1 : 0;
    if (count >= MIN_TABLE_CASES && span <= MAX_TABLE_SPAN &&
        span <= (int64_t)TABLE_SPARSENESS * s.count && !has_favourite && !node_is_constant(s.key))
        build_table(b, &s, s.cases[indexes[0]].imm, (uint32_t)span);
    else
        search_cases(b, &s, indexes, count);
    b->block = NULL;
}

static void build_return(Builder *b, const Instruction *at)
{
    char kind = b->a->data->result;
    IrType type = type_of_kind(kind);
    Node *value = type == TYPE_VOID ? NULL : builder_read(b, at->a, type);
    if (kind == 'Z')
        value = builder_narrow(b, value, kind);
    if (b->a->results) {
        builder_finish(b, b->a->results, value);
        return;
    }
    builder_node(b, IR_RETURN, TYPE_VOID,
                 value ? builder_coerce(b, value, builder_passed_type(type)) : NULL, NULL);
    b->block = NULL;
}

bool build_control(Builder *b)
{
    const Instruction *at = current_instruction(b);
    switch (instruction_info(at)->family) {
    case FAMILY_BRANCH:
        build_branch(b, at);
        return true;
    case FAMILY_JUMP:
    case FAMILY_POLL:
        if (at->operation != DO_jump)
            builder_add_site(b, graph_node(b->g, IR_POLL, TYPE_VOID, NULL, NULL), builder_state(b));
        if (at->operation != DO_poll)
            builder_go_to(b, shape_successor(b->a->shape, b->a->position, 0));
        return true;
    case FAMILY_SWITCH:
        build_switch(b, at);
        return true;
    case FAMILY_RETURN:
        build_return(b, at);
        return true;
    case FAMILY_THROW:
        builder_trap(b, TRAP_EXPECTED);
        return true;
    default:
        return false;
    }
}
