/* The walk over a method's regions, and the start of the graph. */
#include "jit/frontend/frontend.h"

#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "jit/frontend/builder.h"
#include "runtime/intrinsic.h"
#include "runtime/isolate.h"
#include "runtime/leaf.h"

enum { INLINING_NODES = 3000, MAX_NODES = 40000, MAX_DUPLICATES = 12 };

/* With -Xjit:deopt, a guard comes before every instruction that does more than fill a slot. */
static bool is_stressed(OperationFamily family)
{
    return family != FAMILY_MOVE && family != FAMILY_LITERAL && family != FAMILY_CONSTANT &&
           family != FAMILY_ARITHMETIC;
}

static void build_instruction(Builder *b)
{
    b->a->state = NULL;
    if (b->domain->stresses_traps && is_stressed(instruction_info(current_instruction(b))->family))
        builder_guard(b,
                      (Test){IF_FACT, int_constant(b, b->g->node_count), int_constant(b, 0), false},
                      TRAP_STRESS);
    if (!build_arithmetic(b) && !build_control(b) && !build_access(b) && !build_object_use(b))
        build_call(b);
}

/* Whether to build the next instruction once for each path, before they meet. That pays for a jump
 * or a return, and for a branch that some path can decide. */
static bool should_duplicate(const Builder *b, const IncomingPaths *arrivals)
{
    const Instruction *at = current_instruction(b);
    if (arrivals->count < 2 || arrivals->count > MAX_DUPLICATES)
        return false;
    const OperationInfo *info = instruction_info(at);
    if (at->operation == DO_jump || info->family == FAMILY_RETURN)
        return true;
    bool tests_constant = info->family == FAMILY_BRANCH && (info->traits & OT_IMMEDIATE);
    for (uint32_t i = 0; tests_constant && i < arrivals->count; i++) {
        const Node *tested = arrivals->items[i].slots[at->a];
        if (tested && (node_is_constant(tested) || tested->known.is_non_null))
            return true;
    }
    return false;
}

static void join_paths(Builder *b, const IncomingPaths *arrivals)
{
    if (!should_duplicate(b, arrivals)) {
        builder_merge(b, arrivals);
        return;
    }
    for (uint32_t i = 0; i < arrivals->count; i++) {
        b->block = arrivals->items[i].block;
        b->a->slots = arrivals->items[i].slots;
        build_instruction(b);
    }
}

void builder_finish(Builder *b, Results *results, Node *value)
{
    if (b->block)
        APPEND(b->g->arena, *results, (Result){b->block, value});
    b->block = NULL;
}

void builder_deliver(Builder *b, const Results *results)
{
    Activation *a = b->a;
    Node **slots = a->slots;
    IrType type = a->shape->instructions[a->position].result;
    bool ends_region = a->position + 1 == a->region->end;
    IncomingPaths arrivals = {0};
    for (uint32_t i = 0; i < results->count; i++) {
        b->block = results->items[i].block;
        a->slots = slots;
        if (i + 1 < results->count)
            a->slots = builder_copy_slots(b);
        if (type != TYPE_VOID)
            builder_write(b, current_instruction(b)->a,
                          builder_coerce(b, results->items[i].value, type));
        if (ends_region)
            builder_go_to(b, a->position + 1);
        else
            APPEND(b->g->arena, arrivals, (IncomingPath){b->block, a->slots});
    }
    a->position++;
    if (arrivals.count)
        join_paths(b, &arrivals);
    a->position--;
}

void builder_run(Builder *b, Activation *a)
{
    b->a = a;
    a->joins = NEW(b->g->arena, MergePoint, a->shape->regions.count);
    APPEND(b->g->arena, a->joins[0].arrivals, (IncomingPath){b->block, a->slots});
    for (uint32_t r = 0; r < a->shape->regions.count && !b->has_failed; r++) {
        a->region = a->shape->regions.items[r];
        a->position = a->region->start;
        if (!a->region->assigned) {
            join_paths(b, &a->joins[r].arrivals);
        } else {
            builder_merge(b, &a->joins[r].arrivals);
            if (b->block)
                builder_enter_loop(b, &a->joins[r]);
        }
        for (; b->block && a->position < a->region->end; a->position++)
            build_instruction(b);
        builder_go_to(b, a->region->end);
        b->has_failed |= b->g->node_count > MAX_NODES;
    }
    b->block = NULL;
    b->a = a->caller;
}

