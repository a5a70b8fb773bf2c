/* Calls to a method that is known: which to inline, and doing so. */
#include "classfile/descriptor.h"
#include "jit/frontend/builder.h"
#include "runtime/class_state.h"
#include "runtime/intrinsic.h"
#include "runtime/leaf.h"
#include "runtime/variants.h"

/* A size counts instructions: for the tiny, all of them, and otherwise those that the profile has
 * seen run. A depth counts inlined methods. */
enum {
    TINY_SIZE = 10,
    SMALL_SIZE = 32,
    HOT_SIZE = 140,
    LARGE_CODE_NODES = 450,
    MAX_DEPTH = 10,
    MAX_FULL_DEPTH = 40,
    MAX_SCOPES = 4000,
};
#define WARM_FREQUENCY 0.03F
#define HOT_FREQUENCY 0.2F

static const Shape *shape_of(Builder *b, const MethodData *data)
{
    for (const Shape *each = b->shapes; each; each = each->next)
        if (each->method == data->method)
            return each;
    Shape *shape = shape_analyze(b->g->arena, data, METHOD_ENTRY);
    if (shape) {
        shape->next = b->shapes;
        b->shapes = shape;
    }
    return shape;
}

static uint32_t stack_bytes_with(const Builder *b, const Method *method)
{
    return b->a->stack_bytes + method->frame_slots * (uint32_t)sizeof(Slot) +
           (uint32_t)sizeof(Frame);
}

static bool may_inline(const Builder *b, const Method *method)
{
    const Method *root = b->g->scopes.items[0].data->method;
    unsigned recursions = b->a->data->method == method;
    for (const Activation *a = b->a->caller; a; a = a->caller)
        recursions += a->data->method == method;
    return method->code && !(method->flags & ACC_NATIVE) &&
           !(method->traits & METHOD_DONT_INLINE) &&
           !(method->traits & ~root->traits & METHOD_CHANGES_THREAD) &&
           (recursions < 2 || (method->traits & METHOD_LAMBDA_FORM)) &&
           b->a->full_depth < MAX_FULL_DEPTH && b->g->scopes.count < MAX_SCOPES &&
           class_state_peek(b->t, method->holder) &&
           stack_bytes_with(b, method) < COMPILED_RESERVE_BYTES / 2 &&
           !library_is_inspected(method);
}

static bool is_forced(const Method *method)
{
    return method->traits & (METHOD_FORCE_INLINE | METHOD_LAMBDA_FORM);
}

/* The shape to inline, or NULL for a call. */
static const Shape *choose(Builder *b, const MethodData *data)
{
    const Method *method = data->method;
    if (!b->block || !may_inline(b, method) || b->g->node_count > 3 * b->node_budget)
        return NULL;
    uint32_t length = method->code->instruction_count;
    if (is_forced(method) || length <= TINY_SIZE)
        return shape_of(b, data);

    float frequency = b->block->frequency;
    const Compiled *code = data->code;
    if (frequency < WARM_FREQUENCY || b->a->depth >= MAX_DEPTH ||
        b->g->node_count > b->node_budget || length > 4 * HOT_SIZE ||
        (code && code->node_count > LARGE_CODE_NODES))
        return NULL;
    const Shape *shape = shape_of(b, data);
    uint32_t limit = frequency >= HOT_FREQUENCY ? HOT_SIZE : SMALL_SIZE;
    return shape && shape->is_profiled && shape->reached <= limit ? shape : NULL;
}

bool builder_would_inline(Builder *b, const Method *method)
{
    method = variant_method(b->t->isolate, method);
    const MethodData *data = domain_method(b->domain, method);
    return data && (library_intrinsic(method) || library_leaf(method) || choose(b, data));
}

static void inline_method(Builder *b, MethodData *data, const Shape *shape, Arguments arguments,
                          Results *results)
{
    Activation *caller = b->a;
    const Method *method = data->method;
    Activation a = {
        .caller = caller,
        .data = data,
        .shape = shape,
        .scope = b->g->scopes.count,
        .depth = caller->depth + !is_forced(method),
        .full_depth = caller->full_depth + 1,
        .stack_bytes = stack_bytes_with(b, method),
        .caller_state = builder_call_state(b),
        .callers_catch = caller->callers_catch || caller->shape->takes_locks ||
                         caller->shape->instructions[caller->position].has_handler,
        .results = results,
        .slots = NEW(b->g->arena, Node *, shape->slot_count),
    };
    APPEND(b->g->arena, b->g->scopes, (Scope){data, caller->scope, caller->position});
    for (unsigned i = 0, slot = 0; i < arguments.count; slot += kind_slots(data->arguments[i++]))
        a.slots[slot] = arguments.items[i];
    if (!(method->flags & ACC_STATIC))
        a.slots[0] = builder_refine(
            b, a.slots[0], (Knowledge){.cls = class_identity(method->holder), .is_non_null = true});
    builder_run(b, &a);
}

Node *builder_call_node(Builder *b, IrOperation operation, IrType type, Arguments arguments)
{
    Node *call = graph_node(b->g, operation, builder_passed_type(type), NULL, NULL);
    for (uint32_t i = 0; i < arguments.count; i++) {
        Node *argument = arguments.items[i];
        APPEND(b->g->arena, call->inputs,
               node_actual(builder_coerce(b, argument, builder_passed_type(argument->type))));
    }
    b->has_calls = true;
    witness_close_fact(b);
    return builder_add_site(b, call, builder_call_state(b));
}

static void bind(Graph *g, const MethodData *data)
{
    for (uint32_t i = 0; i < g->bound.count; i++)
        if (g->bound.items[i] == data)
            return;
    APPEND(g->arena, g->bound, data);
}

void builder_call_method(Builder *b, const Method *method, Arguments arguments, Results *results)
{
    method = variant_method(b->t->isolate, method);
    MethodData *data = domain_method(b->domain, method);
    b->has_failed |= !data || data->argument_count != arguments.count;
    if (b->has_failed)
        return;
    builder_pin(b, method->holder);
    if (b->domain->is_private)
        bind(b->g, data);
    builder_try_intrinsic(b, data, arguments, results);
    builder_try_leaf(b, data, arguments, results);
    const Shape *shape = library_leaf(method) ? NULL : choose(b, data);
    if (shape) {
        inline_method(b, data, shape, arguments, results);
    } else if (b->block) {
        Node *call = builder_call_node(b, IR_CALL, type_of_kind(data->result), arguments);
        call->target = data;
        builder_finish(b, results, call);
    }
}
