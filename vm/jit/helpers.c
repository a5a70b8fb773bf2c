#include "jit/code/helpers.h"

#include "classes/dispatch.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "interp/interpreter.h"
#include "interp/slow_paths.h"
#include "jit/code/domain.h"
#include "jit/deoptimize.h"
#include "jit/frozen.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/stack_meter.h"
#include "runtime/variants.h"

static HelperOutcome unwind(Thread *t, Exit *exit)
{
    /* A continuation that leaves has moved `compiled` to the end of the run. */
    if (exception_is_death(t))
        return deoptimize_unwind(t, t->stack.frame->compiled);
    if (frame_site(&exit->pc)->catches)
        return deoptimize(t, exit);
    return deoptimize_unwind(t, frame_caller(&exit->pc));
}

/* Ends the calling frame's instruction with a result of this kind, or with the pending
 * exception. */
static HelperOutcome finish(Thread *t, Exit *exit, uint64_t result, char kind)
{
    if (UNLIKELY(exception_pending(t)))
        return unwind(t, exit);
    return UNLIKELY(t->stack.frame->is_stale) ? deoptimize_after(t, exit, result, kind)
                                              : (HelperOutcome){result, 0};
}

HelperOutcome helper_resume(Thread *t, Exit *exit)
{
    const Piece *piece = (const Piece *)exit_argument(exit, 1);
    frozen_fill(t, piece, &exit->pc);
    helper_begin(t, exit);
    return finish(t, exit, helper_result(piece->end.bits, piece->end.kind), piece->end.kind);
}

HelperOutcome helper_catch(Thread *t, Exit *exit)
{
    helper_begin(t, exit);
    return deoptimize(t, exit);
}

/* Compiled code did the load that acquired the MethodData, and ThreadSanitizer cannot see that. */
RACES HelperOutcome helper_interpret(Thread *t, Exit *exit)
{
    const MethodData *data = exit_callee(exit);
    Frame *transition = t->stack.frame;
    helper_begin(t, exit);
    Slot *slots = interpreter_open_call(t, data->method);
    if (!slots)
        return unwind(t, exit);
    interpreter_mark_passage(t);
    for (unsigned i = 0; i < data->argument_count; i++) {
        uint64_t bits = exit_argument(exit, i);
        *slots++ = (Slot)bits;
        if (kind_slots(data->arguments[i]) == 2)
            *slots++ = (Slot)(bits >> 32);
    }
    char kind = data->result;
    uint64_t result = interpreter_close_call(t, data->method, transition);
    return finish(t, exit, helper_result(result, kind), kind);
}

static Object *receiver_of(const Thread *t, const Exit *exit)
{
    return ref_decode(t, (Ref)exit_argument(exit, 0));
}

/* Has the stub go on into a method. That is NULL if an exception is pending. */
static HelperOutcome call(Thread *t, Exit *exit, const Method *method)
{
    if (!method)
        return unwind(t, exit);
    method = variant_method(t->isolate, method);
    MethodData *data = profile_find(t, method);
    if (data || (data = domain_method(t->isolate->tiering.domain, method)))
        return (HelperOutcome){(uintptr_t)data, OUTCOME_CALL};
    exception_throw_out_of_memory(t, "Metaspace");
    return unwind(t, exit);
}

static HelperOutcome call_selected(Thread *t, Exit *exit, const Class *receiver,
                                   const Method *method)
{
    HelperOutcome outcome = call(t, exit, method);
    if (outcome.next == OUTCOME_CALL)
        domain_add_selection(t->isolate->tiering.domain, receiver, exit_scratch(exit, 0),
                             (MethodData *)outcome.value);
    return outcome;
}

HelperOutcome helper_select_virtual(Thread *t, Exit *exit)
{
    const Class *receiver = object_class(receiver_of(t, exit));
    helper_begin(t, exit);
    return call_selected(t, exit, receiver,
                         receiver->vtable[exit_scratch(exit, 0) >> LINK_TAG_BITS]);
}

HelperOutcome helper_select_interface(Thread *t, Exit *exit)
{
    const Class *receiver = object_class(receiver_of(t, exit));
    helper_begin(t, exit);
    return call_selected(t, exit, receiver,
                         slow_select(t, receiver, (Link){exit_scratch(exit, 0)}));
}

