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

static Node *binary(Builder *b, const Instruction *at, IrType type, IrOperation operation)
{
    bool has_constant = instruction_info(at)->traits & OT_IMMEDIATE;
    IrType right_type = ir_traits[operation] & IR_SHIFTS ? TYPE_INT : type;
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

static Node *compute(Builder *b, const Instruction *at)
{
    const OperationInfo *info = instruction_info(at);
    IrType from = type_of_kind(info->from);
    IrType to = type_of_kind(info->to);
    /* clang-format off */
    switch (info->computes) {
    case OPERATOR_ADD: return binary(b, at, from, IR_ADD);
    case OPERATOR_SUB: return binary(b, at, from, IR_SUB);
    case OPERATOR_MUL: return binary(b, at, from, IR_MUL);
    case OPERATOR_DIV: return binary(b, at, from, IR_DIV);
    case OPERATOR_REM: return binary(b, at, from, IR_REM);
    case OPERATOR_AND: return binary(b, at, from, IR_AND);
    case OPERATOR_OR: return binary(b, at, from, IR_OR);
    case OPERATOR_XOR: return binary(b, at, from, IR_XOR);
    case OPERATOR_SHL: return binary(b, at, from, IR_SHL);
    case OPERATOR_SHR: return binary(b, at, from, IR_SHR);
    case OPERATOR_USHR: return binary(b, at, from, IR_USHR);
    case OPERATOR_CMP: return compare(b, at, from, 0);
    case OPERATOR_CMPL: return compare(b, at, from, -1);
    case OPERATOR_CMPG: return compare(b, at, from, 1);
    case OPERATOR_NEG: return builder_node(b, IR_NEG, to, builder_read(b, at->b, from), NULL);
    case OPERATOR_NARROW: return builder_narrow(b, builder_read(b, at->b, from), info->to);
    default: break;
    }
    /* clang-format on */
    INVARIANT(info->computes == OPERATOR_CONVERT);
    return builder_node(b, IR_CONVERT, to, builder_read(b, at->b, from), NULL);
}

static Node *literal(Builder *b, const Instruction *at)
{
    return at->operation == DO_constant
               ? int_constant(b, at->imm)
               : long_constant(b, (int64_t)((uint64_t)at->k << 32 | (uint32_t)at->imm));
}

static void move(Node **slots, const Instruction *at)
{
    if (at->operation == DO_move_wide) {
        slots[at->a] = slots[at->b];
        slots[at->a + 1] = NULL;
        return;
    }
    uint16_t sources[4];
    unsigned count = shape_move_sources(at, sources);
    for (unsigned i = 0; i < count; i++)
        slots[at->a + i] = slots[sources[i]];
}

bool build_arithmetic(Builder *b)
{
    const Instruction *at = current_instruction(b);
    switch (instruction_info(at)->family) {
    case FAMILY_MOVE:
        move(b->a->slots, at);
        return true;
    case FAMILY_LITERAL:
        builder_write(b, at->a, literal(b, at));
        return true;
    case FAMILY_ARITHMETIC:
        builder_write(b, at->a, compute(b, at));
        return true;
    default:
        return false;
    }
}
