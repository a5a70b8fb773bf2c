/* The register allocator; see emitter.h. */
#include "jit/x86_64/emitter.h"

#define BIT(reg) (UINT32_C(1) << (reg))
#define INTEGER_REGISTERS (0xffffU & ~(BIT(RAX) | BIT(RSP) | BIT(R11) | BIT(HEAP) | BIT(THREAD)))
#define FLOATING_REGISTERS (0xffff0000U & ~BIT(XMM15))
#define KEPT_BY_C (BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13))

/* How many of each kind a loop leaves for the values that it computes. */
enum { SPARE_REGISTERS = 2 };

static uint32_t registers_for(Type type)
{
    return type_is_floating(type) ? FLOATING_REGISTERS : INTEGER_REGISTERS;
}

static uint32_t free_among(Node *const *registers, uint32_t candidates)
{
    for (uint32_t left = candidates; left; left &= left - 1)
        if (registers[__builtin_ctz(left)])
            candidates &= ~BIT(__builtin_ctz(left));
    return candidates;
}

static uint32_t use_from(const Lifetime *lifetime, uint32_t position)
{
    uint32_t low = 0;
    for (uint32_t high = lifetime->uses.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (lifetime->uses.items[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < lifetime->uses.count ? lifetime->uses.items[low] : NEVER;
}

/* A use earlier in the loop comes again before any after it. */
static uint32_t next_use(const Emitter *e, const Node *value)
{
    uint32_t next = use_from(lifetime_of(e, value), e->node->id);
    const BlockPlan *loop = e->block->loop ? plan_of(e, e->block->loop) : NULL;
    if (!loop || next < loop->loop_end)
        return next;
    uint32_t again = value->id < loop->start ? use_from(lifetime_of(e, value), loop->start) : NEVER;
    if (again < loop->loop_end)
        return loop->loop_end + again - loop->start;
    return next == NEVER ? NEVER : next + loop->loop_end - loop->start;
}

static void release(Emitter *e, Register reg)
{
    lifetime_of(e, e->registers[reg])->reg = NO_REGISTER;
    e->registers[reg] = NULL;
}

static void evict(Emitter *e, Register reg)
{
    lifetime_of(e, e->registers[reg])->is_spilled = true;
    release(e, reg);
}

static Register assign(Emitter *e, Node *value, Register reg)
{
    e->registers[reg] = value;
    lifetime_of(e, value)->reg = (int16_t)reg;
    return reg;
}

/* Takes the highest, since the low ones are wanted for arguments. */
static Register take(Emitter *e, Type type, Register hint)
{
    uint32_t candidates = registers_for(type) & ~e->pinned;
    uint32_t unused = free_among(e->registers, candidates);
    Register reg = hint != NO_REGISTER && (unused & BIT(hint)) ? hint
                   : unused                                    ? 31 - __builtin_clz(unused)
                                                               : NO_REGISTER;
    for (uint32_t furthest = 0; !unused && candidates; candidates &= candidates - 1) {
        uint32_t next = next_use(e, e->registers[__builtin_ctz(candidates)]);
        reg = next >= furthest ? __builtin_ctz(candidates) : reg;
        furthest = next >= furthest ? next : furthest;
    }
    INVARIANT(reg != NO_REGISTER);
    if (e->registers[reg])
        evict(e, reg);
    e->pinned |= BIT(reg);
    return reg;
}

static Register register_in(Node *const *registers, const Node *value)
{
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (registers[reg] == value)
            return reg;
    return NO_REGISTER;
}

/* Where a phi or a loop's header expects a value. */
static Register expected_register(const Emitter *e, const Node *value)
{
    const Node *phi = lifetime_of(e, value)->phi;
    const Block *block = phi ? phi->block : e->block->loop;
    return block && plan_of(e, block)->has_registers
               ? register_in(plan_of(e, block)->registers, phi ? phi : value)
               : NO_REGISTER;
}

static Register hint_for(const Emitter *e, const Node *value)
{
    Register expected = expected_register(e, value);
    return expected != NO_REGISTER ? expected : lifetime_of(e, value)->hint;
}

Register emitter_use(Emitter *e, Node *value)
{
    Register reg = value->id ? lifetime_of(e, value)->reg : NO_REGISTER;
    if (reg != NO_REGISTER) {
        e->pinned |= BIT(reg);
        return reg;
    }
    reg = take(e, value->type, value->id ? hint_for(e, value) : NO_REGISTER);
    emitter_fetch(e, reg, value);
    return value->id ? assign(e, value, reg) : reg;
}

Operand emitter_operand(Emitter *e, Node *value)
{
    if (!value->id)
        return asm_literal(&e->as, constant_bits(value));
    Operand home = emitter_home(e, value);
    e->pinned |= home.is_memory ? 0 : BIT(home.base);
    return home;
}

Register emitter_temporary(Emitter *e)
{
    return take(e, TYPE_LONG, NO_REGISTER);
}

void emitter_fetch(Emitter *e, Register to, const Node *value)
{
    if (value->id)
        asm_move(&e->as, in_register(to), emitter_home(e, value));
    else
        asm_load_constant(&e->as, to, constant_bits(value));
}

static void bury(Emitter *e, uint32_t from)
{
    const Lifetime *own = lifetime_of(e, e->node);
    for (uint32_t i = from; i < own->deaths.count; i++) {
        const Node *dead = own->deaths.items[i];
        Register reg = lifetime_of(e, dead)->reg;
        bits_remove(e->live, dead->id);
        if (reg != NO_REGISTER) {
            e->pinned &= ~BIT(reg);
            release(e, reg);
        }
    }
}

Register emitter_define(Emitter *e, Register preferred)
{
    bury(e, 0);
    uint32_t unused = free_among(e->registers, registers_for(e->node->type) & ~e->pinned);
    Register hint = hint_for(e, e->node);
    bool prefers = preferred != NO_REGISTER && (unused & BIT(preferred));
    if (prefers &&
        (hint == NO_REGISTER || !(unused & BIT(hint)) || e->node->operation == IR_PARAMETER))
        hint = preferred;
    return assign(e, e->node, take(e, e->node->type, hint));
}

void emitter_pass_arguments(Emitter *e)
{
    const Node *call = e->node;
    bool is_leaf = call->operation == IR_CALL_LEAF;
    uint32_t in_registers = REGISTER_ARGUMENTS - is_leaf;
    Moves moves = {0};
    for (uint32_t i = 0; i < call->inputs.count; i++) {
        Operand to =
            i < in_registers ? in_register(argument_register(i)) : at(RSP, 8L * (i - in_registers));
        APPEND(e->g->arena, moves, emitter_move_of(e, to, node_input(call, i)));
    }
    emitter_move_all(e, moves);
    bury(e, lifetime_of(e, call)->state_deaths);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (e->registers[reg] && !(is_leaf && (KEPT_BY_C & BIT(reg))))
            evict(e, reg);
}

void emitter_enter_block(Emitter *e, const Block *block)
{
    const BlockPlan *plan = plan_of(e, block);
    e->block = block;
    memcpy(e->live, plan->live_in, e->words * sizeof(Bits));
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (e->registers[reg])
            release(e, reg);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (plan->registers[reg])
            assign(e, plan->registers[reg], reg);
}

void emitter_end_node(Emitter *e)
{
    const Lifetime *own = lifetime_of(e, e->node);
    bury(e, 0);
    e->pinned = 0;
    if (!own->is_unused)
        bits_add(e->live, e->node->id);
    if (own->reg != NO_REGISTER && own->is_unused)
        release(e, own->reg);
    else if (own->reg != NO_REGISTER && own->is_spilled && e->is_final)
        asm_move(&e->as, at(RSP, 8L * own->word), in_register(own->reg));
}

/* Whether a value is worth a register on entry to a block where paths meet. */
static bool is_needed_soon(const Emitter *e, const Block *block, const Node *value)
{
    const BlockPlan *plan = plan_of(e, block);
    uint32_t next = use_from(lifetime_of(e, value), plan->start);
    if (plan->first_call != NEVER)
        return next <= plan->first_call;
    return !block_is_header(block) || next < plan->loop_end;
}

static void place(Node **registers, Node *value, Register wanted, int spare)
{
    uint32_t unused = free_among(registers, registers_for(value->type));
    if (__builtin_popcount(unused) > spare)
        registers[wanted != NO_REGISTER && (unused & BIT(wanted)) ? wanted
                                                                  : 31 - __builtin_clz(unused)] =
            value;
}

/* A loop's phis have the first claim, then the values that are in registers, and then it loads
 * the others that it uses. */
static void choose_registers(Emitter *e, const Block *next, uint32_t edge)
{
    BlockPlan *plan = plan_of(e, next);
    bool is_loop = block_is_header(next);
    int spare = is_loop ? SPARE_REGISTERS : 0;
    uint32_t phis[2] = {0, 0};
    EACH_PHI (phi, next)
        phis[type_is_floating(phi->type)] += is_loop && is_needed_soon(e, next, phi);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++) {
        Node *value = e->registers[reg];
        if (value && bits_has(plan->live_in, value->id) &&
            (next->predecessors.count == 1 || is_needed_soon(e, next, value)))
            place(plan->registers, value, reg, spare + (int)phis[reg >= XMM0]);
    }
    for (int round = 0; round < 2; round++) {
        EACH_PHI (phi, next) {
            const Node *input = node_input(phi, edge);
            Register wanted = input->id ? lifetime_of(e, input)->reg : NO_REGISTER;
            bool is_free = wanted != NO_REGISTER && !plan->registers[wanted];
            if ((round || is_free) && is_needed_soon(e, next, phi) &&
                register_in(plan->registers, phi) == NO_REGISTER)
                place(plan->registers, phi, is_free ? wanted : hint_for(e, phi), spare);
        }
    }
    EACH_BIT (id, plan->live_in, is_loop && plan->first_call == NEVER ? e->words : 0) {
        Node *value = e->lifetimes[id].node;
        if (is_needed_soon(e, next, value) && register_in(plan->registers, value) == NO_REGISTER)
            place(plan->registers, value, NO_REGISTER, spare);
    }
    plan->has_registers = true;
}

static void cross_edge(Emitter *e, const Block *next)
{
    BlockPlan *plan = plan_of(e, next);
    uint32_t edge = block_predecessor_index(next, e->block);
    if (!plan->has_registers)
        choose_registers(e, next, edge);
    Moves moves = {0};
    for (Register reg = 0; reg < REGISTER_COUNT; reg++) {
        const Node *expected = plan->registers[reg];
        if (expected && expected->block != next && expected != e->registers[reg])
            APPEND(e->g->arena, moves, emitter_move_of(e, in_register(reg), expected));
        const Node *held = e->registers[reg];
        if (held && held != expected && bits_has(plan->live_in, held->id) &&
            register_in(plan->registers, held) == NO_REGISTER)
            lifetime_of(e, held)->is_spilled = true;
    }
    EACH_PHI (phi, next) {
        Register reg = register_in(plan->registers, phi);
        lifetime_of(e, phi)->is_spilled |= reg == NO_REGISTER;
        Operand to =
            reg == NO_REGISTER ? at(RSP, 8L * lifetime_of(e, phi)->word) : in_register(reg);
        APPEND(e->g->arena, moves, emitter_move_of(e, to, node_input(phi, edge)));
    }
    emitter_move_all(e, moves);
}

void emitter_leave_block(Emitter *e)
{
    for (uint32_t i = 0; i < e->block->successors.count; i++)
        cross_edge(e, e->block->successors.items[i]);
}
