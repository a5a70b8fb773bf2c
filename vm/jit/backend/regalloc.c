/* The register allocator; see emitter.h. */
#include "jit/backend/generator.h"

#define BIT(reg) (UINT32_C(1) << (reg))
#define INTEGER_REGISTERS (0xffffU & ~(BIT(RAX) | BIT(RSP) | BIT(R11) | BIT(HEAP) | BIT(THREAD)))
#define FLOATING_REGISTERS (0xffff0000U & ~BIT(XMM15))
#define KEPT_BY_C (BIT(RBX) | BIT(RBP) | BIT(R12) | BIT(R13))

/* How many of each kind a loop leaves for the values that it computes. */
enum { SPARE_REGISTERS = 2 };

static uint32_t registers_for(IrType type)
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

/* Takes the highest, since the low ones are wanted for arguments. */
static Register take(Generator *gen, IrType type, Register hint)
{
    uint32_t candidates = registers_for(type) & ~gen->pinned;
    uint32_t unused = free_among(gen->registers, candidates);
    Register reg = hint != NO_REGISTER && (unused & BIT(hint)) ? hint
                   : unused                                    ? 31 - __builtin_clz(unused)
                                                               : NO_REGISTER;
    for (uint32_t furthest = 0; !unused && candidates; candidates &= candidates - 1) {
        uint32_t next = next_use(gen, gen->registers[__builtin_ctz(candidates)]);
        reg = next >= furthest ? __builtin_ctz(candidates) : reg;
        furthest = next >= furthest ? next : furthest;
    }
    INVARIANT(reg != NO_REGISTER);
    if (gen->registers[reg])
        evict(gen, reg);
    gen->pinned |= BIT(reg);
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
        gen->pinned |= BIT(reg);
        return reg;
    }
    reg = take(gen, value->type, value->id ? hint_for(gen, value) : NO_REGISTER);
    regalloc_fetch(gen, reg, value);
    return value->id ? assign(gen, value, reg) : reg;
}

AsmOperand operand_of(Generator *gen, Node *value)
{
    if (!value->id)
        return asm_literal(&gen->as, constant_bits(value));
    AsmOperand home = regalloc_home(gen, value);
    gen->pinned |= home.is_memory ? 0 : BIT(home.base);
    return home;
}

Register regalloc_temporary(Generator *gen)
{
    return take(gen, TYPE_LONG, NO_REGISTER);
}

void regalloc_fetch(Generator *gen, Register to, const Node *value)
{
    if (value->id)
        asm_move(&gen->as, in_register(to), regalloc_home(gen, value));
    else
        asm_load_constant(&gen->as, to, constant_bits(value));
}

static void bury(Generator *gen, uint32_t from)
{
    const Lifetime *own = lifetime_of(gen, gen->node);
    for (uint32_t i = from; i < own->deaths.count; i++) {
        const Node *dead = own->deaths.items[i];
        Register reg = lifetime_of(gen, dead)->reg;
        bits_remove(gen->live, dead->id);
        if (reg != NO_REGISTER) {
            gen->pinned &= ~BIT(reg);
            release(gen, reg);
        }
    }
}

Register regalloc_define(Generator *gen, Register preferred)
{
    bury(gen, 0);
    uint32_t unused = free_among(gen->registers, registers_for(gen->node->type) & ~gen->pinned);
    Register hint = hint_for(gen, gen->node);
    bool prefers = preferred != NO_REGISTER && (unused & BIT(preferred));
    if (prefers &&
        (hint == NO_REGISTER || !(unused & BIT(hint)) || gen->node->operation == IR_PARAMETER))
        hint = preferred;
    return assign(gen, gen->node, take(gen, gen->node->type, hint));
}

void regalloc_pass_arguments(Generator *gen)
{
    const Node *call = gen->node;
    bool is_leaf = call->operation == IR_CALL_LEAF;
    uint32_t in_registers = REGISTER_ARGUMENTS - is_leaf;
    Moves moves = {0};
    for (uint32_t i = 0; i < call->inputs.count; i++) {
        AsmOperand to =
            i < in_registers ? in_register(argument_register(i)) : at(RSP, 8L * (i - in_registers));
        APPEND(gen->g->arena, moves, move_of(gen, to, node_input(call, i)));
    }
    moves_emit(gen, moves);
    bury(gen, lifetime_of(gen, call)->state_deaths);
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        if (gen->registers[reg] && !(is_leaf && (KEPT_BY_C & BIT(reg))))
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
    bury(gen, 0);
    gen->pinned = 0;
    if (!own->is_unused)
        bits_add(gen->live, gen->node->id);
    if (own->reg != NO_REGISTER && own->is_unused)
        release(gen, own->reg);
    else if (own->reg != NO_REGISTER && own->is_spilled && gen->is_final)
        asm_move(&gen->as, at(RSP, 8L * own->word), in_register(own->reg));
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
            place(plan->registers, value, reg, spare + (int)phis[reg >= XMM0]);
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
            APPEND(gen->g->arena, moves, move_of(gen, in_register(reg), expected));
        const Node *held = gen->registers[reg];
        if (held && held != expected && bits_has(plan->live_in, held->id) &&
            register_in(plan->registers, held) == NO_REGISTER)
            lifetime_of(gen, held)->is_spilled = true;
    }
    EACH_PHI (phi, next) {
        Register reg = register_in(plan->registers, phi);
        lifetime_of(gen, phi)->is_spilled |= reg == NO_REGISTER;
        AsmOperand to =
            reg == NO_REGISTER ? at(RSP, 8L * lifetime_of(gen, phi)->word) : in_register(reg);
        APPEND(gen->g->arena, moves, move_of(gen, to, node_input(phi, edge)));
    }
    moves_emit(gen, moves);
}

void regalloc_leave_block(Generator *gen)
{
    for (uint32_t i = 0; i < gen->block->successors.count; i++)
        cross_edge(gen, gen->block->successors.items[i]);
}
