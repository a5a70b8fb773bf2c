/* The invoke instructions: finding which method they run, by proof or under a guard. */
#include <stddef.h>

#include "classes/dispatch.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "classfile/opcode.h"
#include "jit/code/helpers.h"
#include "jit/frontend/builder.h"
#include "runtime/class_state.h"
#include "runtime/known.h"
#include "runtime/library.h"

/* If the profile has more classes than it can list, one must have this share to be worth a test. */
#define MIN_SHARE 0.3F

typedef struct {
    Arguments arguments;
    Results results;
    IrType type;
} PendingCall;

static Arguments read_arguments(Builder *b, const Instruction *at)
{
    unsigned opcode = *shape_bytecode(b->a->shape, b->a->position);
    const char *next = shape_member(b->a->shape, b->a->position).descriptor + 1;
    bool has_receiver = opcode != OP_invokestatic && opcode != OP_invokedynamic;
    Arguments arguments = {0};
    for (unsigned slot = 0; has_receiver || *next != ')'; has_receiver = false) {
        char kind = has_receiver ? 'L' : descriptor_kind(next);
        unsigned from = shape_argument_slot(at, slot);
        APPEND(b->g->arena, arguments, builder_read(b, from, type_of_kind(kind)));
        slot += kind_slots(kind);
        next = has_receiver ? next : descriptor_next(next);
    }
    return arguments;
}

static void check_receiver(Builder *b, PendingCall *call)
{
    INVARIANT(call->arguments.count);
    call->arguments.items[0] = builder_non_null(b, call->arguments.items[0], TRAP_EXPECTED);
}

/* NULL where the runtime must decide, or throw. */
static const Method *select_method(const Class *cls, Link link)
{
    InterfaceLink parts = {link.bits};
    const Method *method = NULL;
    if (!cls->vtable || class_is_interface(cls))
        return NULL;
    if (link.bits & LINK_VTABLE) {
        uint64_t index = link.bits >> LINK_TAG_BITS;
        method = index < cls->vtable_length ? cls->vtable[index] : NULL;
    } else if (!(cls->flags & ACC_ABSTRACT) && dispatch_find_interface(cls, parts.named_id) &&
               dispatch_find_interface(cls, parts.holder_id)) {
        method =
            cls->itable[dispatch_find_interface(cls, parts.holder_id)->itable_start + parts.index];
    }
    return method && !(method->flags & ACC_ABSTRACT) ? method : NULL;
}

/* Calls a method where the receiver passes a test, and leaves the current block where it fails. If
 * share is 1, the test is a guard instead. */
static void call_if(Builder *b, PendingCall *call, Test test, float share, const Method *method,
                    Knowledge receiver)
{
    Fork fork = {NULL, NULL};
    Node **slots = b->a->slots;
    if (share < 1) {
        fork = builder_fork(b, test, share);
        b->block = fork.yes;
        b->a->slots = builder_copy_slots(b);
    } else {
        if (call->results.count)
            b->a->slots = builder_copy_slots(b);
        builder_guard(b, test, TRAP_SPECULATION);
    }
    Arguments arguments = call->arguments;
    arguments.items = arena_copy(b->g->arena, arguments.items, arguments.count * sizeof(Node *));
    arguments.items[0] = builder_refine(b, arguments.items[0], receiver);
    builder_call_method(b, method, arguments, &call->results);
    b->block = fork.no;
    b->a->slots = slots;
}

/* Tests the vtable's entry instead of the class, which covers every class that inherits the
 * method. */
static void try_method_guard(Builder *b, PendingCall *call, Link link, const Method *method)
{
    if (!method || !(link.bits & LINK_VTABLE) || !builder_would_inline(b, method))
        return;
    Node *entry = builder_node_with(b, IR_VTABLE_ENTRY, TYPE_LONG,
                                    builder_class_id(b, call->arguments.items[0]),
                                    (int64_t)(link.bits >> LINK_TAG_BITS));
    call_if(b, call, (Test){IF_EQ, entry, long_constant(b, (int64_t)method), false},
            current_cell(b)->traps < MAX_TRAPS ? 1 : 0.8F, method,
            (Knowledge){.cls = method->holder});
}

