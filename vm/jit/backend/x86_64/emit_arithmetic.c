/* Code for the operations that only compute. */
#include "jit/backend/x86_64/emit.h"

bool backend_supports(IrOperation operation)
{
    switch (operation) {
    case IR_ROUND:
        return __builtin_cpu_supports("sse4.1");
    case IR_COUNT_ONES:
        return __builtin_cpu_supports("popcnt");
    case IR_LEADING_ZEROS: /* lzcnt came no later than these. */
    case IR_TRAILING_ZEROS:
        return __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    default:
        return true;
    }
}

/* Defines the result as a copy of a value, to compute on in place. */
static Register define_as(Generator *gen, Node *value)
{
    AsmOperand from = operand_of(gen, value);
    Register to = regalloc_define(gen, from.is_memory ? NO_REGISTER : from.base);
    asm_move(&gen->as, in_register(to), from);
    return to;
}

static bool dies_here(const Generator *gen, const Node *value)
{
    const Lifetime *own = lifetime_of(gen, gen->node);
    for (uint32_t i = 0; i < own->deaths.count; i++)
        if (own->deaths.items[i] == value)
            return lifetime_of(gen, value)->reg != NO_REGISTER;
    return false;
}

/* An instruction that combines a register with an operand. */
static void two_address(Generator *gen, Node *node, uint32_t opcode)
{
    bool is_floating = type_is_floating(node->type);
    bool swaps = node_is(node, IR_COMMUTES) && !is_floating &&
                 !dies_here(gen, node_input(node, 0)) && dies_here(gen, node_input(node, 1));
    AsmOperand left = operand_of(gen, node_input(node, swaps));
    AsmOperand right = operand_of(gen, node_input(node, !swaps));
    Register to = regalloc_define(gen, left.is_memory ? NO_REGISTER : left.base);
    if (node->operation == IR_ADD && !is_floating && !left.is_memory && !right.is_memory &&
        to != left.base) {
        asm_op(&gen->as, X_LEA | width_of(node), to, indexed(left.base, right.base, 0, 0));
        return;
    }
    Register work = !operand_is(right, to) || operand_is(left, to) ? to : is_floating ? XMM15 : RAX;
    asm_move(&gen->as, in_register(work), left);
    asm_op(&gen->as, opcode, work, right);
    asm_move(&gen->as, in_register(to), in_register(work));
}

static void emit_alu(Generator *gen, Node *node, Alu alu)
{
    const Node *right = node_input(node, 1);
    if (!is_immediate(right)) {
        two_address(gen, node, (alu << 3 | 3) | width_of(node));
    } else if (alu == ALU_ADD) {
        Register from = regalloc_use(gen, node_input(node, 0));
        asm_op(&gen->as, X_LEA | width_of(node), regalloc_define(gen, from),
               at(from, right->value));
    } else {
        asm_alu_constant(&gen->as, alu, width_of(node),
                         in_register(define_as(gen, node_input(node, 0))), (int32_t)right->value);
    }
}

static void unary(Generator *gen, const Node *node, uint32_t opcode)
{
    AsmOperand from = operand_of(gen, node_input(node, 0));
    asm_op(&gen->as, opcode, regalloc_define(gen, from.is_memory ? NO_REGISTER : from.base), from);
}

static void emit_multiply(Generator *gen, Node *node)
{
    if (!is_immediate(node_input(node, 1))) {
        two_address(gen, node, X_IMUL | width_of(node));
        return;
    }
    Register from = regalloc_use(gen, node_input(node, 0));
    asm_op(&gen->as, X_IMUL_CONSTANT | width_of(node), regalloc_define(gen, from),
           in_register(from));
    asm_bytes(&gen->as, (uint64_t)node_input(node, 1)->value, 4);
}

/* These instructions overwrite rdx, so r11 saves it. Division by -1 is done as a negation, since
 * idiv would fault on the smallest value. */
static void emit_divide(Generator *gen, Node *node)
{
    Assembler *as = &gen->as;
    uint32_t wide = width_of(node);
    AsmOperand right = in_register(regalloc_use(gen, node_input(node, 1)));
    regalloc_fetch(gen, RAX, node_input(node, 0));
    asm_move(as, in_register(R11), in_register(RDX));
    right = operand_is(right, RDX) ? in_register(R11) : right;
    if (node->operation == IR_MUL_HIGH) {
        asm_op(as, X_UNARY | wide, UNARY_IMUL, right);
    } else {
        Label negate = asm_label(as);
        Label done = asm_label(as);
        asm_alu_constant(as, ALU_CMP, wide, right, -1);
        asm_jump(as, CC_E, negate);
        asm_bytes(as, wide ? 0x9948 : 0x99, wide ? 2 : 1); /* cqo or cdq */
        asm_op(as, X_UNARY | wide, UNARY_IDIV, right);
        asm_bind(as, done);
        Section before = asm_switch(as, SECTION_SLOW);
        asm_bind(as, negate);
        asm_op(as, X_UNARY | wide, UNARY_NEG, in_register(RAX));
        asm_load_constant(as, RDX, 0);
        asm_jump(as, CC_ALWAYS, done);
        asm_switch(as, before);
    }
    if (node->operation != IR_DIV)
        asm_move(as, in_register(RAX), in_register(RDX));
    asm_move(as, in_register(RDX), in_register(R11));
    asm_move(as, in_register(regalloc_define(gen, NO_REGISTER)), in_register(RAX));
}

