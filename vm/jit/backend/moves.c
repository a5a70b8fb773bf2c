/* Parallel moves, for edges and calls. */
#include "jit/backend/generator.h"

Move move_of(const Generator *gen, Home to, const Node *value)
{
    return value->id ? (Move){to, home_of(gen, value), NULL}
                     : (Move){to, home_register(NO_REGISTER), value};
}

void move_emit(Generator *gen, Move move)
{
    if (move.constant)
        target_load_constant(&gen->as, move.to, constant_bits(move.constant));
    else
        target_move(&gen->as, move.to, move.from);
}

static bool is_same(Home a, Home b)
{
    return a.is_in_frame == b.is_in_frame && a.index == b.index;
}

static bool is_read(Moves moves, Home home)
{
    for (uint32_t i = 0; i < moves.count; i++)
        if (is_same(moves.items[i].from, home))
            return true;
    return false;
}

/* Emits each move whose destination no other still reads. If only cycles are left, one value steps
 * aside into a scratch register. */
void moves_emit(Generator *gen, Moves moves)
{
    while (moves.count) {
        uint32_t before = moves.count;
        for (uint32_t i = moves.count; i--;) {
            Move move = moves.items[i];
            if (!is_same(move.to, move.from)) {
                if (is_read(moves, move.to))
                    continue;
                move_emit(gen, move);
            }
            moves.items[i] = moves.items[--moves.count];
        }
        if (moves.count < before)
            continue;
        Home in_cycle = moves.items[0].to;
        target_move(&gen->as, home_register((Register)CYCLE_REGISTER), in_cycle);
        for (uint32_t i = 0; i < moves.count; i++)
            if (is_same(moves.items[i].from, in_cycle))
                moves.items[i].from = home_register((Register)CYCLE_REGISTER);
    }
}
