/* Moves, literals and arithmetic. */
#include <math.h>

#include "jit/frontend/builder.h"

static int64_t float_remainder(__attribute__((unused)) Thread *t, int64_t a, int64_t b)
{
    Value result = {0};
    result.f = fmodf((Value){.j = a}.f, (Value){.j = b}.f);
    return result.j;
}

static int64_t double_remainder(__attribute__((unused)) Thread *t, int64_t a, int64_t b)
{
    return (Value){.d = fmod((Value){.j = a}.d, (Value){.j = b}.d)}.j;
}

static Node *floating_remainder(Builder *b, IrType type, Node *left, Node *right)
{
    IrType bits = builder_passed_type(type);
    Node *call = graph_node(b->g, IR_CALL_LEAF, bits, builder_coerce(b, left, bits),
                            builder_coerce(b, right, bits));
    call->target = type == TYPE_FLOAT ? float_remainder : double_remainder;
    return builder_coerce(b, builder_add(b, call), type);
}

static Node *shift(Builder *b, IrOperation operation, Node *value, unsigned count)
{
    return builder_node(b, operation, value->type, value, int_constant(b, count));
}

/* Division by a constant above 1, as a multiplication (Granlund and Montgomery, 1994). */
static Node *divide_by(Builder *b, Node *value, int64_t divisor)
{
    IrType type = value->type;
    unsigned width = type == TYPE_LONG ? 64 : 32;
    unsigned log = 64 - (unsigned)__builtin_clzll((uint64_t)divisor - 1);
    Node *sign = fold_is_non_negative(value) ? graph_constant(b->g, type, 0)
                                             : shift(b, IR_SHR, value, width - 1);
    if (!(divisor & (divisor - 1))) {
        Node *bias = shift(b, IR_USHR, sign, width - log);
        return shift(b, IR_SHR, builder_node(b, IR_ADD, type, value, bias), log);
    }
    Node *magic = long_constant(
        b, (int64_t)(((unsigned __int128)1 << (width + log - 1)) / (uint64_t)divisor + 1));
    Node *quotient = NULL;
    if (type == TYPE_INT) {
        Node *wide = builder_node(b, IR_CONVERT, TYPE_LONG, value, NULL);
        Node *product = builder_node(b, IR_MUL, TYPE_LONG, wide, magic);
        quotient = builder_node(b, IR_CONVERT, TYPE_INT, shift(b, IR_SHR, product, 31 + log), NULL);
    } else {
        Node *high = builder_node(b, IR_MUL_HIGH, type, value, magic);
        quotient = shift(b, IR_SHR, builder_node(b, IR_ADD, type, high, value), log - 1);
    }
    return builder_node(b, IR_SUB, type, quotient, sign);
}

static Node *divide(Builder *b, IrOperation operation, IrType type, Node *left, Node *right)
{
    if (!node_is_constant(right) || right->value <= 1) {
        builder_guard(b, (Test){IF_NE, right, graph_constant(b->g, type, 0), false}, TRAP_EXPECTED);
        return builder_node(b, operation, type, left, right);
    }
    Node *quotient = divide_by(b, left, right->value);
    if (operation == IR_DIV)
        return quotient;
    return builder_node(b, IR_SUB, type, left, builder_node(b, IR_MUL, type, quotient, right));
}

/* (x << n) | (x >>> -n) */
static Node *as_rotation(Builder *b, const Node *left, const Node *right)
{
    if (left->operation != IR_SHL || right->operation != IR_USHR ||
        node_input(left, 0) != node_input(right, 0))
        return NULL;
    Node *count = node_input(left, 1);
    const Node *other = node_input(right, 1);
    return node_is_constant(count) && node_is_constant(other) &&
                   count->value + other->value == (left->type == TYPE_LONG ? 64 : 32)
               ? builder_node(b, IR_ROTATE, left->type, node_input(left, 0), count)
               : NULL;
}

