/* Where each block's code goes, and which jumps that makes unnecessary. Within a section, blocks
 * keep the order that pass_block_order gave them. */
#include "jit/backend/generator.h"

/* A block is cold if it runs in less than this share of its loop's trips, or of the calls. */
#define COLD_SHARE 0.02F

void layout_choose_sections(Generator *gen)
{
    EACH_BLOCK (block, gen->g) {
        const IrBlock *loop = block_is_header(block) ? block->outer_loop : block->loop;
        float usual = loop ? loop->frequency : 1;
        bool is_cold = block->last->operation == IR_TRAP || block->frequency < COLD_SHARE * usual ||
                       (loop && plan_of(gen, loop)->section == SECTION_COLD);
        plan_of(gen, block)->section = block->index && is_cold ? SECTION_COLD : SECTION_HOT;
    }
}

static const IrBlock *destination(const Generator *gen, const IrBlock *block)
{
    while (plan_of(gen, block)->is_empty && gen->is_final)
        block = block->successors.items[0];
    return block;
}

/* The block whose code follows the current one's. Only the final run knows. */
static const IrBlock *next_in_section(const Generator *gen)
{
    for (uint32_t i = gen->block->index + 1; gen->is_final && i < gen->g->blocks.count; i++)
        if (gen->plans[i].section == gen->as.section && !gen->plans[i].is_empty)
            return gen->g->blocks.items[i];
    return NULL;
}

Label layout_label(const Generator *gen, const IrBlock *block)
{
    return plan_of(gen, destination(gen, block))->label;
}

/* The trial run emits no such jump, which is how it finds the blocks that hold nothing else. */
void layout_go_to(Generator *gen, const IrBlock *block)
{
    if (gen->is_final && destination(gen, block) != next_in_section(gen))
        target_jump(&gen->as, layout_label(gen, block));
}

/* If control can fall through to one side, the other. Otherwise, the likelier. */
unsigned layout_jumping_side(const Generator *gen)
{
    IrBlock *const *sides = gen->block->successors.items;
    const IrBlock *next = next_in_section(gen);
    return destination(gen, sides[0]) == next ||
           (destination(gen, sides[1]) != next && sides[1]->frequency > sides[0]->frequency);
}
