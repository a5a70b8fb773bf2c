/* What becomes of compiled code when an agent replaces methods; see interp/compiled.h.
 *
 * An isolate that diverges moves to a domain of its own, so no neighbour loses code or runs the
 * agent's. Only there does the compiler list the methods that each piece of code has bound. */
#include "jit/replacement.h"
#include "jit/code/domain_pool.h"
#include "jit/code/facts.h"
#include "jit/code/helpers.h"
#include "jit/code/machine_frame.h"
#include "jit/code/reclaim.h"
#include "jit/queue.h"
#include "os/lock.h"
#include "runtime/variants.h"

#define EACH_FRAME(frame, thread) \
    for (Frame *frame = (thread)->stack.frame; frame < (thread)->stack.frames_end; frame++)

static bool is_compiled(const Frame *frame)
{
    return !frame->method && frame->compiled;
}

/* Java code runs above an allocation only to make the exception that will end it. */
bool compiled_can_be_left(const Isolate *isolate)
{
    EACH_THREAD (thread, isolate) {
        const Frame *frame = thread->stack.frame;
        if (frame < thread->stack.frames_end && is_compiled(frame) &&
            frame_site(frame->compiled)->allocates)
            return false;
    }
    return true;
}

static Ref forget_object(__attribute__((unused)) void *context, __attribute__((unused)) Ref ref)
{
    return 0;
}

bool compiled_diverge(const Thread *t)
{
    Isolate *isolate = t->isolate;
    if (!isolate->tiering.domain)
        return true;
    Domain *own = domain_pool_create_private(isolate);
    if (!own)
        return false;
    queue_forget(isolate);
    compiled_sweep_held(isolate, t->heap_base, forget_object, NULL);
    facts_forget(t->heap_base);
    EACH_THREAD (thread, isolate) {
        thread->tiering.class_data = thread->tiering.profiles = NULL;
        thread->tiering.ticks_left = 0;
        EACH_FRAME (frame, thread) {
            frame->data = NULL;
            if (is_compiled(frame))
                frame->is_stale = true;
        }
    }
    domain_pool_move(isolate, own);
    compiled_leave_former_domain(isolate);
    return true;
}

void compiled_leave_former_domain(Isolate *isolate)
{
    if (!isolate->tiering.has_former_frames || isolate->tiering.has_frozen_code)
        return;
    EACH_THREAD (thread, isolate)
        EACH_FRAME (frame, thread)
            if (is_compiled(frame) && frame->is_stale)
                return;
    domain_pool_leave_former(isolate);
}

static bool is_replaced(const Isolate *isolate, const MethodData *data)
{
    const Method *method = data->method;
    return variant_method(isolate, &class_identity(method->holder)->methods[method->index]) !=
           method;
}

static bool is_stale(const Isolate *isolate, const Compiled *code)
{
    for (uint32_t i = 0; i < code->bound_count; i++)
        if (is_replaced(isolate, code->bound[i]))
            return true;
    return false;
}

bool replacement_has_outdated(const Isolate *isolate, const Compiled *code)
{
    return code->is_private ? is_stale(isolate, code) : isolate->tiering.former != NULL;
}

/* A callee returns to its compiled caller unseen, so a whole run of frames goes stale with any. */
static void mark_stale_frames(const Isolate *isolate, const Thread *thread)
{
    EACH_FRAME (frame, thread) {
        if (!is_compiled(frame))
            continue;
        for (const FramePc *each = frame->compiled; *each != stub_entered && !frame->is_stale;
             each = frame_caller(each))
            frame->is_stale = is_stale(isolate, frame_code(each));
    }
}

static void forget_selections(const Isolate *isolate, Domain *domain, ClassData *data)
{
    for (uint32_t i = 0; i < data->cls->vtable_length; i++)
        if (data->vtable[i] && is_replaced(isolate, data->vtable[i]))
            data->vtable[i] = NULL;
    for (size_t i = 0; i < SELECTION_BUCKETS; i++) {
        const CachedSelection *each = data->selections[i];
        while (each && !is_replaced(isolate, each->target))
            each = each->next;
        if (each)
            domain_empty_bucket(domain, data, i);
    }
}

void compiled_methods_replaced(Isolate *isolate)
{
    Domain *domain = isolate->tiering.domain;
    if (!domain)
        return;
    compiled_leave_former_domain(isolate);
    lock_acquire(&domain->lock);
    domain->replacements++;
    EACH_THREAD (thread, isolate)
        mark_stale_frames(isolate, thread);
    for (Compiled *code = domain->codes; code; code = code->next)
        if (!code->is_replaced && is_stale(isolate, code))
            domain_withdraw(code);
    for (ClassData *data = domain->classes; data; data = data->next)
        forget_selections(isolate, domain, data);
    reclaim_domain(domain, isolate, 0);
    lock_release(&domain->lock);
}
