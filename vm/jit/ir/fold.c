#include "jit/ir/fold.h"

#include "interp/arithmetic.h"
#include "runtime/class.h"

static double floating_value(const Node *constant)
{
    Value value = {.j = constant->value};
    return constant->type == TYPE_FLOAT ? value.f : value.d;
}

static Node *floating_constant(Graph *g, IrType type, double number)
{
    Value value = {0};
    if (type == TYPE_FLOAT)
        value.f = (float)number;
    else
        value.d = number;
    return graph_constant(g, type, value.j);
}

/* NULL if it cannot be computed now. */
static Node *compute(Graph *g, const Node *node, int64_t a, int64_t b)
{
    bool is_wide = node->type == TYPE_LONG;
    unsigned shift = (unsigned)b & (is_wide ? 63 : 31);
    uint64_t bits = is_wide ? (uint64_t)a : (uint32_t)a;
    int64_t result = 0;
    /* clang-format off */
    switch (node->operation) {
    case IR_ADD: result = a + b; break;
    case IR_SUB: result = a - b; break;
    case IR_MUL: result = a * b; break;
    case IR_DIV: if (!b) return NULL; result = b == -1 ? -a : a / b; break;
    case IR_REM: if (!b) return NULL; result = b == -1 ? 0 : a % b; break;
    case IR_AND: result = a & b; break;
    case IR_OR: result = a | b; break;
    case IR_XOR: result = a ^ b; break;
    case IR_SHL: result = (int64_t)(bits << shift); break;
    case IR_SHR: result = a >> shift; break;
    case IR_USHR: result = (int64_t)(bits >> shift); break;
    case IR_MIN: result = a < b ? a : b; break;
    case IR_MAX: result = a > b ? a : b; break;
    case IR_COMPARE: result = (a > b) - (a < b); break;
    default: return NULL;
    }
    /* clang-format on */
    return graph_constant(g, node->type, result);
}

static Node *fold_integers(Graph *g, Node *node)
{
    Node *left = node_input(node, 0);
    Node *right = node_input(node, 1);
    IrOperation operation = node->operation;
    if (!node_is_constant(right)) {
        if (left == right && (operation == IR_SUB || operation == IR_XOR))
            return graph_constant(g, node->type, 0);
        return left == right && (operation == IR_AND || operation == IR_OR) ? left : node;
    }
    Node *computed = node_is_constant(left) ? compute(g, node, left->value, right->value) : NULL;
    if (computed)
        return computed;

    int64_t value = right->value;
    if (operation == IR_SUB) {
        operation = IR_ADD;
        value = -value;
    } else if (operation == IR_MUL && value > 1 && !(value & (value - 1))) {
        operation = IR_SHL;
        value = __builtin_ctzll((uint64_t)value);
    }
    if (operation == IR_ADD && left->operation == IR_ADD && node_is_constant(node_input(left, 1))) {
        value += node_input(left, 1)->value;
        left = node_actual(node_input(left, 0));
    }
    bool shifts = ir_traits[operation] & IR_SHIFTS;
    if (shifts)
        value &= node->type == TYPE_LONG ? 63 : 31;
    right = graph_constant(g, shifts ? TYPE_INT : right->type, value);
    node->operation = operation;
    node->inputs.items[0] = left;
    node->inputs.items[1] = right;

    value = right->value;
    if (operation == IR_AND || operation == IR_MUL)
        return !value ? right : value == (operation == IR_AND ? -1 : 1) ? left : node;
    bool zero_is_neutral =
        shifts || operation == IR_ADD || operation == IR_OR || operation == IR_XOR;
    return zero_is_neutral && !value ? left : node;
}

