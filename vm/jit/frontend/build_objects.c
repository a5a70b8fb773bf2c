/* Allocation, type tests and monitors. */
#include <stddef.h>

#include "classes/array_class.h"
#include "jit/code/helpers.h"
#include "jit/frontend/builder.h"
#include "runtime/class_state.h"
#include "runtime/known.h"
#include "runtime/library.h"

/* A profile may name a class that has been freed, or that only other isolates have loaded. */
static const Class *usable_class(Builder *b, uint32_t id)
{
    const Class *cls = id ? class_pin_by_id(id) : NULL;
    if (!cls)
        return NULL;
    bool is_usable = class_is_array(cls) || (class_state_peek(b->t, cls) && cls->vtable);
    if (is_usable)
        builder_pin(b, cls);
    class_unpin(cls);
    return is_usable ? cls : NULL;
}

Receivers builder_receivers(Builder *b)
{
    const Cell *cell = current_cell(b);
    float total = (float)(cell->receivers[0].count + cell->receivers[1].count + cell->others);
    Receivers seen = {.is_complete = !cell->others && cell->traps < MAX_TRAPS};
    for (unsigned i = 0; i < 2 && cell->receivers[i].count; i++) {
        seen.classes[seen.count] = usable_class(b, cell->receivers[i].class_id);
        seen.shares[seen.count] = (float)cell->receivers[i].count / total;
        if (seen.classes[seen.count])
            seen.count++;
        else
            seen.is_complete &= !cell->traps;
    }
    return seen;
}

Node *builder_class_id(Builder *b, Node *object)
{
    return object->known.is_exact ? int_constant(b, object->known.cls->id)
                                  : builder_node(b, IR_CLASS_ID, TYPE_INT, object, NULL);
}

Test builder_is_exactly(Builder *b, Node *object, const Class *cls)
{
    return (Test){IF_EQ, builder_class_id(b, object), int_constant(b, cls->id), false};
}

static Test is_subtype(Builder *b, Node *object, const Class *cls, const Class *if_null)
{
    Node *id = object->known.is_non_null
                   ? builder_class_id(b, object)
                   : builder_node_with(b, IR_CLASS_ID_OR, TYPE_INT, object, if_null->id);
    return (Test){IF_SUBTYPE, id, int_constant(b, cls->id), false};
}

static bool is_surely_instance(const Node *object, const Class *cls)
{
    return cls == known.object || (object->known.cls && class_is_subtype(object->known.cls, cls));
}

Node *builder_instance_of(Builder *b, Node *object, const Class *cls)
{
    if (is_surely_instance(object, cls))
        return builder_test(b, (Test){IF_NE, object, null_constant(b), false});
    if (object->known.is_exact || object == null_constant(b))
        return int_constant(b, 0);
    return builder_test(b, is_subtype(b, object, cls, known.object));
}

/* Adds guards for what the profile has seen: that the object is not null and, with wants_class,
 * that it has one class. */
static Node *speculate(Builder *b, Node *object, bool wants_class)
{
    const Cell *cell = current_cell(b);
    if (object->known.is_exact || cell->saw_null || !cell->receivers[0].count ||
        cell->traps >= MAX_TRAPS)
        return object;
    object = builder_non_null(b, object, TRAP_SPECULATION);
    Receivers seen = wants_class ? builder_receivers(b) : (Receivers){0};
    if (seen.count != 1 || !seen.is_complete)
        return object;
    builder_guard(b, builder_is_exactly(b, object, seen.classes[0]), TRAP_SPECULATION);
    return builder_refine(b, object, (Knowledge){.cls = seen.classes[0], .is_exact = true});
}

/* A type test that has only seen null has not been linked, so it becomes a guard for null. */
static Node *test_type(Builder *b, const Instruction *at)
{
    bool is_cast = at->operation == DO_check_cast;
    Node *object = builder_read(b, is_cast ? at->a : at->b, TYPE_REF);
    const Cell *cell = current_cell(b);
    if (object == null_constant(b) ||
        (cell->saw_null && !cell->receivers[0].count && !cell->traps)) {
        builder_guard(b, (Test){IF_EQ, object, null_constant(b), false}, TRAP_SPECULATION);
        return is_cast ? object : int_constant(b, 0);
    }
    const Class *cls = witness_link(b).cls;
    if (!cls)
        return NULL;
    if (!is_surely_instance(object, cls))
        object = speculate(b, object, is_cast || cls->display_index == DISPLAY_DEPTH);
    if (!is_cast)
        return builder_instance_of(b, object, cls);
    if (!is_surely_instance(object, cls))
        builder_guard(b, is_subtype(b, object, cls, cls), TRAP_EXPECTED);
    return builder_refine(b, object, (Knowledge){.cls = cls});
}

static void check_receiver(Builder *b, Node *object)
{
    const Class *cls = class_identity(current_class(b));
    if (!is_surely_instance(object, cls))
        builder_guard(b, is_subtype(b, object, cls, cls), TRAP_EXPECTED);
}

Node *builder_new(Builder *b, const Class *cls, Node *length)
{
    if (!cls || (!length && (cls->flags & ACC_ABSTRACT))) {
        builder_trap(b, cls ? TRAP_EXPECTED : TRAP_SPECULATION);
        return null_constant(b);
    }
    if (!length)
        witness_state(b, cls, EXPECT_INITIALIZED);
    else if (class_is_deep_array(cls))
        witness_state(b, cls, EXPECT_LOADED);
    Node *node = graph_node(b->g, length ? IR_NEW_ARRAY : IR_NEW, TYPE_REF, length, NULL);
    node->target = cls;
    node->known = (Knowledge){.cls = cls, .is_exact = true, .is_non_null = true};
    return builder_add_site(b, node, NULL);
}

