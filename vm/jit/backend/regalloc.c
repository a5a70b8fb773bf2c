/* The register allocator; see generator.h. */
#include "jit/backend/generator.h"

/* How many registers of each kind are left free on entry to a loop, for what it computes. */
enum { SPARE_REGISTERS = 2 };

static RegisterSet registers_for(IrType type)
{
    return type_is_floating(type) ? FLOATING_REGISTERS : INTEGER_REGISTERS;
}

static Register lowest_of(RegisterSet set)
{
    return __builtin_ctzll(set);
}

static Register highest_of(RegisterSet set)
{
    return 63 - __builtin_clzll(set);
}

static RegisterSet free_among(Node *const *registers, RegisterSet candidates)
{
    for (RegisterSet left = candidates; left; left &= left - 1)
        if (registers[lowest_of(left)])
            candidates &= ~REGISTER_BIT(lowest_of(left));
    return candidates;
}

/* The first use at or after a position, or NEVER. */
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

/* How far away a value's next use is. In a loop, a use on the next trip counts as nearer than any
 * use after the loop. */
static uint32_t next_use(const Generator *gen, const Node *value)
{
    uint32_t next = use_from(lifetime_of(gen, value), gen->node->id);
    const BlockPlan *loop = gen->block->loop ? plan_of(gen, gen->block->loop) : NULL;
    if (!loop || next < loop->loop_end)
        return next;
    uint32_t again =
        value->id < loop->start ? use_from(lifetime_of(gen, value), loop->start) : NEVER;
    if (again < loop->loop_end)
        return loop->loop_end + again - loop->start;
    return next == NEVER ? NEVER : next + loop->loop_end - loop->start;
}

static void release(Generator *gen, Register reg)
{
    lifetime_of(gen, gen->registers[reg])->reg = NO_REGISTER;
    gen->registers[reg] = NULL;
}

static void evict(Generator *gen, Register reg)
{
    lifetime_of(gen, gen->registers[reg])->is_spilled = true;
    release(gen, reg);
}

static Register assign(Generator *gen, Node *value, Register reg)
{
    gen->registers[reg] = value;
    lifetime_of(gen, value)->reg = (int16_t)reg;
    return reg;
}

/* Pins a register: the hint if that is free, or else the highest free one, or else one that it
 * evicts. */