static Node *fold_conversion(Graph *g, Node *node, Node *input)
{
    IrType type = node->type;
    if (type == TYPE_INT && input->operation == IR_CONVERT && input->type == TYPE_LONG &&
        node_input(input, 0)->type == TYPE_INT)
        return node_actual(node_input(input, 0));
    if (!node_is_constant(input))
        return node;
    if (!type_is_floating(input->type)) {
        double number = type == TYPE_FLOAT ? (float)input->value : (double)input->value;
        return type_is_floating(type) ? floating_constant(g, type, number)
                                      : graph_constant(g, type, input->value);
    }
    double number = floating_value(input);
    if (type_is_floating(type))
        return floating_constant(g, type, number);
    return graph_constant(g, type,
                          type == TYPE_INT ? saturate_to_int(number) : saturate_to_long(number));
}

static Node *fold_narrowing(Graph *g, Node *node, Node *input)
{
    if ((input->operation == IR_NARROW || input->operation == IR_LOAD) &&
        input->storage == node->storage)
        return input;
    if (!node_is_constant(input))
        return node;
    const int64_t narrowed[] = {[STORAGE_S8] = (int8_t)input->value,
                                [STORAGE_U8] = (uint8_t)input->value,
                                [STORAGE_S16] = (int16_t)input->value,
                                [STORAGE_U16] = (uint16_t)input->value};
    return graph_constant(g, TYPE_INT, narrowed[node->storage]);
}

static Node *fold_unary(Graph *g, Node *node, Node *input)
{
    bool is_new = input->operation == IR_NEW || input->operation == IR_NEW_ARRAY;
    switch (node->operation) {
    case IR_NEG:
        return node_is_constant(input) && !type_is_floating(node->type)
                   ? graph_constant(g, node->type, -input->value)
                   : node;
    case IR_CONVERT:
        return fold_conversion(g, node, input);
    case IR_NARROW:
        return fold_narrowing(g, node, input);
    case IR_BITCAST:
        if (input->operation == IR_BITCAST && node_input(input, 0)->type == node->type)
            return node_actual(node_input(input, 0));
        return node_is_constant(input) ? graph_constant(g, node->type, input->value) : node;
    case IR_CLASS_ID:
    case IR_CLASS_ID_OR:
        return is_new ? graph_constant(g, TYPE_INT, ((const Class *)input->target)->id) : node;
    case IR_LENGTH:
        return input->operation == IR_NEW_ARRAY ? node_actual(node_input(input, 0)) : node;
    case IR_VTABLE_ENTRY: {
        const Class *cls = node_is_constant(input) ? class_table[input->value] : NULL;
        return cls && cls->vtable && node->value < cls->vtable_length
                   ? graph_constant(g, TYPE_LONG, (int64_t)cls->vtable[node->value])
                   : node;
    }
    default:
        return node;
    }
}

Node *fold_node(Graph *g, Node *node)
{
    if (!node_is(node, IR_PURE) || !node->inputs.count)
        return node;
    Node *left = node_input(node, 0);
    if (node->inputs.count == 1)
        return fold_unary(g, node, left);
    if (node->operation == IR_TEST) {
        Test test = node_test(node);
        Truth truth = fold_test(g, &test);
        if (truth != TRUTH_UNKNOWN)
            return graph_constant(g, TYPE_INT, truth);
        if (!type_is_floating(test.left->type))
            node_set_test(g, node, test);
        return node;
    }
    /* Floating inputs are never swapped: if both are NaN, their order decides the result's bits. */
    if (type_is_floating(left->type))
        return node;
    Node *right = node_input(node, 1);
    if (node_is(node, IR_COMMUTES) && !node_is_constant(right) &&
        (node_is_constant(left) || left->id > right->id)) {
        node->inputs.items[0] = right;
        node->inputs.items[1] = left;
    }
    return fold_integers(g, node);
}

bool fold_is_non_negative(const Node *node)
{
    switch (node->operation) {
    case IR_CONSTANT:
        return node->value >= 0;
    case IR_LENGTH:
        return true;
    case IR_LOAD:
    case IR_NARROW:
        return node->storage == STORAGE_U8 || node->storage == STORAGE_U16;
    case IR_AND:
        return node_is_constant(node_input(node, 1)) && node_input(node, 1)->value >= 0;
    case IR_USHR:
        return node_is_constant(node_input(node, 1)) &&
               (node_input(node, 1)->value & (node->type == TYPE_LONG ? 63 : 31));
    case IR_SHR:
        return node_input(node, 0)->operation == IR_LENGTH;
    default:
        return false;
    }
}