/* Whether a class from the profile can occur here. The profile is shared with other callers, and
 * the id of an unloaded class may have been reused. */
static bool may_receive(const Builder *b, const Class *bound, const Class *cls)
{
    const Class *named = resolve_class_if_known(b->t, current_class(b),
                                                shape_member(b->a->shape, b->a->position).owner);
    return class_is_subtype(cls, named) && (!bound || class_is_subtype(cls, bound));
}

static void try_profile(Builder *b, PendingCall *call, Link link)
{
    Node *receiver = call->arguments.items[0];
    const Class *bound = receiver->known.cls;
    Receivers all = builder_receivers(b);
    Receivers seen = {.is_complete = all.is_complete};
    const Method *methods[2] = {NULL, NULL};
    for (unsigned i = 0; i < all.count; i++) {
        if (!may_receive(b, bound, all.classes[i]))
            continue;
        seen.is_complete &= (methods[seen.count] = select_method(all.classes[i], link)) != NULL;
        seen.classes[seen.count] = all.classes[i];
        seen.shares[seen.count] = all.shares[i];
        seen.count += methods[seen.count] != NULL;
    }
    if (!seen.count || methods[0] == methods[1])
        try_method_guard(b, call, link,
                         seen.count ? methods[0]
                         : bound    ? select_method(bound, link)
                                    : NULL);

    float left = 1;
    for (unsigned i = 0; i < seen.count && b->block && !(call->results.count && !i); i++) {
        bool is_last = seen.is_complete && i + 1 == seen.count;
        if (!seen.is_complete &&
            (seen.shares[i] < MIN_SHARE || !builder_would_inline(b, methods[i])))
            continue;
        call_if(b, call, builder_is_exactly(b, receiver, seen.classes[i]),
                is_last ? 1 : 0.99F * seen.shares[i] / left, methods[i],
                (Knowledge){.cls = seen.classes[i], .is_exact = true});
        left -= 0.99F * seen.shares[i];
    }
}

static void call_selecting(Builder *b, PendingCall *call, Link link, bool is_profiled)
{
    check_receiver(b, call);
    if (!(link.bits & (LINK_VTABLE | LINK_INTERFACE))) {
        builder_call_method(b, link.method, call->arguments, &call->results);
        return;
    }
    Knowledge receiver = call->arguments.items[0]->known;
    const Method *method = receiver.cls ? select_method(receiver.cls, link) : NULL;
    if (method && (receiver.is_exact || (method->flags & ACC_FINAL))) {
        builder_call_method(b, method, call->arguments, &call->results);
        return;
    }
    if (is_profiled)
        try_profile(b, call, link);
    if (!b->block)
        return;
    Node *node = builder_call_node(b, link.bits & LINK_VTABLE ? IR_CALL_VIRTUAL : IR_CALL_INTERFACE,
                                   call->type, call->arguments);
    node->value = (int64_t)link.bits;
    builder_finish(b, &call->results, node);
}

static Link selecting_link(const Method *method)
{
    if (class_is_interface(method->holder))
        return (Link){(InterfaceLink){.tag = LINK_INTERFACE,
                                      .named_id = method->holder_id,
                                      .holder_id = method->holder_id,
                                      .index = method->index}
                          .bits};
    return method->dispatch_index == NOT_DISPATCHED
               ? (Link){.method = method}
               : (Link){(uint64_t)method->dispatch_index << LINK_TAG_BITS | LINK_VTABLE};
}

static Node *follow(Builder *b, Node *object, uint32_t offset, char kind)
{
    Node *value = witness_field(b, object, offset, kind, STABLE);
    return value ? value : builder_load(b, object, offset, kind, ALIAS_ONCE);
}