static void emit_shift(Generator *gen, Node *node, unsigned shift)
{
    Assembler *as = &gen->as;
    uint32_t wide = width_of(node);
    Node *count = node_input(node, 1);
    if (node_is_constant(count)) {
        asm_shift(as, shift, wide, define_as(gen, node_input(node, 0)),
                  count->value & (wide ? 63 : 31));
    } else if (shift != SHIFT_ROL && __builtin_cpu_supports("bmi2")) {
        AsmOperand from = operand_of(gen, node_input(node, 0));
        Register by = regalloc_use(gen, count);
        asm_shift_by(as, shift, wide, regalloc_define(gen, NO_REGISTER), from, by);
    } else {
        regalloc_fetch(gen, RAX, node_input(node, 0));
        asm_move(as, in_register(R11), in_register(RCX));
        regalloc_fetch(gen, RCX, count);
        asm_op(as, X_SHIFT_CL | wide, (int)shift, in_register(RAX));
        asm_move(as, in_register(RCX), in_register(R11));
        asm_move(as, in_register(regalloc_define(gen, NO_REGISTER)), in_register(RAX));
    }
}

static void emit_extreme(Generator *gen, Node *node)
{
    AsmOperand right = operand_of(gen, node_input(node, 1));
    regalloc_fetch(gen, RAX, node_input(node, 0));
    asm_alu(&gen->as, ALU_CMP, width_of(node), RAX, right);
    asm_op(&gen->as, X_CMOV | width_of(node) | (node->operation == IR_MIN ? CC_G : CC_L), RAX,
           right);
    asm_move(&gen->as, in_register(regalloc_define(gen, NO_REGISTER)), in_register(RAX));
}

static void emit_negate(Generator *gen, Node *node)
{
    Register to = define_as(gen, node_input(node, 0));
    if (!type_is_floating(node->type)) {
        asm_op(&gen->as, X_UNARY | width_of(node), UNARY_NEG, in_register(to));
        return;
    }
    asm_load_constant(&gen->as, XMM15, UINT64_C(1) << (node->type == TYPE_FLOAT ? 31 : 63));
    asm_op(&gen->as, X_XORPS, to, in_register(XMM15));
}

/* The instruction gives the smallest integer for NaN and for all that is out of range. The slow
 * path corrects that to Java's result. */
static void truncate(Generator *gen, Node *node, Node *input)
{
    Assembler *as = &gen->as;
    uint32_t wide = width_of(node);
    Register from = regalloc_use(gen, input);
    Register to = regalloc_define(gen, NO_REGISTER);
    Label special = asm_label(as);
    Label done = asm_label(as);
    asm_op(as, X_CVT_TO_INTEGER | precision_of(input) | wide, to, in_register(from));
    asm_alu_constant(as, ALU_CMP, wide, in_register(to), 1);
    asm_jump(as, CC_O, special);
    asm_bind(as, done);

    Section before = asm_switch(as, SECTION_SLOW);
    asm_bind(as, special);
    asm_op(as, X_UCOMIS | (input->type == TYPE_DOUBLE ? X_66 : 0), from, at_literal(as, 0));
    asm_op(as, X_CMOV | CC_A | wide, to, at_literal(as, wide ? INT64_MAX : INT32_MAX));
    asm_op(as, X_CMOV | CC_P | wide, to, at_literal(as, 0));
    asm_jump(as, CC_ALWAYS, done);
    asm_switch(as, before);
}

static void emit_convert(Generator *gen, Node *node, Node *input)
{
    if (!type_is_floating(node->type)) {
        if (type_is_floating(input->type))
            truncate(gen, node, input);
        else
            unary(gen, node, node->type == TYPE_LONG ? X_MOVSXD : X_LOAD);
    } else if (type_is_floating(input->type)) {
        Register to = define_as(gen, input);
        asm_op(&gen->as, X_CVT_TO_OTHER | precision_of(input), to, in_register(to));
    } else {
        AsmOperand from = operand_of(gen, input);
        Register to = regalloc_define(gen, NO_REGISTER);
        asm_load_constant(&gen->as, to, 0); /* So that it need not wait for the old value. */
        asm_op(&gen->as, X_CVT_FROM_INTEGER | precision_of(node) | width_of(input), to, from);
    }
}

