/* Methods of the class library that become nodes, or calls to leaves. */
#include <stddef.h>

#include "classes/array_class.h"
#include "jit/backend/backend.h"
#include "jit/frontend/builder.h"
#include "runtime/class_state.h"
#include "runtime/intrinsic.h"
#include "runtime/known.h"
#include "runtime/leaf.h"

#define DECLINE_PROBABILITY 0.002F

/* In a server, an address that comes from the program must be checked, which only Unsafe's leaves
 * and natives do. One from the class library is trusted. */
static bool may_trust_address(const Builder *b, const Class *unsafe)
{
    const Activation *a = b->a;
    while (a && a->data->method->holder == unsafe)
        a = a->caller;
    const Class *caller = a ? a->data->method->holder : NULL;
    return !b->domain->checks_addresses ||
           (caller && (caller->traits & CLASS_TRUSTED) && !library_relays_addresses(caller));
}

/* The arguments are the receiver, a base, an offset, and then any values. NULL if the native method
 * must check the address. */
static Node *access_raw(Builder *b, IrOperation operation, MemoryOrder order,
                        const MethodData *data, Node **arguments)
{
    if (!may_trust_address(b, data->method->holder))
        return NULL;
    char kind = operation == IR_LOAD_RAW ? data->result : data->arguments[3];
    Node *base = kind == 'L' ? builder_non_null(b, arguments[1], TRAP_EXPECTED) : arguments[1];
    Node *address = builder_node(b, IR_ADDRESS, TYPE_LONG, base, arguments[2]);
    address->known.is_non_null = base->known.is_non_null;
    Node *node = graph_node(
        b->g, operation, operation == IR_STORE_RAW ? TYPE_VOID : type_of_kind(kind), address, NULL);
    node->storage = storage_of_kind(kind);
    node->order = order;
    if (operation == IR_STORE_RAW)
        return builder_store(b, node, arguments[3]);
    if (operation == IR_LOAD_RAW) {
        builder_add(b, node);
        return kind == 'Z' ? builder_test(b, (Test){IF_NE, node, int_constant(b, 0), false}) : node;
    }
    APPEND(b->g->arena, node->inputs, node_actual(arguments[3]));
    APPEND(b->g->arena, node->inputs, node_actual(arguments[4]));
    builder_add(b, node);
    if (kind == 'L')
        builder_node(b, IR_MARK_CARD, TYPE_VOID, address, NULL);
    return node;
}

static Node *compare_and_set(Builder *b, const MethodData *data, Node **arguments)
{
    Node *found = access_raw(b, IR_EXCHANGE, ORDER_SEQ_CST, data, arguments);
    return found ? builder_test(b, (Test){IF_EQ, found, arguments[3], false}) : NULL;
}

static Node *access_char(Builder *b, Node **arguments, bool is_load)
{
    Node *array = builder_non_null(b, arguments[0], TRAP_EXPECTED);
    Node *length = builder_node(b, IR_SHR, TYPE_INT, builder_length(b, array), int_constant(b, 1));
    builder_guard(b, (Test){IF_BELOW, arguments[1], length, false}, TRAP_EXPECTED);
    Node *node = graph_node(b->g, is_load ? IR_LOAD : IR_STORE, is_load ? TYPE_INT : TYPE_VOID,
                            array, arguments[1]);
    if (!is_load)
        APPEND(b->g->arena, node->inputs, node_actual(builder_narrow(b, arguments[2], 'C')));
    node->value = ARRAY_DATA_OFFSET;
    node->storage = STORAGE_U16;
    node->alias = (uint8_t)builder_array_alias('B');
    return builder_add(b, node);
}

static Node *get_class(Builder *b, Node *object)
{
    if (object->known.is_exact)
        return builder_mirror(b, object->known.cls);
    Node *state = builder_node(b, IR_CLASS_STATE, TYPE_REF, builder_class_id(b, object), NULL);
    Node *mirror = builder_load_once_set(b, builder_non_null(b, state, TRAP_EXPECTED),
                                         offsetof(ClassState, mirror));
    return builder_refine(b, mirror, (Knowledge){.cls = known.mirror});
}

/* It is the same throughout a method, even one that is frozen and goes on elsewhere, unless the
 * method itself changes it. Such a method is only inlined into another; see inline.c. */
static Node *current_thread(Builder *b)
{
    bool may_change = b->g->scopes.items[0].data->method->traits & METHOD_CHANGES_THREAD;
    Node *thread = builder_node_with(b, may_change ? IR_LOAD_THREAD : IR_CURRENT_THREAD, TYPE_REF,
                                     NULL, offsetof(Thread, current));
    return builder_refine(b, thread, (Knowledge){.cls = known.thread});
}

