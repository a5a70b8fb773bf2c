#include "interp/slow_paths.h"

#include <string.h>

#include "classes/constants.h"
#include "classes/dispatch.h"
#include "classes/link.h"
#include "classes/resolve.h"
#include "classes/state.h"
#include "classfile/descriptor.h"
#include "classfile/opcode.h"
#include "gc/heap.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

bool slow_link(Thread *t)
{
    const Frame *frame = t->stack.frame;
    const Class *cls = frame->method->holder;
    const uint8_t *at = frame_bytecode(frame);
    unsigned index = *at == OP_ldc ? at[1] : read_u16(at + 1);
    switch (frame->ip->operation) {
    case DO_load_constant:
        return constants_resolve(t, cls, index) != NULL;
    case DO_invoke_site:
    case DO_invoke_site_on:
        return constants_link_call_site(t, cls, index, (uint32_t)frame->ip->k);
    default:
        return resolve_link(t, cls, index, slots_use_of(method_name(frame->method), *at)).bits != 0;
    }
}

bool slow_attend(Thread *t)
{
    carrier_set_poise(&t->carrier, POISE_POLL);
    bool is_alive = thread_attend(t);
    carrier_set_poise(&t->carrier, POISE_NONE);
    return is_alive && threads_deliver_stop(t);
}

bool slow_load_dynamic(Thread *t)
{
    const Frame *frame = t->stack.frame;
    const Instruction *ip = frame->ip;
    const Object *constant = constants_resolve(t, frame->method->holder, ip->b);
    if (exception_pending(t))
        return false;
    char kind = (char)ip->c;
    Value value =
        kind == 'L' ? (Value){.j = ref_encode(t, constant)} : library_unbox(kind, constant);
    memcpy(&frame->slots[ip->a], &value, kind_slots(kind) * sizeof(Slot));
    return true;
}

bool slow_call_foreign(Thread *t)
{
    const Frame *frame = t->stack.frame;
    const Instruction *ip = frame->ip;
    const char *descriptor =
        constant_member(frame->method->holder->file, read_u16(frame_bytecode(frame) + 1))
            .descriptor;
    uint64_t arguments[ip->c - ip->b + 1];
    const char *type = descriptor + 1;
    for (unsigned slot = ip->b, count = 0; slot < ip->c; type = descriptor_next(type), count++) {
        arguments[count] = frame->slots[slot++];
        if (kind_slots(*type) == 2)
            arguments[count] |= (uint64_t)frame->slots[slot++] << 32;
    }
    size_t result_slots = kind_slots(*descriptor_return(descriptor));
    uint64_t result = library_call_foreign(t, frame->slots[ip->c], arguments);
    if (!exception_pending(t))
        memcpy(&frame->slots[ip->a], &result, result_slots * sizeof(Slot));
    return !exception_pending(t);
}

Object *slow_new_object(Thread *t, const Class *cls)
{
    if (cls->flags & ACC_ABSTRACT) {
        HANDLE_SCOPE(t);
        exception_throw(t, JDK_INSTANTIATION_ERROR, "%s", describe_class(t, cls));
        return NULL;
    }
    return class_initialize(t, cls, TRIGGER_NEW) ? heap_alloc(t, cls) : NULL;
}

const Method *slow_select(Thread *t, const Class *receiver, Link link)
{
    InterfaceLink parts = {link.bits};
    if (class_is_subtype(receiver, class_table[parts.named_id]))
        return dispatch_select(t, receiver, &class_table[parts.holder_id]->methods[parts.index]);
    dispatch_throw_not_implemented(t, receiver, class_table[parts.named_id]);
    return NULL;
}

void slow_throw_unrunnable(Thread *t, const Method *method, const Slot *args)
{
    if (!(method->flags & ACC_ABSTRACT)) {
        exception_throw_out_of_memory(t, "Metaspace: no room for a method's code");
        return;
    }
    const Frame *frame = t->stack.frame;
    const Method *resolved = method;
    if (frame->method && frame->ip->operation == DO_invoke_virtual) {
        const Class *from = frame->method->holder;
        MemberRef ref = constant_member(from->file, read_u16(frame_bytecode(frame) + 1));
        resolved =
            dispatch_lookup(resolve_class_if_known(t, from, ref.owner), ref.name, ref.descriptor);
    }
    dispatch_throw_abstract(t, object_class(ref_decode(t, args[0])), resolved, method);
}

bool slow_begin_locking(Thread *t)
{
    const Method *method = t->stack.frame->method;
    Object *object = method->flags & ACC_STATIC ? class_mirror(t, method->holder)
                                                : ref_decode(t, t->stack.frame->slots[0]);
    return object && (monitor_try_enter(t, object, ref_encode(t, object)) ||
                      monitor_enter_for_code(t, object));
}