static void emit_bitcast(Generator *gen, Node *node, Node *input)
{
    if (input->type == TYPE_FLOAT) {
        Register from = regalloc_use(gen, input);
        asm_op(&gen->as, X_MOVD_FROM_XMM, from, in_register(regalloc_define(gen, NO_REGISTER)));
    } else if (type_is_floating(input->type) || type_is_floating(node->type)) {
        AsmOperand from = operand_of(gen, input);
        asm_move(&gen->as, in_register(regalloc_define(gen, NO_REGISTER)), from);
    } else {
        define_as(gen, input);
    }
}

static void set_if(Generator *gen, Register to, Test test)
{
    asm_op(&gen->as, X_SET | emit_test(gen, test), 0, in_register(to));
    asm_op(&gen->as, X_MOVZX_8, to, in_register(to));
}

static void emit_compare(Generator *gen, Node *node)
{
    Node *left = node_input(node, 0);
    set_if(gen, RAX, (Test){IF_GT, left, node_input(node, 1), node->value > 0});
    set_if(gen, R11, (Test){IF_LT, left, node_input(node, 1), node->value < 0});
    asm_alu(&gen->as, ALU_SUB, 0, RAX, in_register(R11));
    asm_move(&gen->as, in_register(regalloc_define(gen, NO_REGISTER)), in_register(RAX));
}

static void emit_condition(Generator *gen, const Node *node)
{
    asm_op(&gen->as, X_SET | emit_test(gen, node_test(node)), 0, in_register(RAX));
    asm_op(&gen->as, X_MOVZX_8, regalloc_define(gen, NO_REGISTER), in_register(RAX));
}

static void in_place(Generator *gen, const Node *node, uint32_t opcode)
{
    Register to = define_as(gen, node_input(node, 0));
    asm_op(&gen->as, opcode, to, in_register(to));
}

static void emit_round(Generator *gen, const Node *node)
{
    enum { QUIETLY = 8 };
    static const uint8_t modes[] = {[ROUND_NEAREST] = 0, [ROUND_DOWN] = 1, [ROUND_UP] = 2};
    in_place(gen, node, X_ROUNDSD);
    asm_bytes(&gen->as, QUIETLY | modes[node->value], 1);
}

static bool emit_floating(Generator *gen, Node *node)
{
    /* clang-format off */
    switch (node->operation) {
    case IR_ADD: two_address(gen, node, X_SSE_ADD | precision_of(node)); break;
    case IR_SUB: two_address(gen, node, X_SSE_SUB | precision_of(node)); break;
    case IR_MUL: two_address(gen, node, X_SSE_MUL | precision_of(node)); break;
    case IR_DIV: two_address(gen, node, X_SSE_DIV | precision_of(node)); break;
    case IR_SQRT: in_place(gen, node, X_SSE_SQRT | precision_of(node)); break;
    case IR_ROUND: emit_round(gen, node); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

bool emit_arithmetic(Generator *gen, Node *node)
{
    if (!node->inputs.count)
        return false;
    if (type_is_floating(node->type) && emit_floating(gen, node))
        return true;
    Node *input = node_input(node, 0);
    /* clang-format off */
    switch (node->operation) {
    case IR_ADD: emit_alu(gen, node, ALU_ADD); break;
    case IR_SUB: emit_alu(gen, node, ALU_SUB); break;
    case IR_AND: emit_alu(gen, node, ALU_AND); break;
    case IR_OR: emit_alu(gen, node, ALU_OR); break;
    case IR_XOR: emit_alu(gen, node, ALU_XOR); break;
    case IR_MUL: emit_multiply(gen, node); break;
    case IR_DIV: case IR_REM: case IR_MUL_HIGH: emit_divide(gen, node); break;
    case IR_SHL: emit_shift(gen, node, SHIFT_SHL); break;
    case IR_SHR: emit_shift(gen, node, SHIFT_SAR); break;
    case IR_USHR: emit_shift(gen, node, SHIFT_SHR); break;
    case IR_ROTATE: emit_shift(gen, node, SHIFT_ROL); break;
    case IR_MIN: case IR_MAX: emit_extreme(gen, node); break;
    case IR_NEG: emit_negate(gen, node); break;
    case IR_COUNT_ONES: unary(gen, node, X_POPCNT | width_of(input)); break;
    case IR_LEADING_ZEROS: unary(gen, node, X_LZCNT | width_of(input)); break;
    case IR_TRAILING_ZEROS: unary(gen, node, X_TZCNT | width_of(input)); break;
    case IR_SWAP_BYTES: asm_swap_bytes(&gen->as, width_of(node), define_as(gen, input)); break;
    case IR_CONVERT: emit_convert(gen, node, input); break;
    case IR_BITCAST: emit_bitcast(gen, node, input); break;
    case IR_NARROW: unary(gen, node, load_opcode(node)); break;
    case IR_COMPARE: emit_compare(gen, node); break;
    case IR_TEST: emit_condition(gen, node); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}