static void call_member(Builder *b, PendingCall *call, Node *member, bool selects);

static void call_form(Builder *b, PendingCall *call)
{
    check_receiver(b, call);
    Node *form = follow(b, call->arguments.items[0], known.method_handle_form, 'L');
    call_member(b, call, follow(b, form, known.lambda_form_entry, 'L'), false);
}

static void call_member(Builder *b, PendingCall *call, Node *member, bool selects)
{
    Node *id = follow(b, member, known.member_name_target, 'J');
    const Method *method = node_is_constant(id) ? method_by_id((uint64_t)id->value) : NULL;
    if (!method || ((method->traits & METHOD_POLYMORPHIC) && (method->flags & ACC_STATIC))) {
        builder_node_with(b, IR_STORE_THREAD, TYPE_VOID, id, offsetof(Thread, tiering.call_target));
        if (selects)
            check_receiver(b, call);
        Node *node = builder_call_node(b, IR_CALL_RUNTIME, call->type, call->arguments);
        node->value = selects ? HELPER_select_member : HELPER_call_member;
        builder_finish(b, &call->results, node);
        return;
    }
    builder_pin(b, method->holder);
    if (method->traits & METHOD_POLYMORPHIC)
        call_form(b, call);
    else if (method->flags & ACC_STATIC)
        builder_call_method(b, method, call->arguments, &call->results);
    else
        call_selecting(b, call, selects ? selecting_link(method) : (Link){.method = method}, false);
}

static void call_site(Builder *b, PendingCall *call, const Instruction *at)
{
    Node *state = witness_state(b, current_class(b), EXPECT_LOADED);
    if (!object_get_ref(b->t, &class_state_peek(b->t, current_class(b))->header, at->k)) {
        builder_trap(b, TRAP_SPECULATION);
        return;
    }
    Node *adapter = builder_load_once_set(b, state, (uint32_t)at->k);
    if (at->operation == DO_invoke_site_on)
        check_receiver(b, call);
    Node *appendix = follow(b, adapter, ARRAY_DATA_OFFSET + ADAPTER_APPENDIX * sizeof(Ref), 'L');
    APPEND(b->g->arena, call->arguments, appendix);
    call_member(b, call, follow(b, adapter, ARRAY_DATA_OFFSET + ADAPTER_MEMBER * sizeof(Ref), 'L'),
                false);
}

static void call_linked(Builder *b, PendingCall *call, const Instruction *at)
{
    Link link = witness_link(b);
    if (!b->block)
        return;
    if (at->operation == DO_invoke_static) {
        witness_state(b, link.method->holder, EXPECT_INITIALIZED);
        builder_call_method(b, link.method, call->arguments, &call->results);
    } else {
        call_selecting(b, call, link, true);
    }
}

void build_call(Builder *b)
{
    const Instruction *at = current_instruction(b);
    INVARIANT(instruction_info(at)->family == FAMILY_INVOKE);
    PendingCall call = {read_arguments(b, at),
                        .type = b->a->shape->instructions[b->a->position].result};
    if (!b->block)
        return;
    switch (at->operation) {
    case DO_invoke_basic:
        call_form(b, &call);
        break;
    case DO_invoke_foreign:
        builder_call_foreign(b, call.arguments, &call.results);
        break;
    case DO_invoke_site:
    case DO_invoke_site_on:
        call_site(b, &call, at);
        break;
    case DO_invoke_member:
    case DO_invoke_member_selecting: {
        INVARIANT(call.arguments.count);
        Node *member = call.arguments.items[--call.arguments.count];
        call_member(b, &call, member, at->operation == DO_invoke_member_selecting);
        break;
    }
    default:
        call_linked(b, &call, at);
    }
    b->block = NULL;
    if (!b->has_failed)
        builder_deliver(b, &call.results);
}