/* Releases what the frame has locked, and says whether that was just the method's own monitor. */
static bool release_locks(Thread *t, const Frame *frame)
{
    const Method *method = frame->method;
    uint32_t on_entry = frame->slots[method->code->lock_slot];
    bool balanced = t->stack.lock_count == on_entry + ((method->flags & ACC_SYNCHRONIZED) != 0);
    monitor_release_to(t, on_entry);
    return balanced;
}

/* JVMS 2.11.10 lets a VM insist on structured locking, and HotSpot does. */
static bool throw_unbalanced(Thread *t)
{
    exception_throw_plain(t, JDK_ILLEGAL_MONITOR_STATE_EXCEPTION);
    return false;
}

bool slow_end_locking(Thread *t)
{
    return release_locks(t, t->stack.frame) || throw_unbalanced(t);
}

bool slow_monitor_exit(Thread *t)
{
    const Frame *frame = t->stack.frame;
    Ref ref = frame->slots[frame->ip->a];
    for (uint32_t i = t->stack.lock_count; i > frame->slots[frame->ip->b]; i--)
        if (t->stack.locks[i - 1].object == ref)
            return monitor_exit_slow(t, ref_decode(t, ref));
    return throw_unbalanced(t);
}

void slow_throw_linker(Thread *t, const Method *method)
{
    exception_throw(t, JDK_UNSATISFIED_LINK_ERROR,
                    "Atoll does not support a handle to MethodHandle.%s", method_name(method));
}

void slow_throw_index(Thread *t, const Object *array, int32_t index)
{
    exception_throw(t, JDK_ARRAY_INDEX_EXCEPTION, "Index %d out of bounds for length %d", index,
                    array_length(array));
}

void slow_throw_cast(Thread *t, const Class *cls, const Class *target)
{
    HANDLE_SCOPE(t);
    exception_throw(t, JDK_CLASS_CAST_EXCEPTION, "class %s cannot be cast to class %s (%s)",
                    describe_class(t, cls), describe_class(t, target),
                    describe_locations(t, cls, target));
}

void slow_throw_receiver(Thread *t, const Class *cls, const Class *interface)
{
    HANDLE_SCOPE(t);
    exception_throw(t, JDK_ILLEGAL_ACCESS_ERROR,
                    "Receiver class %s must be the current class or a subtype of interface %s",
                    describe_class(t, cls), describe_class(t, interface));
}

void slow_throw_array_store(Thread *t, const Class *cls)
{
    HANDLE_SCOPE(t);
    exception_throw(t, JDK_ARRAY_STORE_EXCEPTION, "%s", describe_class(t, cls));
}

/* If the catch type cannot be resolved, that error takes the place of the pending exception. */
static bool catches(Thread *t, const Frame *frame, const Handler *handler)
{
    const Class *cls = __atomic_load_n(&frame->links[handler->catch_link].cls, __ATOMIC_ACQUIRE);
    if (!cls) {
        HANDLE_SCOPE(t);
        Handle thrown = handle_new(t, exception_catch(t));
        cls = resolve_class(t, frame->method->holder, handler->catch_type);
        exception_raise(t, handle_get(thrown));
    }
    return cls && object_is_instance(t->exception, cls);
}

static const Handler *find_handler(Thread *t, const Frame *frame)
{
    const Code *code = frame->method->code;
    size_t position = frame_position(frame);
    for (uint32_t i = 0; i < code->handler_count && !exception_is_death(t); i++) {
        const Handler *handler = &code_handlers(code)[i];
        if (position >= handler->first && position < handler->end &&
            (!handler->catch_type || catches(t, frame, handler)))
            return handler;
    }
    return NULL;
}

bool slow_unwind(Thread *t)
{
    /* Poll here, because a handler that throws to itself makes a loop with no branch to poll at. */
    if (!exception_is_death(t))
        thread_poll(t);
    for (Frame *frame = t->stack.frame; frame->method; t->stack.frame = ++frame) {
        const Code *code = frame->method->code;
        const Handler *handler = find_handler(t, frame);
        if (handler) {
            frame->slots[code_exception_slot(code)] = ref_encode(t, exception_catch(t));
            frame->ip = code->instructions + handler->target;
            return true;
        }
        if (code->instructions[0].operation == DO_begin_locking && !exception_is_death(t)) {
            bool had_entered =
                frame->ip != code->instructions && frame->ip->operation != DO_end_locking;
            if (!release_locks(t, frame) && had_entered) {
                exception_catch(t);
                throw_unbalanced(t);
            }
        }
        frame_clear_arguments(frame + 1, frame->slots);
    }
    return false;
}