/* As the interpreter's invoke_member. */
static HelperOutcome call_member(Thread *t, Exit *exit, const Method *method)
{
    if (method && !(method->flags & ACC_STATIC) && !receiver_of(t, exit)) {
        exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION);
        method = NULL;
    }
    if (method && (method->traits & METHOD_POLYMORPHIC) && (method->flags & ACC_STATIC)) {
        slow_throw_linker(t, method);
        method = NULL;
    }
    if (method && (method->traits & METHOD_POLYMORPHIC)) {
        const Object *form = object_get_ref(t, receiver_of(t, exit), known.method_handle_form);
        const Object *member = object_get_ref(t, form, known.lambda_form_entry);
        method = method_by_id(FIELD(member, const uint64_t, known.member_name_target));
    }
    return call(t, exit, method);
}

HelperOutcome helper_call_member(Thread *t, Exit *exit)
{
    helper_begin(t, exit);
    return call_member(t, exit, method_by_id(t->tiering.call_target));
}

HelperOutcome helper_select_member(Thread *t, Exit *exit)
{
    const Class *receiver = object_class(receiver_of(t, exit));
    helper_begin(t, exit);
    return call_member(t, exit, dispatch_select(t, receiver, method_by_id(t->tiering.call_target)));
}

HelperOutcome helper_new_nested(Thread *t, Exit *exit)
{
    int32_t lengths[UINT8_MAX];
    unsigned count = (unsigned)exit_argument(exit, 1);
    for (unsigned i = 0; i < count; i++)
        lengths[i] = (int32_t)exit_argument(exit, 2 + i);
    helper_begin(t, exit);
    const Object *array =
        heap_alloc_nested(t, (const Class *)exit_argument(exit, 0), lengths, count);
    return finish(t, exit, ref_encode(t, array), 'L');
}

HelperOutcome helper_call_foreign(Thread *t, Exit *exit)
{
    char kind = (char)exit->words[1];
    helper_begin(t, exit);
    uint64_t result = library_call_foreign(t, (Ref)exit->words[0], exit->words + 2);
    return finish(t, exit, helper_result(result, kind), kind);
}

HelperOutcome helper_end_c(Thread *t, Exit *exit)
{
    char kind = (char)exit_scratch(exit, 0);
    blocking_end(t);
    t->library.native_depth--;
    return finish(t, exit, helper_result(exit_scratch(exit, 1), kind), kind);
}

HelperOutcome helper_attend(Thread *t, Exit *exit)
{
    helper_begin(t, exit);
    if (exit_scratch(exit, 0) && (const char *)exit < t->carrier.c_stack_limit &&
        !stack_meter_extend_c(t, exit))
        exception_throw_stack_overflow(t);
    else
        slow_attend(t);
    return exception_pending(t)       ? unwind(t, exit)
           : t->stack.frame->is_stale ? deoptimize(t, exit)
                                      : (HelperOutcome){0};
}

HelperOutcome helper_allocate(Thread *t, Exit *exit)
{
    const Class *cls = (const Class *)exit_scratch(exit, 0);
    helper_begin(t, exit);
    Object *object = class_is_array(cls) ? heap_alloc_array(t, cls, (int32_t)exit_scratch(exit, 1))
                                         : heap_alloc(t, cls);
    if (!object)
        return unwind(t, exit);
    size_t size = heap_object_size(object);
    heap_refs_stored(t, (const Ref *)object,
                     (size < UNBARRED_BYTES ? size : UNBARRED_BYTES) / sizeof(Ref));
    return (HelperOutcome){ref_encode(t, object), 0};
}

HelperOutcome helper_lock(Thread *t, Exit *exit)
{
    helper_begin(t, exit);
    Object *object = ref_decode(t, (Ref)exit_scratch(exit, 0));
    if (!monitor_may_unmount(t))
        monitor_enter_slow(t, object);
    else if (!monitor_enter_soon(t, object)) /* A frame cannot be frozen with its registers. */
        return deoptimize(t, exit);
    return finish(t, exit, 0, 'V');
}

HelperOutcome helper_unlock(Thread *t, Exit *exit)
{
    (void)exit;
    monitor_exit_slow(t, ref_decode(t, t->stack.locks[t->stack.lock_count - 1].object));
    return (HelperOutcome){0};
}

HelperOutcome helper_is_subtype(Thread *t, Exit *exit)
{
    (void)t;
    return (HelperOutcome){class_is_subtype((const Class *)exit_scratch(exit, 0),
                                            (const Class *)exit_scratch(exit, 1)),
                           0};
}