/* NULL unless the method that asks is inlined, into one that is sure not to be passing the call on.
 */
static Node *caller_class(Builder *b)
{
    const Method *caller = b->a->caller ? b->a->caller->data->method : NULL;
    if (!caller || !(b->a->data->method->traits & METHOD_CALLER_SENSITIVE) ||
        (caller->traits & (METHOD_LAMBDA_FORM | METHOD_HIDDEN)) ||
        (caller->holder->traits & CLASS_RELAY))
        return NULL;
    return builder_mirror(b, class_identity(caller->holder));
}

/* NULL unless the class is known. */
static Node *reflect(Builder *b, Intrinsic intrinsic, Node **arguments)
{
    const Class *cls = witness_mirrored(b, arguments[intrinsic == INTRINSIC_ALLOCATE]);
    if (!cls)
        return NULL;
    switch (intrinsic) {
    case INTRINSIC_ALLOCATE:
        return cls->file && cls != known.mirror && !(cls->traits & CLASS_FINALIZABLE)
                   ? builder_new(b, cls, NULL)
                   : NULL;
    case INTRINSIC_NEW_ARRAY:
        cls = array_class_peek(b->t, cls);
        return cls ? builder_new(b, cls, arguments[1]) : NULL;
    case INTRINSIC_IS_INSTANCE:
        return class_is_primitive(cls) ? int_constant(b, 0)
                                       : builder_instance_of(b, arguments[1], cls);
    case INTRINSIC_IS_ASSIGNABLE: {
        const Class *other = witness_mirrored(b, arguments[1]);
        if (!other)
            return NULL;
        bool has_primitive = class_is_primitive(cls) || class_is_primitive(other);
        return int_constant(b, has_primitive ? cls == other : class_is_subtype(other, cls));
    }
    default:
        return int_constant(b, intrinsic == INTRINSIC_IS_ARRAY       ? class_is_array(cls)
                               : intrinsic == INTRINSIC_IS_PRIMITIVE ? class_is_primitive(cls)
                                                                     : class_is_interface(cls));
    }
}

/* NULL if the processor has no instruction for it. */
static Node *compute(Builder *b, IrOperation operation, IrType type, Arguments arguments)
{
    if (!backend_supports(operation))
        return NULL;
    return builder_node(b, operation, type, arguments.items[0],
                        arguments.count > 1 ? arguments.items[1] : NULL);
}

static Node *round_to_integer(Builder *b, Node *value, Rounding rounding)
{
    return backend_supports(IR_ROUND) ? builder_node_with(b, IR_ROUND, TYPE_DOUBLE, value, rounding)
                                      : NULL;
}

