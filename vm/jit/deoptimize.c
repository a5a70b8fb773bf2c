#include "jit/deoptimize.h"

#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "interp/interpreter.h"
#include "runtime/exception.h"

/* How a frame's instruction has ended. If kind is 0 it has not, and the interpreter runs it. */
typedef struct {
    uint64_t result;
    char kind;
} Ending;

typedef struct {
    Thread *t;
    const FramePc *frame;
    const Compiled *code;
    Object **objects; /* Handles of the virtual objects, in their order. */
    bool is_stale;
} Rebuild;

uint64_t location_read(const FramePc *frame, ValueLocation location)
{
    return location.place == IN_REGISTER ? *frame_register(frame, location.index)
           : location.place == IN_FRAME  ? *frame_word(frame, location.index)
                                         : frame_code(frame)->constants[location.index];
}

static void copy_values(const Rebuild *r, const ValueLocation *each, char *to, size_t scale)
{
    for (; each->width != WIDTH_END; each++) {
        uint64_t bits = each->place == IN_VIRTUAL ? ref_encode(r->t, r->objects[each->index])
                                                  : location_read(r->frame, *each);
        memcpy(to + each->target * scale, &bits, 1U << each->width);
    }
}

/* Allocates the virtual objects. The program believes that it has them already, so they may exceed
 * the heap's limit. If there is still no room, they are null and OutOfMemoryError is pending. */
static void make_objects(Rebuild *r, const ValueLocation *first)
{
    Thread *t = r->t;
    Handle thrown = handle_new(t, exception_is_death(t) ? NULL : exception_catch(t));
    bool was_in_error = t->in_error;
    t->in_error = true;
    r->objects = t->stack.handle_top;
    for (const ValueLocation *each = first; each->width != WIDTH_END; each = locations_skip(each)) {
        uint64_t shape = location_read(r->frame, *each);
        const Class *cls = class_table[(uint32_t)shape];
        handle_new(t, exception_pending(t)  ? NULL
                      : class_is_array(cls) ? heap_alloc_array(t, cls, (int64_t)(shape >> 32))
                                            : heap_alloc(t, cls));
    }
    t->in_error = was_in_error;
    if (!exception_pending(t))
        t->exception = handle_get(thrown);

    Object *const *object = r->objects;
    for (const ValueLocation *each = first; each->width != WIDTH_END;
         each = locations_skip(each), object++) {
        if (!*object)
            continue;
        copy_values(r, each + 1, (char *)*object, 1);
        heap_refs_stored(t, (const Ref *)*object, heap_object_size(*object) / sizeof(Ref));
    }
}

/* Pushes a scope's frame, after those of its callers, and returns its slots. */
static Slot *push_frames(const Rebuild *r, uint32_t scope, uint32_t position,
                         const ValueLocation *values, Slot *slots)
{
    const Scope *own = &r->code->scopes[scope];
    if (scope) {
        slots = push_frames(r, own->parent, own->call_position, locations_skip(values), slots);
        slots += r->t->stack.frame->ip->b;
    }
    /* A stale frame's profile may be in a domain that the isolate has left. */
    interpreter_push_frame(r->t, own->data->method, r->is_stale ? NULL : own->data, position,
                           slots);
    memset(slots, 0, own->data->method->frame_slots * sizeof *slots);
    copy_values(r, values, (char *)slots, sizeof *slots);
    return slots;
}

static void rebuild(Thread *t, const FramePc *frame, const FramePc *caller, Ending ending)
{
    HANDLE_SCOPE(t);
    Handle object = handle_new(t, ending.kind == 'L' ? ref_decode(t, (Ref)ending.result) : NULL);
    Rebuild r = {t, frame, .code = frame_code(frame)};
    const CodeSite *site = frame_site(frame);
    const ValueLocation *values = &r.code->locations[site->locations];
    const ValueLocation *objects = locations_skip(values);
    for (uint32_t scope = site->scope; scope; scope = r.code->scopes[scope].parent)
        objects = locations_skip(objects);
    make_objects(&r, objects);

    Slot *slots = t->stack.frame->slots;
    r.is_stale = t->stack.frame->is_stale;
    t->stack.frame->compiled = (void *)caller;
    if (*caller == stub_entered) {
        t->stack.frame++;
    } else {
        interpreter_push_caller(t, slots);
        interpreter_mark_passage(t);
    }
    slots = push_frames(&r, site->scope, site->position, values, slots);
    if (!ending.kind || exception_pending(t))
        return;
    uint64_t result = ending.kind == 'L' ? ref_encode(t, handle_get(object)) : ending.result;
    memcpy(&slots[t->stack.frame->ip++->a], &result, kind_slots(ending.kind) * sizeof(Slot));
}

/* If the interpreter called this frame, it takes the new frames as its own. Otherwise they run in a
 * new interpreter, whose result goes to the compiled caller. If that is stale, its turn is next. */
static HelperOutcome leave(Thread *t, const FramePc *frame, Ending ending)
{
    Frame *transition = t->stack.frame;
    do {
        const FramePc *caller = frame_caller(frame);
        char kind = frame_code(frame)->data->result;
        rebuild(t, frame, caller, ending);
        if (*caller == stub_entered)
            return (HelperOutcome){0, (uintptr_t)caller};
        ending = (Ending){helper_result(interpreter_close_call(t, NULL, transition), kind), kind};
        if (exception_pending(t))
            return deoptimize_unwind(t, caller);
        frame = caller;
    } while (transition->is_stale);
    return (HelperOutcome){ending.result, (uintptr_t)frame};
}

HelperOutcome deoptimize(Thread *t, Exit *exit)
{
    return leave(t, &exit->pc, (Ending){0});
}

HelperOutcome deoptimize_after(Thread *t, Exit *exit, uint64_t result, char kind)
{
    return leave(t, &exit->pc, (Ending){result, kind});
}

HelperOutcome deoptimize_unwind(const Thread *t, const FramePc *frame)
{
    for (; *frame != stub_entered; frame = frame_caller(frame))
        if (frame_site(frame)->catches && !exception_is_death(t))
            return (HelperOutcome){0, (uintptr_t)frame | OUTCOME_CATCH};
    return (HelperOutcome){0, (uintptr_t)frame};
}