static Node *new_nested(Builder *b, const Instruction *at, const Class *cls)
{
    Arguments arguments = {0};
    APPEND(b->g->arena, arguments, long_constant(b, (int64_t)cls));
    APPEND(b->g->arena, arguments, int_constant(b, at->c));
    for (unsigned i = 0; i < at->c; i++)
        APPEND(b->g->arena, arguments, builder_read(b, at->b + i, TYPE_INT));
    Node *call = builder_call_node(b, IR_CALL_RUNTIME, TYPE_REF, arguments);
    call->value = HELPER_new_nested;
    call->known = (Knowledge){.cls = cls, .is_exact = true, .is_non_null = true};
    return call;
}

static Node *allocate(Builder *b, const Instruction *at)
{
    const Class *cls =
        at->operation == DO_new_primitives ? primitive_class((char)at->k) : witness_link(b).cls;
    if (!cls)
        return NULL;
    if (at->operation == DO_new_nested)
        return new_nested(b, at, cls);
    return at->operation == DO_new_object
               ? builder_new(b, cls, NULL)
               : builder_new(b, array_class_peek(b->t, cls), builder_read(b, at->b, TYPE_INT));
}

/* Object's constructor. Traps if the object must be registered for finalisation. */
static void construct_root(Builder *b, Node *object)
{
    Node *traits = int_constant(b, object->known.is_exact ? object->known.cls->traits : 0);
    if (!object->known.is_exact)
        traits = builder_node(b, IR_CLASS_TRAITS, TYPE_INT, builder_class_id(b, object), NULL);
    Node *finalizes = builder_node(b, IR_AND, TYPE_INT, traits, int_constant(b, CLASS_FINALIZABLE));
    builder_guard(b, (Test){IF_EQ, finalizes, int_constant(b, 0), false}, TRAP_EXPECTED);
}

static void add_locking(Builder *b, IrOperation operation, Node *object)
{
    Node *node = graph_node(b->g, operation, TYPE_VOID, object, NULL);
    node->order = operation == IR_LOCK ? ORDER_ACQUIRE : ORDER_RELEASE;
    builder_add_site(b, node, operation == IR_LOCK ? builder_lock_state(b) : NULL);
}

/* Compiled code only releases the lock that was taken last. Anything else traps. */
static void build_locking(Builder *b, const Instruction *at)
{
    unsigned flags = b->a->data->method->flags;
    bool is_synchronized = flags & ACC_SYNCHRONIZED;
    Node *count =
        builder_node_with(b, IR_LOAD_THREAD, TYPE_INT, NULL, offsetof(Thread, stack.lock_count));
    if (at->operation == DO_begin_locking) {
        Node *object = !is_synchronized     ? NULL
                       : flags & ACC_STATIC ? builder_mirror(b, current_class(b))
                                            : builder_read(b, 0, TYPE_REF);
        builder_write(b, at->a, count);
        if (object)
            add_locking(b, IR_LOCK, object);
    } else if (at->operation == DO_end_locking) {
        Node *expected = builder_node(b, IR_ADD, TYPE_INT, builder_read(b, at->a, TYPE_INT),
                                      int_constant(b, is_synchronized));
        builder_guard(b, (Test){IF_EQ, count, expected, false}, TRAP_EXPECTED);
        if (is_synchronized)
            add_locking(b, IR_UNLOCK, NULL);
    } else if (at->operation == DO_monitor_enter) {
        add_locking(b, IR_LOCK,
                    builder_non_null(b, builder_read(b, at->a, TYPE_REF), TRAP_EXPECTED));
    } else {
        builder_guard(b, (Test){IF_GT, count, builder_read(b, at->b, TYPE_INT), false},
                      TRAP_EXPECTED);
        Node *top = builder_node(b, IR_TOP_LOCK, TYPE_REF, NULL, NULL);
        builder_guard(b, (Test){IF_EQ, top, builder_read(b, at->a, TYPE_REF), false},
                      TRAP_EXPECTED);
        add_locking(b, IR_UNLOCK, NULL);
    }
}

static Node *check_range(Builder *b, Node *address, Node *length)
{
    if (!b->domain->checks_addresses || (node_is_constant(length) && !length->value))
        return length;
    Node *call = graph_node(b->g, IR_CALL_LEAF, TYPE_LONG,
                            long_constant(b, (int64_t)b->a->data->method), address);
    call->target = library_range_length;
    APPEND(b->g->arena, call->inputs, node_actual(length));
    builder_add(b, call);
    builder_guard(b, (Test){IF_NE, call, long_constant(b, RANGE_REFUSED), false}, TRAP_EXPECTED);
    return call;
}

bool build_object_use(Builder *b)
{
    const Instruction *at = current_instruction(b);
    Node *value = NULL;
    switch (instruction_info(at)->family) {
    case FAMILY_ALLOCATE:
        value = allocate(b, at);
        break;
    case FAMILY_TYPE_TEST:
        if (at->operation == DO_check_receiver)
            check_receiver(b, builder_read(b, at->a, TYPE_REF));
        else if (at->operation == DO_check_range)
            value = check_range(b, builder_read(b, at->b, TYPE_LONG),
                                builder_read(b, at->a, TYPE_LONG));
        else
            value = test_type(b, at);
        break;
    case FAMILY_CONSTRUCT:
        construct_root(b, builder_read(b, at->a, TYPE_REF));
        break;
    case FAMILY_LOCKING:
        build_locking(b, at);
        break;
    default:
        return false;
    }
    if (value)
        builder_write(b, at->a, value);
    return true;
}
