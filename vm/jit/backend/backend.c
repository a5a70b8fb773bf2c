/* The walk over the blocks: their layout, the frame, and control flow. */
#include "jit/backend/generator.h"

/* A block that runs in less than this share of its loop's trips, or of the calls, goes last. */
#define COLD_SHARE 0.02F
enum { MAX_CODE_BYTES = CODE_ALIGNMENT << 16, MAX_FRAME_WORDS = MAX_LOCATION_INDEX };

static const IrBlock *destination(const Generator *gen, const IrBlock *block)
{
    while (plan_of(gen, block)->is_empty && gen->is_final)
        block = block->successors.items[0];
    return block;
}

static const IrBlock *next_in_section(const Generator *gen)
{
    for (uint32_t i = gen->block->index + 1; i < gen->g->blocks.count; i++)
        if (gen->plans[i].section == gen->as.section && !gen->plans[i].is_empty)
            return gen->g->blocks.items[i];
    return NULL;
}

static void jump_to(Generator *gen, Flags flags, const IrBlock *block)
{
    block = destination(gen, block);
    if (flags != CC_ALWAYS || (gen->is_final && block != next_in_section(gen)))
        asm_jump(&gen->as, flags, plan_of(gen, block)->label);
}

static void emit_branch(Generator *gen, const Node *node)
{
    IrBlock *const *sides = gen->block->successors.items;
    Flags holds = emit_test(gen, node_test(node));
    regalloc_leave_block(gen);
    const IrBlock *next = gen->is_final ? next_in_section(gen) : NULL;
    bool first = destination(gen, sides[0]) == next ||
                 (destination(gen, sides[1]) != next && sides[1]->frequency > sides[0]->frequency);
    jump_to(gen, holds ^ first, sides[first]);
    jump_to(gen, CC_ALWAYS, sides[!first]);
}

static void emit_switch(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    IrBlock *const *cases = node->target;
    Register index = regalloc_use(gen, node_input(node, 0));
    Label table = asm_label(as);
    regalloc_leave_block(gen);
    asm_alu_constant(as, ALU_CMP, 0, in_register(index), (int32_t)node->value);
    jump_to(gen, CC_AE, cases[node->value]);
    asm_op(as, X_LEA | X_WIDE, R11, at_label(table));
    asm_op(as, X_MOVSXD, RAX, indexed(R11, index, 2, 0));
    asm_alu(as, ALU_ADD, X_WIDE, RAX, in_register(R11));
    asm_op(as, X_INDIRECT, INDIRECT_JUMP, in_register(RAX));

    Section before = asm_switch(as, SECTION_DATA);
    asm_bind(as, table);
    for (int64_t i = 0; i < node->value; i++)
        asm_distance(as, plan_of(gen, destination(gen, cases[i]))->label, table);
    asm_switch(as, before);
}

static void emit_parameter(Generator *gen, const Node *node)
{
    if (node->value < REGISTER_ARGUMENTS)
        regalloc_define(gen, argument_register((unsigned)node->value));
    else
        asm_move(&gen->as, in_register(regalloc_define(gen, NO_REGISTER)),
                 at(RSP, 8 * (gen->frame_words + 1 + node->value - REGISTER_ARGUMENTS)));
}

static void emit_control(Generator *gen, Node *node)
{
    enum { RET = 0xc3 };
    Assembler *as = &gen->as;
    switch (node->operation) {
    case IR_PARAMETER:
        emit_parameter(gen, node);
        break;
    case IR_GUARD: {
        Flags holds = emit_test(gen, node_test(node));
        Label resume = asm_label(as);
        asm_jump(as, holds ^ 1, site_trap(gen, resume));
        asm_bind(as, resume);
        break;
    }
    case IR_TRAP:
        site_call_helper(gen, HELPER_trap);
        break;
    case IR_JUMP:
        regalloc_leave_block(gen);
        jump_to(gen, CC_ALWAYS, gen->block->successors.items[0]);
        break;
    case IR_BRANCH:
        emit_branch(gen, node);
        break;
    case IR_SWITCH:
        emit_switch(gen, node);
        break;
    case IR_RETURN:
        if (node->inputs.count)
            regalloc_fetch(gen, RAX, node_input(node, 0));
        asm_alu_constant(as, ALU_ADD, X_WIDE, in_register(RSP), 8 * (int32_t)gen->frame_words);
        asm_bytes(as, RET, 1);
        break;
    default:
        INVARIANT(node->operation == IR_PHI);
    }
}

static void emit_block(Generator *gen, const IrBlock *block)
{
    Assembler *as = &gen->as;
    BlockPlan *plan = plan_of(gen, block);
    asm_switch(as, plan->section);
    if (block_is_header(block) && plan->section == SECTION_HOT && plan->first_call == NEVER)
        asm_align(as, CODE_ALIGNMENT);
    asm_bind(as, plan->label);
    uint32_t start = as->bytes[as->section].count;
    regalloc_enter_block(gen, block);
    if (plan->is_empty) {
        gen->node = block->last;
        regalloc_leave_block(gen);
        return;
    }
    EACH_NODE (node, block) {
        gen->node = node;
        if (!emit_arithmetic(gen, node) && !emit_memory(gen, node) && !emit_runtime(gen, node))
            emit_control(gen, node);
        regalloc_end_node(gen);
    }
    if (!gen->is_final)
        plan->is_empty = block->index && block->first->operation == IR_JUMP &&
                         as->bytes[as->section].count == start;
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
    asm_alu_constant(&gen->as, ALU_SUB, X_WIDE, in_register(RSP), 8 * (int32_t)gen->frame_words);
    EACH_BLOCK (block, gen->g)
        emit_block(gen, block);
}

static void lay_out(Generator *gen)
{
    EACH_BLOCK (block, gen->g) {
        const IrBlock *loop = block_is_header(block) ? block->outer_loop : block->loop;
        float usual = loop ? loop->frequency : 1;
        bool is_cold = block->last->operation == IR_TRAP || block->frequency < COLD_SHARE * usual ||
                       (loop && plan_of(gen, loop)->section == SECTION_COLD);
        plan_of(gen, block)->section = block->index && is_cold ? SECTION_COLD : SECTION_HOT;
    }
}

bool backend_generate(Graph *g, MachineCode *out)
{
    Generator gen = {.g = g};
    liveness_analyze(&gen);
    lay_out(&gen);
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