static Register take(Generator *gen, IrType type, Register hint)
{
    RegisterSet candidates = registers_for(type) & ~gen->pinned;
    RegisterSet unused = free_among(gen->registers, candidates);
    Register reg = hint != NO_REGISTER && (unused & REGISTER_BIT(hint)) ? hint
                   : unused                                             ? highest_of(unused)
                                                                        : NO_REGISTER;
    for (uint32_t furthest = 0; !unused && candidates; candidates &= candidates - 1) {
        uint32_t next = next_use(gen, gen->registers[lowest_of(candidates)]);
        reg = next >= furthest ? lowest_of(candidates) : reg;
        furthest = next >= furthest ? next : furthest;
    }
    INVARIANT(reg != NO_REGISTER);
    if (gen->registers[reg])
        evict(gen, reg);
    gen->pinned |= REGISTER_BIT(reg);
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
static Register expected_register(const Generator *gen, const Node *value)
{
    const Node *phi = lifetime_of(gen, value)->phi;
    const IrBlock *block = phi ? phi->block : gen->block->loop;
    return block && plan_of(gen, block)->has_registers
               ? register_in(plan_of(gen, block)->registers, phi ? phi : value)
               : NO_REGISTER;
}

static Register hint_for(const Generator *gen, const Node *value)
{
    Register expected = expected_register(gen, value);
    return expected != NO_REGISTER ? expected : lifetime_of(gen, value)->hint;
}

Register regalloc_use(Generator *gen, Node *value)
{
    Register reg = value->id ? lifetime_of(gen, value)->reg : NO_REGISTER;
    if (reg != NO_REGISTER) {
        gen->pinned |= REGISTER_BIT(reg);
        return reg;
    }
    reg = take(gen, value->type, value->id ? hint_for(gen, value) : NO_REGISTER);
    regalloc_fetch(gen, reg, value);
    return value->id ? assign(gen, value, reg) : reg;
}

Home regalloc_use_in_place(Generator *gen, const Node *value)
{
    Home home = home_of(gen, value);
    gen->pinned |= home.is_in_frame ? 0 : REGISTER_BIT(home.index);
    return home;
}

Register regalloc_temporary(Generator *gen)
{
    return take(gen, TYPE_LONG, NO_REGISTER);
}

void regalloc_fetch(Generator *gen, Register to, const Node *value)
{
    move_emit(gen, move_of(gen, home_register(to), value));
}

/* Frees the registers of the values that die at the current node, from one of its deaths on. */
static void release_dead(Generator *gen, uint32_t from)
{
    const Lifetime *own = lifetime_of(gen, gen->node);
    for (uint32_t i = from; i < own->deaths.count; i++) {
        const Node *dead = own->deaths.items[i];
        Register reg = lifetime_of(gen, dead)->reg;
        bits_remove(gen->live, dead->id);
        if (reg != NO_REGISTER) {
            gen->pinned &= ~REGISTER_BIT(reg);
            release(gen, reg);
        }
    }
}

Register regalloc_define(Generator *gen, Register preferred)
{
    release_dead(gen, 0);
    RegisterSet unused = free_among(gen->registers, registers_for(gen->node->type) & ~gen->pinned);
    Register hint = hint_for(gen, gen->node);
    bool prefers = preferred != NO_REGISTER && (unused & REGISTER_BIT(preferred));
    if (prefers && (hint == NO_REGISTER || !(unused & REGISTER_BIT(hint)) ||
                    gen->node->operation == IR_PARAMETER))
        hint = preferred;
    return assign(gen, gen->node, take(gen, gen->node->type, hint));
}

void regalloc_pass_arguments(Generator *gen)
{
    const Node *call = gen->node;
    RegisterSet kept =
        call->operation == IR_CALL_LEAF || call->operation == IR_CALL_CRITICAL ? KEPT_BY_LEAVES : 0;
    uint32_t in_registers = call_register_count(call);
    Moves moves = {0};
    for (uint32_t i = 0; i < call->inputs.count; i++) {
        Home to =
            i < in_registers ? home_register(call_register(call, i)) : home_word(i - in_registers);
        APPEND(gen->g->arena, moves, move_of(gen, to, node_input(call, i)));
    }
    moves_emit(gen, moves);
    release_dead(gen, lifetime_of(gen, call)->state_deaths);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (gen->registers[reg] && !(kept & REGISTER_BIT(reg)))
            evict(gen, reg);
}

void regalloc_enter_block(Generator *gen, const IrBlock *block)
{
    const BlockPlan *plan = plan_of(gen, block);
    gen->block = block;
    memcpy(gen->live, plan->live_in, gen->words * sizeof(Bits));
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (gen->registers[reg])
            release(gen, reg);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (plan->registers[reg])
            assign(gen, plan->registers[reg], reg);
}

void regalloc_end_node(Generator *gen)
{
    const Lifetime *own = lifetime_of(gen, gen->node);
    release_dead(gen, 0);
    gen->pinned = 0;
    if (!own->is_unused)
        bits_add(gen->live, gen->node->id);
    if (own->reg != NO_REGISTER && own->is_unused)
        release(gen, own->reg);
    else if (own->reg != NO_REGISTER && own->is_spilled && gen->is_final)
        target_move(&gen->as, home_word(own->word), home_register(own->reg));
}

/* Whether a value is worth a register on entry to a block where paths meet. */
static bool is_needed_soon(const Generator *gen, const IrBlock *block, const Node *value)
{
    const BlockPlan *plan = plan_of(gen, block);
    uint32_t next = use_from(lifetime_of(gen, value), plan->start);
    if (plan->first_call != NEVER)
        return next <= plan->first_call;
    return !block_is_header(block) || next < plan->loop_end;
}

/* Gives a value a register, the wanted one if it can, unless only the spare ones are free. */
static void place(Node **registers, Node *value, Register wanted, int spare)
{
    RegisterSet unused = free_among(registers, registers_for(value->type));
    if (__builtin_popcountll(unused) > spare)
        registers[wanted != NO_REGISTER && (unused & REGISTER_BIT(wanted)) ? wanted
                                                                           : highest_of(unused)] =
            value;
}

/* Chooses what a block finds in registers. Values that are in one now keep it, but leave room for a
 * loop's phis. The phis come next. A loop that makes no calls then loads the other values that it
 * uses. */
static void choose_registers(Generator *gen, const IrBlock *next, uint32_t edge)
{
    BlockPlan *plan = plan_of(gen, next);
    bool is_loop = block_is_header(next);
    int spare = is_loop ? SPARE_REGISTERS : 0;
    uint32_t phis[2] = {0, 0};
    EACH_PHI (phi, next)
        phis[type_is_floating(phi->type)] += is_loop && is_needed_soon(gen, next, phi);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++) {
        Node *value = gen->registers[reg];
        if (value && bits_has(plan->live_in, value->id) &&
            (next->predecessors.count == 1 || is_needed_soon(gen, next, value)))
            place(plan->registers, value, reg, spare + (int)phis[type_is_floating(value->type)]);
    }
    for (int round = 0; round < 2; round++) {
        EACH_PHI (phi, next) {
            const Node *input = node_input(phi, edge);
            Register wanted = input->id ? lifetime_of(gen, input)->reg : NO_REGISTER;
            bool is_free = wanted != NO_REGISTER && !plan->registers[wanted];
            if ((round || is_free) && is_needed_soon(gen, next, phi) &&
                register_in(plan->registers, phi) == NO_REGISTER)
                place(plan->registers, phi, is_free ? wanted : hint_for(gen, phi), spare);
        }
    }
    EACH_BIT (id, plan->live_in, is_loop && plan->first_call == NEVER ? gen->words : 0) {
        Node *value = gen->lifetimes[id].node;
        if (is_needed_soon(gen, next, value) && register_in(plan->registers, value) == NO_REGISTER)
            place(plan->registers, value, NO_REGISTER, spare);
    }
    plan->has_registers = true;
}

