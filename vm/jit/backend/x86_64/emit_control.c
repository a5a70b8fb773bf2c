/* Code for parameters, guards and the ends of blocks, and the choice among the other files. */
#include "jit/backend/x86_64/emit.h"

static void emit_branch(Generator *gen, const Node *node)
{
    IrBlock *const *sides = gen->block->successors.items;
    Flags holds = emit_test(gen, node_test(node));
    regalloc_leave_block(gen);
    unsigned side = layout_jumping_side(gen);
    asm_jump(&gen->as, side ? flags_negate(holds) : holds, layout_label(gen, sides[side]));
    layout_go_to(gen, sides[!side]);
}

static void emit_switch(Generator *gen, const Node *node)
{
    Assembler *as = &gen->as;
    IrBlock *const *cases = node->target;
    Register index = regalloc_use(gen, node_input(node, 0));
    Label table = asm_label(as);
    regalloc_leave_block(gen);
    asm_alu_constant(as, ALU_CMP, 0, in_register(index), (int32_t)node->value);
    asm_jump(as, CC_AE, layout_label(gen, cases[node->value]));
    asm_op(as, X_LEA | X_WIDE, R11, at_label(table));
    asm_op(as, X_MOVSXD, RAX, indexed(R11, index, 2, 0));
    asm_alu(as, ALU_ADD, X_WIDE, RAX, in_register(R11));
    asm_op(as, X_INDIRECT, INDIRECT_JUMP, in_register(RAX));

    Section before = asm_switch(as, SECTION_DATA);
    asm_bind(as, table);
    for (int64_t i = 0; i < node->value; i++)
        asm_table_entry(as, layout_label(gen, cases[i]), table);
    asm_switch(as, before);
}

static void emit_parameter(Generator *gen, const Node *node)
{
    if (node->value < REGISTER_ARGUMENTS)
        regalloc_define(gen, argument_register((unsigned)node->value));
    else
        asm_move(&gen->as, in_register(regalloc_define(gen, NO_REGISTER)),
                 at_frame_word(gen->frame_words + 1 + node->value - REGISTER_ARGUMENTS));
}

static void emit_control(Generator *gen, Node *node)
{
    Assembler *as = &gen->as;
    switch (node->operation) {
    case IR_PARAMETER:
        emit_parameter(gen, node);
        break;
    case IR_GUARD: {
        Flags holds = emit_test(gen, node_test(node));
        Label resume = asm_label(as);
        asm_jump(as, flags_negate(holds), site_trap(gen, resume));
        asm_bind(as, resume);
        break;
    }
    case IR_TRAP:
        site_call_helper(gen, HELPER_trap);
        break;
    case IR_JUMP:
        regalloc_leave_block(gen);
        layout_go_to(gen, gen->block->successors.items[0]);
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
        asm_bytes(as, RETURN_OPCODE, 1);
        break;
    default:
        INVARIANT(node->operation == IR_PHI);
    }
}

void target_emit(Generator *gen, Node *node)
{
    if (!emit_arithmetic(gen, node) && !emit_memory(gen, node) && !emit_runtime(gen, node))
        emit_control(gen, node);
}
