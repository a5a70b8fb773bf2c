/* The walk over the blocks: their layout, the frame, and control flow. */
#include "jit/x86_64/emitter.h"

/* A block that runs in less than this share of its loop's trips, or of the calls, goes last. */
#define COLD_SHARE 0.02F
enum { MAX_CODE_BYTES = CODE_ALIGNMENT << 16, MAX_FRAME_WORDS = MAX_LOCATION_INDEX };

static const Block *destination(const Emitter *e, const Block *block)
{
    while (plan_of(e, block)->is_empty && e->is_final)
        block = block->successors.items[0];
    return block;
}

static const Block *next_in_section(const Emitter *e)
{
    for (uint32_t i = e->block->index + 1; i < e->g->blocks.count; i++)
        if (e->plans[i].section == e->as.section && !e->plans[i].is_empty)
            return e->g->blocks.items[i];
    return NULL;
}

static void jump_to(Emitter *e, Flags flags, const Block *block)
{
    block = destination(e, block);
    if (flags != CC_ALWAYS || (e->is_final && block != next_in_section(e)))
        asm_jump(&e->as, flags, plan_of(e, block)->label);
}

static void emit_branch(Emitter *e, const Node *node)
{
    Block *const *sides = e->block->successors.items;
    Flags holds = emit_test(e, node_test(node));
    emitter_leave_block(e);
    const Block *next = e->is_final ? next_in_section(e) : NULL;
    bool first = destination(e, sides[0]) == next ||
                 (destination(e, sides[1]) != next && sides[1]->frequency > sides[0]->frequency);
    jump_to(e, holds ^ first, sides[first]);
    jump_to(e, CC_ALWAYS, sides[!first]);
}

static void emit_switch(Emitter *e, const Node *node)
{
    Assembler *as = &e->as;
    Block *const *cases = node->target;
    Register index = emitter_use(e, node_input(node, 0));
    Label table = asm_label(as);
    emitter_leave_block(e);
    asm_alu_constant(as, ALU_CMP, 0, in_register(index), (int32_t)node->value);
    jump_to(e, CC_AE, cases[node->value]);
    asm_op(as, X_LEA | X_WIDE, R11, at_label(table));
    asm_op(as, X_MOVSXD, RAX, indexed(R11, index, 2, 0));
    asm_alu(as, ALU_ADD, X_WIDE, RAX, in_register(R11));
    asm_op(as, X_INDIRECT, INDIRECT_JUMP, in_register(RAX));

    Section before = asm_switch(as, SECTION_DATA);
    asm_bind(as, table);
    for (int64_t i = 0; i < node->value; i++)
        asm_distance(as, plan_of(e, destination(e, cases[i]))->label, table);
    asm_switch(as, before);
}

static void emit_parameter(Emitter *e, const Node *node)
{
    if (node->value < REGISTER_ARGUMENTS)
        emitter_define(e, argument_register((unsigned)node->value));
    else
        asm_move(&e->as, in_register(emitter_define(e, NO_REGISTER)),
                 at(RSP, 8 * (e->frame_words + 1 + node->value - REGISTER_ARGUMENTS)));
}

static void emit_control(Emitter *e, Node *node)
{
    enum { RET = 0xc3 };
    Assembler *as = &e->as;
    switch (node->operation) {
    case IR_PARAMETER:
        emit_parameter(e, node);
        break;
    case IR_GUARD: {
        Flags holds = emit_test(e, node_test(node));
        Label resume = asm_label(as);
        asm_jump(as, holds ^ 1, emitter_trap(e, resume));
        asm_bind(as, resume);
        break;
    }
    case IR_TRAP:
        emitter_call_helper(e, HELPER_trap);
        break;
    case IR_JUMP:
        emitter_leave_block(e);
        jump_to(e, CC_ALWAYS, e->block->successors.items[0]);
        break;
    case IR_BRANCH:
        emit_branch(e, node);
        break;
    case IR_SWITCH:
        emit_switch(e, node);
        break;
    case IR_RETURN:
        if (node->inputs.count)
            emitter_fetch(e, RAX, node_input(node, 0));
        asm_alu_constant(as, ALU_ADD, X_WIDE, in_register(RSP), 8 * (int32_t)e->frame_words);
        asm_bytes(as, RET, 1);
        break;
    default:
        INVARIANT(node->operation == IR_PHI);
    }
}

static void emit_block(Emitter *e, const Block *block)
{
    Assembler *as = &e->as;
    BlockPlan *plan = plan_of(e, block);
    asm_switch(as, plan->section);
    if (block_is_header(block) && plan->section == SECTION_HOT && plan->first_call == NEVER)
        asm_align(as, CODE_ALIGNMENT);
    asm_bind(as, plan->label);
    uint32_t start = as->bytes[as->section].count;
    emitter_enter_block(e, block);
    if (plan->is_empty) {
        e->node = block->last;
        emitter_leave_block(e);
        return;
    }
    EACH_NODE (node, block) {
        e->node = node;
        if (!emit_arithmetic(e, node) && !emit_memory(e, node) && !emit_runtime(e, node))
            emit_control(e, node);
        emitter_end_node(e);
    }
    if (!e->is_final)
        plan->is_empty = block->index && block->first->operation == IR_JUMP &&
                         as->bytes[as->section].count == start;
}

static void run(Emitter *e)
{
    e->as = (Assembler){.arena = e->g->arena};
    memset(e->registers, 0, sizeof e->registers);
    for (uint32_t id = 0; id < e->value_count; id++)
        e->lifetimes[id].reg = NO_REGISTER;
    EACH_BLOCK (block, e->g) {
        BlockPlan *plan = plan_of(e, block);
        memset(plan->registers, 0, sizeof plan->registers);
        plan->has_registers = false;
        plan->label = asm_label(&e->as);
    }
    asm_alu_constant(&e->as, ALU_SUB, X_WIDE, in_register(RSP), 8 * (int32_t)e->frame_words);
    EACH_BLOCK (block, e->g)
        emit_block(e, block);
}

static void lay_out(Emitter *e)
{
    EACH_BLOCK (block, e->g) {
        const Block *loop = block_is_header(block) ? block->outer_loop : block->loop;
        float usual = loop ? loop->frequency : 1;
        bool is_cold = block->last->operation == IR_TRAP || block->frequency < COLD_SHARE * usual ||
                       (loop && plan_of(e, loop)->section == SECTION_COLD);
        plan_of(e, block)->section = block->index && is_cold ? SECTION_COLD : SECTION_HOT;
    }
}

bool backend_generate(Graph *g, MachineCode *out)
{
    Emitter e = {.g = g};
    liveness_analyze(&e);
    lay_out(&e);
    for (uint32_t id = 0; id < e.value_count; id++)
        e.lifetimes[id].word = e.outgoing_words + id;
    run(&e);
    liveness_assign_words(&e);
    if (e.frame_words > MAX_FRAME_WORDS)
        return false;
    e.is_final = true;
    run(&e);
    *out = (MachineCode){.frame_words = e.frame_words, .tables = e.tables};
    out->bytes = asm_finish(&e.as, &out->size);
    return !e.tables.overflows && out->size < MAX_CODE_BYTES;
}
