/* Downcalls of the foreign API. */
#include <stddef.h>

#include "classfile/descriptor.h"
#include "jit/code/helpers.h"
#include "jit/frontend/builder.h"
#include "runtime/intrinsic.h"

#define DIRECT_PROBABILITY 0.99F

/* A fact tells only that the entry point is the same constant, so its form is read each time. */
static Test may_call_directly(Builder *b, Node *entry_point, DirectCall direct)
{
    Node *stub = builder_load(b, entry_point, direct.stub_offset, 'J', ALIAS_CONSTANT);
    Node *form = builder_node(b, IR_LOAD_RAW, TYPE_INT, stub, NULL);
    form->storage = STORAGE_32;
    Node *is_other = builder_node(b, IR_XOR, TYPE_INT, form, int_constant(b, direct.form));
    Node *may = builder_node_with(b, IR_LOAD_THREAD, TYPE_INT, NULL,
                                  offsetof(Thread, library.calls_directly));
    Node *may_not = builder_node(b, IR_XOR, TYPE_INT, may, int_constant(b, true));
    Node *any = builder_node(b, IR_OR, TYPE_INT, is_other, may_not);
    return (Test){IF_EQ, any, int_constant(b, 0), false};
}

static Node *call_directly(Builder *b, DirectCall direct, Arguments arguments, char kind)
{
    Node *call = graph_node(b->g, direct.is_critical ? IR_CALL_CRITICAL : IR_CALL_C,
                            builder_passed_type(type_of_kind(kind)), NULL, NULL);
    call->value = (uint8_t)kind;
    for (uint32_t i = 0; i < direct.argument_count; i++) {
        Node *argument = arguments.items[i];
        if (argument->type == TYPE_REF)
            argument = builder_node(b, IR_ADDRESS, TYPE_LONG, argument, arguments.items[++i]);
        APPEND(b->g->arena, call->inputs, node_actual(argument));
    }
    b->has_calls = true;
    return direct.is_critical ? builder_add(b, call)
                              : builder_add_site(b, call, builder_call_state(b));
}

static Node *call_through_helper(Builder *b, Node *entry_point, Arguments arguments, char kind)
{
    Arguments all = {0};
    APPEND(b->g->arena, all, entry_point);
    APPEND(b->g->arena, all, int_constant(b, kind));
    for (uint32_t i = 0; i < arguments.count; i++)
        APPEND(b->g->arena, all, arguments.items[i]);
    Node *call = builder_call_node(b, IR_CALL_RUNTIME, type_of_kind(kind), all);
    call->value = HELPER_call_foreign;
    builder_node(b, IR_KEEP_ALIVE, TYPE_VOID, entry_point, NULL);
    return call;
}

void builder_call_foreign(Builder *b, Arguments arguments, Results *results)
{
    INVARIANT(arguments.count);
    Node *entry_point = arguments.items[--arguments.count];
    char kind = *descriptor_return(shape_member(b->a->shape, b->a->position).descriptor);
    const Object *seen = witness_object(entry_point);
    DirectCall direct = seen ? library_direct_call(seen) : (DirectCall){0};
    if (direct.form) {
        Fork fork = builder_fork(b, may_call_directly(b, entry_point, direct), DIRECT_PROBABILITY);
        b->block = fork.yes;
        builder_finish(b, results, call_directly(b, direct, arguments, kind));
        b->block = fork.no;
    }
    builder_finish(b, results, call_through_helper(b, entry_point, arguments, kind));
}