static Node *binary(Builder *b, const Instruction *at, IrType type, IrOperation operation,
                    bool has_constant)
{
    IrType right_type = operation >= IR_SHL && operation <= IR_USHR ? TYPE_INT : type;
    Node *left = builder_read(b, at->b, type);
    Node *right =
        has_constant ? graph_constant(b->g, right_type, at->k) : builder_read(b, at->c, right_type);
    if (operation == IR_REM && type_is_floating(type))
        return floating_remainder(b, type, left, right);
    if (!type_is_floating(type) && (operation == IR_DIV || operation == IR_REM))
        return divide(b, operation, type, left, right);
    Node *rotation = operation == IR_OR ? as_rotation(b, left, right) : NULL;
    if (operation == IR_OR && !rotation)
        rotation = as_rotation(b, right, left);
    return rotation ? rotation : builder_node(b, operation, type, left, right);
}

static Node *compare(Builder *b, const Instruction *at, IrType type, int if_unordered)
{
    Node *node = graph_node(b->g, IR_COMPARE, TYPE_INT, builder_read(b, at->b, type),
                            builder_read(b, at->c, type));
    node->value = if_unordered;
    return builder_add(b, node);
}

/* The interpreter's operations are in the order of the IR's from ADD to USHR, or of these lists. */
static Node *compute(Builder *b, const Instruction *at)
{
    static const uint8_t int_forms[] = {IR_ADD, IR_MUL, IR_AND, IR_OR,
                                        IR_XOR, IR_SHL, IR_SHR, IR_USHR};
    static const uint8_t long_forms[] = {IR_ADD, IR_AND, IR_SHL, IR_SHR, IR_USHR};
    Operation is = at->operation;
    IrType result = b->a->shape->instructions[b->a->position].result;
    /* clang-format off */
    switch (is) {
    case DO_constant: return int_constant(b, at->imm);
    case DO_constant_wide: return long_constant(b, (int64_t)((uint64_t)at->k << 32 | (uint32_t)at->imm));
    case DO_iadd ... DO_iushr: return binary(b, at, result, IR_ADD + is - DO_iadd, false);
    case DO_iadd_k ... DO_iushr_k: return binary(b, at, result, int_forms[is - DO_iadd_k], true);
    case DO_ladd ... DO_lushr: return binary(b, at, result, IR_ADD + is - DO_ladd, false);
    case DO_ladd_k ... DO_lushr_k: return binary(b, at, result, long_forms[is - DO_ladd_k], true);
    case DO_fadd ... DO_frem: return binary(b, at, result, IR_ADD + is - DO_fadd, false);
    case DO_dadd ... DO_drem: return binary(b, at, result, IR_ADD + is - DO_dadd, false);
    case DO_ineg ... DO_dneg: return builder_node(b, IR_NEG, result, builder_read(b, at->b, result), NULL);
    case DO_i2l ... DO_d2f:
        return builder_node(b, IR_CONVERT, result, builder_read(b, at->b, TYPE_INT + (is - DO_i2l) / 3), NULL);
    case DO_i2b ... DO_i2s: return builder_narrow(b, builder_read(b, at->b, TYPE_INT), "BCS"[is - DO_i2b]);
    case DO_lcmp: return compare(b, at, TYPE_LONG, 0);
    case DO_fcmpl ... DO_fcmpg: return compare(b, at, TYPE_FLOAT, is == DO_fcmpl ? -1 : 1);
    case DO_dcmpl ... DO_dcmpg: return compare(b, at, TYPE_DOUBLE, is == DO_dcmpl ? -1 : 1);
    default: return NULL;
    }
    /* clang-format on */
}

bool build_arithmetic(Builder *b)
{
    const Instruction *at = current_instruction(b);
    Node **slots = b->a->slots;
    uint16_t sources[4];
    unsigned moved = shape_move_sources(at, sources);
    if (at->operation == DO_move_wide) {
        slots[at->a] = slots[at->b];
        slots[at->a + 1] = NULL;
        return true;
    }
    for (unsigned i = 0; i < moved; i++)
        slots[at->a + i] = slots[sources[i]];
    Node *value = compute(b, at);
    if (value)
        builder_write(b, at->a, value);
    return moved || value;
}