static void cross_edge(Generator *gen, const IrBlock *next)
{
    BlockPlan *plan = plan_of(gen, next);
    uint32_t edge = block_predecessor_index(next, gen->block);
    if (!plan->has_registers)
        choose_registers(gen, next, edge);
    Moves moves = {0};
    for (Register reg = 0; reg < REGISTER_COUNT; reg++) {
        const Node *expected = plan->registers[reg];
        if (expected && expected->block != next && expected != gen->registers[reg])
            APPEND(gen->g->arena, moves, move_of(gen, home_register(reg), expected));
        const Node *held = gen->registers[reg];
        if (held && held != expected && bits_has(plan->live_in, held->id) &&
            register_in(plan->registers, held) == NO_REGISTER)
            lifetime_of(gen, held)->is_spilled = true;
    }
    EACH_PHI (phi, next) {
        Register reg = register_in(plan->registers, phi);
        lifetime_of(gen, phi)->is_spilled |= reg == NO_REGISTER;
        Home to = reg == NO_REGISTER ? home_word(lifetime_of(gen, phi)->word) : home_register(reg);
        APPEND(gen->g->arena, moves, move_of(gen, to, node_input(phi, edge)));
    }
    moves_emit(gen, moves);
}

void regalloc_leave_block(Generator *gen)
{
    for (uint32_t i = 0; i < gen->block->successors.count; i++)
        cross_edge(gen, gen->block->successors.items[i]);
}
