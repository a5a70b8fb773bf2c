/* The two runs over the blocks; see generator.h. */
#include "jit/backend/generator.h"

/* A SiteMarker has 16 bits for its distance, and a ValueLocation must be able to name any word. */
enum { MAX_CODE_BYTES = CODE_ALIGNMENT << 16, MAX_FRAME_WORDS = MAX_LOCATION_INDEX };

static void emit_block(Generator *gen, const IrBlock *block)
{
    Assembler *as = &gen->as;
    BlockPlan *plan = plan_of(gen, block);
    asm_switch(as, plan->section);
    if (block_is_header(block) && plan->section == SECTION_HOT && plan->first_call == NEVER)
        target_align(as, CODE_ALIGNMENT);
    asm_bind(as, plan->label);
    uint32_t start = asm_here(as).offset;
    regalloc_enter_block(gen, block);
    if (plan->is_empty) {
        gen->node = block->last;
        regalloc_leave_block(gen);
        return;
    }
    EACH_NODE (node, block) {
        gen->node = node;
        target_emit(gen, node);
        regalloc_end_node(gen);
    }
    if (!gen->is_final)
        plan->is_empty =
            block->index && block->first->operation == IR_JUMP && asm_here(as).offset == start;
}

static void run(Generator *gen)
{
    gen->as = (Assembler){.arena = gen->g->arena};
    memset(gen->registers, 0, sizeof gen->registers);
    for (uint32_t id = 0; id < gen->value_count; id++)
        gen->lifetimes[id].reg = NO_REGISTER;
    EACH_BLOCK (block, gen->g) {
        BlockPlan *plan = plan_of(gen, block);
        memset(plan->registers, 0, sizeof plan->registers);
        plan->has_registers = false;
        plan->label = asm_label(&gen->as);
    }
    target_open_frame(&gen->as, gen->frame_words);
    EACH_BLOCK (block, gen->g)
        emit_block(gen, block);
}

bool backend_generate(Graph *g, MachineCode *out)
{
    Generator gen = {.g = g};
    liveness_analyze(&gen);
    layout_choose_sections(&gen);
    for (uint32_t id = 0; id < gen.value_count; id++)
        gen.lifetimes[id].word = gen.outgoing_words + id;
    run(&gen);
    liveness_assign_words(&gen);
    if (gen.frame_words > MAX_FRAME_WORDS)
        return false;
    gen.is_final = true;
    run(&gen);
    *out = (MachineCode){.frame_words = gen.frame_words, .tables = gen.tables};
    out->bytes = asm_finish(&gen.as, &out->size);
    return !gen.tables.overflows && out->size < MAX_CODE_BYTES;
}