/* Returns the method's result, or any node if it has none. NULL if the method must be called. */
static Node *expand(Builder *b, Intrinsic intrinsic, const MethodData *data, Arguments arguments)
{
    Node **items = arguments.items;
    IrType type = type_of_kind(data->result);
    switch (intrinsic) {
    case INTRINSIC_NONE:
        break;
    case INTRINSIC_GET:
        return access_raw(b, IR_LOAD_RAW, ORDER_PLAIN, data, items);
    case INTRINSIC_GET_VOLATILE:
        return access_raw(b, IR_LOAD_RAW, ORDER_SEQ_CST, data, items);
    case INTRINSIC_PUT:
        return access_raw(b, IR_STORE_RAW, ORDER_PLAIN, data, items);
    case INTRINSIC_PUT_RELEASE:
        return access_raw(b, IR_STORE_RAW, ORDER_RELEASE, data, items);
    case INTRINSIC_PUT_VOLATILE:
        return access_raw(b, IR_STORE_RAW, ORDER_SEQ_CST, data, items);
    case INTRINSIC_EXCHANGE:
        return access_raw(b, IR_EXCHANGE, ORDER_SEQ_CST, data, items);
    case INTRINSIC_COMPARE_AND_SET:
        return compare_and_set(b, data, items);
    case INTRINSIC_ACQUIRE_FENCE:
        return builder_fence(b, ORDER_ACQUIRE);
    case INTRINSIC_RELEASE_FENCE:
        return builder_fence(b, ORDER_RELEASE);
    case INTRINSIC_FULL_FENCE:
        return builder_fence(b, ORDER_SEQ_CST);
    case INTRINSIC_SPIN_WAIT: {
        Node *fence = builder_fence(b, ORDER_ACQUIRE);
        fence->value = true;
        return fence;
    }
    case INTRINSIC_GET_CHAR:
    case INTRINSIC_PUT_CHAR:
        return access_char(b, items, intrinsic == INTRINSIC_GET_CHAR);
    case INTRINSIC_CHECK_INDEX:
        builder_guard(b, (Test){IF_GE, items[1], graph_constant(b->g, type, 0), false},
                      TRAP_EXPECTED);
        builder_guard(b, (Test){IF_BELOW, items[0], items[1], false}, TRAP_EXPECTED);
        return items[0];
    case INTRINSIC_KEEP_ALIVE:
        return builder_node(b, IR_KEEP_ALIVE, TYPE_VOID, items[0], NULL);
    case INTRINSIC_GET_CLASS:
        return get_class(b, items[0]);
    case INTRINSIC_ALLOCATE:
    case INTRINSIC_NEW_ARRAY:
    case INTRINSIC_IS_INSTANCE:
    case INTRINSIC_IS_ASSIGNABLE:
    case INTRINSIC_IS_ARRAY:
    case INTRINSIC_IS_PRIMITIVE:
    case INTRINSIC_IS_INTERFACE:
        return reflect(b, intrinsic, items);
    case INTRINSIC_CURRENT_THREAD:
        return current_thread(b);
    case INTRINSIC_NOTHING:
        return int_constant(b, 0);
    case INTRINSIC_CALLER_CLASS:
        return caller_class(b);
    case INTRINSIC_IS_CONSTANT:
        return int_constant(b, items[0]->known.witness != NULL);
    /* clang-format off */
    case INTRINSIC_BITS: return compute(b, IR_BITCAST, type, arguments);
    case INTRINSIC_SQRT: return compute(b, IR_SQRT, type, arguments);
    case INTRINSIC_MIN: return compute(b, IR_MIN, type, arguments);
    case INTRINSIC_MAX: return compute(b, IR_MAX, type, arguments);
    case INTRINSIC_MULTIPLY_HIGH: return compute(b, IR_MUL_HIGH, type, arguments);
    case INTRINSIC_ROTATE_LEFT: return compute(b, IR_ROTATE, type, arguments);
    case INTRINSIC_COUNT_ONES: return compute(b, IR_COUNT_ONES, type, arguments);
    case INTRINSIC_LEADING_ZEROS: return compute(b, IR_LEADING_ZEROS, type, arguments);
    case INTRINSIC_TRAILING_ZEROS: return compute(b, IR_TRAILING_ZEROS, type, arguments);
    case INTRINSIC_SWAP_BYTES: return compute(b, IR_SWAP_BYTES, type, arguments);
    case INTRINSIC_RINT: return round_to_integer(b, items[0], ROUND_NEAREST);
    case INTRINSIC_FLOOR: return round_to_integer(b, items[0], ROUND_DOWN);
    case INTRINSIC_CEIL: return round_to_integer(b, items[0], ROUND_UP);
        /* clang-format on */
    }
    return NULL;
}

void builder_try_intrinsic(Builder *b, const MethodData *data, Arguments arguments,
                           Results *results)
{
    Node *value = b->block ? expand(b, library_intrinsic(data->method), data, arguments) : NULL;
    if (value)
        builder_finish(b, results, value);
}

void builder_try_leaf(Builder *b, const MethodData *data, Arguments arguments, Results *results)
{
    const Leaf *leaf = b->block ? library_leaf(data->method) : NULL;
    if (!leaf)
        return;
    Node *call = graph_node(b->g, IR_CALL_LEAF, TYPE_LONG, NULL, NULL);
    call->target = leaf->function;
    call->value = leaf->writes_heap;
    for (uint32_t i = 0; i < arguments.count; i++)
        APPEND(b->g->arena, call->inputs,
               node_actual(builder_coerce(b, arguments.items[i],
                                          builder_passed_type(arguments.items[i]->type))));
    builder_add(b, call);
    Fork fork = {NULL, b->block};
    if (leaf->may_decline)
        fork = builder_fork(b, (Test){IF_EQ, call, long_constant(b, LEAF_DECLINED), false},
                            DECLINE_PROBABILITY);

    b->block = fork.no;
    IrType type = type_of_kind(data->result);
    Node *value = type == TYPE_VOID    ? NULL
                  : type_is_wide(type) ? call
                                       : builder_node(b, IR_CONVERT, TYPE_INT, call, NULL);
    if (value && value->type != type)
        value = builder_node(b, IR_BITCAST, type, value, NULL);
    builder_finish(b, results, value);
    b->block = fork.yes;
}