static Arguments take_parameters(Builder *b)
{
    const MethodData *data = b->a->data;
    Arguments arguments = {0};
    for (unsigned i = 0; i < data->argument_count; i++) {
        IrType type = builder_passed_type(type_of_kind(data->arguments[i]));
        APPEND(b->g->arena, arguments, builder_node_with(b, IR_PARAMETER, type, NULL, i));
    }
    if (!(data->method->flags & ACC_STATIC)) {
        INVARIANT(arguments.count);
        arguments.items[0]->known.is_non_null = true;
        arguments.items[0] = builder_refine(b, arguments.items[0],
                                            (Knowledge){.cls = class_identity(current_class(b))});
    }
    for (unsigned i = 0, slot = 0; i < arguments.count; slot += kind_slots(data->arguments[i++])) {
        arguments.items[i] =
            builder_coerce(b, arguments.items[i], type_of_kind(data->arguments[i]));
        b->a->slots[slot] = arguments.items[i];
    }
    return arguments;
}

/* At a back edge, the one parameter is the address of the interpreter's slots. */
static void take_slots(Builder *b)
{
    const Shape *shape = b->a->shape;
    Node *address = builder_node_with(b, IR_PARAMETER, TYPE_LONG, NULL, 0);
    b->has_failed |= !shape->types[shape->entry];
    EACH_BIT (slot, shape_live(shape, (uint32_t)shape->entry), b->has_failed ? 0 : shape->words) {
        unsigned type = shape->types[shape->entry][slot];
        if (type == SLOT_UNUSABLE)
            continue;
        type = type == SLOT_NARROW_CONSTANT ? TYPE_INT
               : type == SLOT_WIDE_CONSTANT ? TYPE_LONG
                                            : type;
        Node *load =
            builder_node_with(b, IR_LOAD_RAW, type, address, (int64_t)(slot * sizeof(Slot)));
        load->storage = type_is_wide(type) ? STORAGE_64 : STORAGE_32;
        b->a->slots[slot] = load;
    }
}

bool frontend_knows_native(const Method *method)
{
    return !(method->flags & ACC_SYNCHRONIZED) && library_leaf(method);
}

/* Calls the method's own leaf, if it has one, and returns its result. The current block is then
 * where the leaf has declined. */
static void build_leaf(Builder *b, Arguments arguments)
{
    Results results = {0};
    builder_try_leaf(b, b->a->data, arguments, &results);
    if (!results.count)
        return;
    IrBlock *declined = b->block;
    b->block = results.items[0].block;
    Node *value = results.items[0].value;
    builder_node(b, IR_RETURN, TYPE_VOID,
                 value ? builder_coerce(b, value, builder_passed_type(value->type)) : NULL, NULL);
    b->block = declined;
}

bool frontend_build_graph(Graph *g, Thread *t, Domain *domain, MethodData *data, int32_t entry,
                          Caution caution)
{
    Activation root = {.data = data, .position = entry == METHOD_ENTRY ? 0 : (uint32_t)entry};
    Builder b = {g, t, domain, .a = &root, .caution = caution, .image_end = heap_image_end(t)};
    const Method *method = data->method;
    if (!(root.shape = shape_analyze(g->arena, data, entry)))
        return false;
    builder_pin(&b, method->holder);
    APPEND(g->arena, g->scopes, (Scope){.data = data});
    root.slots = NEW(g->arena, Node *, root.shape->slot_count);
    root.stack_bytes = method->frame_slots * sizeof(Slot) + sizeof(Frame);
    b.node_budget = INLINING_NODES + 4 * root.shape->reached;
    b.block = g->entry = graph_block(g, 1);

    Arguments arguments = {0};
    if (entry == METHOD_ENTRY)
        arguments = take_parameters(&b);
    else
        take_slots(&b);
    if (entry == METHOD_ENTRY && !(method->flags & ACC_SYNCHRONIZED))
        build_leaf(&b, arguments);
    if (method->flags & ACC_NATIVE)
        builder_trap(&b, TRAP_EXPECTED);
    if (!b.block)
        return true;
    /* On entry the caller gets the check's error. At a back edge this frame may catch it. */
    Node *stack_check = builder_node(&b, IR_CHECK_STACK, TYPE_VOID, NULL, NULL);
    stack_check->state = builder_state(&b);
    Node *entry_guard = witness_fact_guard(&b, &b.entry_fact);
    if (entry != METHOD_ENTRY) {
        block_remove(stack_check);
        builder_add_site(&b, stack_check, stack_check->state);
    }
    builder_run(&b, &root);
    if (!b.has_calls)
        block_remove(stack_check);
    if (!b.entry_fact->expectations.count)
        block_remove(entry_guard);
    return !b.has_failed;
}
