/* Entering compiled code, and reading its frames; see interp/compiled.h. */
#include "classfile/descriptor.h"
#include "interp/interpreter.h"
#include "jit/code/code_cache.h"
#include "jit/code/domain.h"
#include "jit/deoptimize.h"
#include "jit/frozen.h"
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

static inline void enter(Thread *t, const void *entry, const uint64_t *arguments, size_t count,
                         char kind, Slot *slots)
{
    Frame *caller = t->stack.frame;
    interpreter_push_caller(t, slots);
    uint64_t result = stub_enter(t, entry, arguments, count);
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

void compiled_run(Thread *t, const Compiled *code, Slot *slots)
{
    uint64_t arguments[MAX_ARGUMENTS];
    size_t count = gather_arguments(code, slots, arguments);
    enter(t, code->entry, arguments, count, code->data->result, slots);
}

char compiled_thaw(Thread *t, const Chunk *chunk, CallEnd end)
{
    if (UNLIKELY(!t->tiering.class_data)) /* This carrier has not had a tick yet. */
        t->tiering.class_data = t->isolate->tiering.domain->class_data;
    Piece piece = frozen_choose(t, chunk, end);
    uint64_t arguments[REGISTER_ARGUMENTS] = {piece.words * sizeof(uint64_t), (uintptr_t)&piece};
    enter(t, stub_thaw, arguments, 2, piece.result, t->stack.frame->slots);
    return piece.result;
}

void compiled_first_scope(FrameIterator *it, const void *machine_frame)
{
    const CodeSite *site = frame_site(machine_frame);
    it->position = site->position;
    it->scope = site->scope;
    it->method = frame_code(machine_frame)->scopes[it->scope].data->method;
}

bool compiled_next_scope(FrameIterator *it, const void *machine_frame)
{
    if (!it->scope)
        return false;
    const Scope *scopes = frame_code(machine_frame)->scopes;
    it->position = scopes[it->scope].call_position;
    it->scope = scopes[it->scope].parent;
    it->method = scopes[it->scope].data->method;
    return true;
}

bool compiled_next_frame(FrameIterator *it)
{
    if (it->compiled && compiled_next_scope(it, it->compiled))
        return true;
    const FramePc *frame = it->compiled ? frame_caller(it->compiled) : it->frame->compiled;
    it->compiled = *frame == stub_entered ? NULL : frame;
    if (it->compiled)
        compiled_first_scope(it, frame);
    return it->compiled != NULL;
}

Slot compiled_frame_slot(const void *machine_frame, uint32_t scope, unsigned index, Slot otherwise)
{
    const Compiled *code = frame_code(machine_frame);
    const CodeSite *site = frame_site(machine_frame);
    if (!site->locations)
        return otherwise;
    const ValueLocation *each = &code->locations[site->locations];
    for (uint32_t at = site->scope; at != scope; at = code->scopes[at].parent)
        each = locations_skip(each);
    for (; each->width != WIDTH_END; each++)
        if (each->target == index && each->place != IN_VIRTUAL)
            return (Slot)location_read(machine_frame, *each);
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

size_t compiled_frame_classes(const void *machine_frame, const Class *const **classes)
{
    *classes = frame_code(machine_frame)->classes;
    return frame_code(machine_frame)->mortal_count;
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
