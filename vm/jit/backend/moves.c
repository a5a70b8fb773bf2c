/* Parallel moves, for edges and calls. */
#include "jit/backend/generator.h"

AsmOperand regalloc_home(const Generator *gen, const Node *value)
{
    const Lifetime *lifetime = lifetime_of(gen, value);
    INVARIANT(lifetime->reg != NO_REGISTER || lifetime->is_spilled);
    return lifetime->reg != NO_REGISTER ? in_register(lifetime->reg) : at(RSP, 8L * lifetime->word);
}

Move move_of(const Generator *gen, AsmOperand to, const Node *value)
{
    return value->id ? (Move){to, regalloc_home(gen, value), NULL}
                     : (Move){to, in_register(NO_REGISTER), value};
}

static bool is_same(AsmOperand a, AsmOperand b)
{
    return a.is_memory == b.is_memory && a.base == b.base && a.displacement == b.displacement;
}

static bool is_read(Moves moves, AsmOperand operand)
{
    for (uint32_t i = 0; i < moves.count; i++)
        if (is_same(moves.items[i].from, operand))
            return true;
    return false;
}

static void move_one(Assembler *as, Move move)
{
    if (!move.constant) {
        asm_move(as, move.to, move.from);
        return;
    }
    Register reg = move.to.is_memory ? RAX : move.to.base;
    asm_load_constant(as, reg, constant_bits(move.constant));
    asm_move(as, move.to, in_register(reg));
}

void moves_emit(Generator *gen, Moves moves)
{
    while (moves.count) {
        uint32_t before = moves.count;
        for (uint32_t i = moves.count; i--;) {
            Move move = moves.items[i];
            if (!is_same(move.to, move.from)) {
                if (is_read(moves, move.to))
                    continue;
                move_one(&gen->as, move);
            }
            moves.items[i] = moves.items[--moves.count];
        }
        if (moves.count < before)
            continue;
        AsmOperand in_cycle = moves.items[0].to;
        asm_move(&gen->as, in_register(R11), in_cycle);
        for (uint32_t i = 0; i < moves.count; i++)
            if (is_same(moves.items[i].from, in_cycle))
                moves.items[i].from = in_register(R11);
    }
}