static bool holds(Condition condition, int64_t a, int64_t b)
{
    if (condition_info[condition].is_negative)
        return !holds(condition_info[condition].opposite, a, b);
    switch (condition) {
    case IF_EQ:
        return a == b;
    case IF_LT:
        return a < b;
    case IF_GT:
        return a > b;
    case IF_BELOW:
        return (uint64_t)a < (uint64_t)b;
    default: {
        const Class *target = condition == IF_STORABLE ? class_table[b]->component : class_table[b];
        return target && class_is_subtype(class_table[a], target);
    }
    }
}

/* Looks through a comparison or a test whose result is compared with zero. */
static bool unwrap(Test *test)
{
    Node *inner = node_actual(test->left);
    if (!node_is_constant(node_actual(test->right)) || node_actual(test->right)->value)
        return false;
    if (inner->operation == IR_COMPARE && condition_is_relation(test->condition)) {
        Node *left = node_input(inner, 0);
        *test = (Test){test->condition, left, node_input(inner, 1),
                       type_is_floating(left->type) && holds(test->condition, inner->value, 0)};
        return true;
    }
    if (inner->operation == IR_TEST && condition_is(test->condition, COMPARES_EQUALITY)) {
        *test = test->condition == IF_NE ? node_test(inner) : test_negate(node_test(inner));
        return true;
    }
    return false;
}

/* Turns a test against a constant class into the cheapest that means the same. */
static Truth fold_class_test(Test *test, const Node *right, Graph *g)
{
    const Class *target = class_table[right->value];
    bool negated = condition_info[test->condition].is_negative;
    bool is_store = condition_is(test->condition, COMPARES_FOR_STORE);
    if (is_store && !(target = target->component))
        return TRUTH_UNKNOWN;
    if (!target->super && !class_is_primitive(target) && is_store)
        return !negated;
    /* Only IF_STORABLE accepts the id 0 for null, so it cannot become another condition. */
    const Node *left = node_actual(test->left);
    if (left->operation == IR_CLASS_ID_OR && !left->value)
        return TRUTH_UNKNOWN;
    const Class *element = class_element(target);
    Condition positive = element->flags & ACC_FINAL ? IF_EQ : IF_SUBTYPE;
    test->condition = negated ? condition_info[positive].opposite : positive;
    test->right = graph_constant(g, TYPE_INT, target->id);
    return TRUTH_UNKNOWN;
}

Truth fold_test(Graph *g, Test *test)
{
    while (unwrap(test))
        continue;
    if (test->condition == IF_FACT || type_is_floating(test->left->type))
        return TRUTH_UNKNOWN;
    if (condition_is_relation(test->condition) && node_is_constant(node_actual(test->left)) &&
        !node_is_constant(node_actual(test->right)))
        *test = test_mirror(*test);

    const Node *left = node_actual(test->left);
    const Node *right = node_actual(test->right);
    Condition condition = test->condition;
    if (node_is_constant(left) && node_is_constant(right))
        return holds(condition, left->value, right->value);
    if (left == right && !condition_is_on_classes(condition))
        return holds(condition, 0, 0);
    if (!node_is_constant(right))
        return TRUTH_UNKNOWN;
    if (condition_is_on_classes(condition))
        return fold_class_test(test, right, g);
    if (condition_is(condition, COMPARES_EQUALITY) && !right->value &&
        (test->left->known.is_non_null || left->known.is_non_null))
        return condition == IF_NE;
    if ((condition == IF_LT || condition == IF_GE) && right->value <= 0 &&
        fold_is_non_negative(left))
        return condition == IF_GE;
    return TRUTH_UNKNOWN;
}
