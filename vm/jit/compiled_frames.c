/* Entering compiled code, and reading its frames; see interp/compiled.h. */
#include "classfile/descriptor.h"
#include "interp/interpreter.h"
#include "jit/code/code_cache.h"
#include "jit/code/domain.h"
#include "jit/deoptimize.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"

static size_t gather_arguments(const Compiled *code, Slot *slots, uint64_t *arguments)
{
    const MethodData *data = code->data;
    if (code->position != METHOD_ENTRY) {
        arguments[0] = (uintptr_t)slots;
        return 1;
    }
    for (unsigned i = 0; i < data->argument_count; i++) {
        arguments[i] = *slots++;
        if (kind_slots(data->arguments[i]) == 2)
            arguments[i] |= (uint64_t)*slots++ << 32;
    }
    return data->argument_count;
}

void compiled_run(Thread *t, const Compiled *code, Slot *slots)
{
    uint64_t arguments[MAX_ARGUMENTS];
    size_t count = gather_arguments(code, slots, arguments);
    char kind = code->data->result;
    Frame *caller = t->stack.frame;
    interpreter_push_caller(t, slots);
    uint64_t result = stub_enter(t, code->entry, arguments, count);
    if (caller[-1].method)
        return; /* Deoptimisation has left frames to go on with. */
    t->stack.frame = caller;
    if (exception_pending(t)) {
        frame_clear_arguments(caller, slots);
        return;
    }
    Slot *to = &caller->slots[caller->ip++->a];
    if (kind != 'V')
        to[0] = (Slot)result;
    if (kind_slots(kind) == 2)
        to[1] = (Slot)(result >> 32);
}

bool compiled_next_frame(FrameIterator *it)
{
    if (it->compiled && it->scope) {
        const Scope *inner = &frame_code(it->compiled)->scopes[it->scope];
        it->position = inner->call_position;
        it->scope = inner->parent;
    } else {
        const FramePc *frame = it->compiled ? frame_caller(it->compiled) : it->frame->compiled;
        it->compiled = *frame == stub_entered ? NULL : frame;
        if (!it->compiled)
            return false;
        it->position = frame_site(frame)->position;
        it->scope = frame_site(frame)->scope;
    }
    it->method = frame_code(it->compiled)->scopes[it->scope].data->method;
    return true;
}

Slot compiled_frame_slot(const FrameIterator *it, unsigned index, Slot otherwise)
{
    const Compiled *code = frame_code(it->compiled);
    const CodeSite *site = frame_site(it->compiled);
    if (!site->locations)
        return otherwise;
    const ValueLocation *each = &code->locations[site->locations];
    for (uint32_t scope = site->scope; scope != it->scope; scope = code->scopes[scope].parent)
        each = locations_skip(each);
    for (; each->width != WIDTH_END; each++)
        if (each->target == index && each->place != IN_VIRTUAL)
            return (Slot)location_read(it->compiled, *each);
    return otherwise;
}

void compiled_visit_frame_refs(const void *machine_frame, void (*visit)(void *context, Ref *slot),
                               void *context)
{
    const FramePc *frame = machine_frame;
    const Compiled *code = frame_code(frame);
    const CodeSite *site = frame_site(frame);
    for (uint32_t word = 0; word < code->frame_words; word++)
        if ((code->maps[site->map + word / 8] >> word % 8 & 1) && (Ref)*frame_word(frame, word))
            visit(context, (Ref *)frame_word(frame, word));
    for (unsigned reg = 0; site->register_refs >> reg; reg++)
        if ((site->register_refs >> reg & 1) && (Ref)*frame_register(frame, reg))
            visit(context, (Ref *)frame_register(frame, reg));
}

void compiled_visit_refs(const Frame *frame, void (*visit)(void *context, Ref *slot), void *context)
{
    for (const FramePc *each = frame->compiled; *each != stub_entered; each = frame_caller(each))
        compiled_visit_frame_refs(each, visit, context);
}

size_t compiled_frame_classes(const FrameIterator *it, const Class *const **classes)
{
    if (!it->compiled || it->scope)
        return 0;
    *classes = frame_code(it->compiled)->classes;
    return frame_code(it->compiled)->mortal_count;
}

/* Does not take the domain's lock, since the crashed thread may hold it. */
static const Compiled *code_at(const Domain *domain, uintptr_t pc)
{
    const Compiled *code = domain && code_cache_contains(pc) ? domain->codes : NULL;
    while (code && pc - (uintptr_t)code->entry >= code->code_bytes)
        code = code->next;
    return code;
}

const Method *compiled_expose_frames(Thread *t, uintptr_t pc, uintptr_t stack_pointer,
                                     bool is_calling)
{
    const Compiled *code = code_at(t->isolate->tiering.domain, pc);
    const uint8_t *next = (const uint8_t *)pc;
    FramePc *frame = frame_at_stack_pointer(stack_pointer);
    if (!code)
        return NULL;
    if (is_calling && is_site_marker(next)) {
        t->stack.frame->compiled = frame;
        return NULL;
    }
    t->stack.frame->compiled =
        frame_above(frame, frame_is_open(code->entry, next) ? code->frame_words : 0);
    return code->data->method;
}
