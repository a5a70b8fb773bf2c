/* Implements runtime/frames.h. This file knows the interpreter's frames; the header is in
 * vm/runtime so that code below the interpreter can walk a stack. */
#include "runtime/frames.h"

#include "interp/compiled.h"

FrameIterator frames_of(const Thread *t)
{
    return (FrameIterator){.next = t->stack.frame, .end = t->stack.frames_end};
}

bool frames_next(FrameIterator *it)
{
    if (it->compiled && compiled_next_frame(it))
        return true;
    while (it->next < it->end) {
        it->frame = it->next++;
        if ((it->method = it->frame->method) || (it->frame->compiled && compiled_next_frame(it)))
            return true;
    }
    return false;
}

static FramePlace place_of(const FrameIterator *it)
{
    return (FramePlace){it->method, it->method->flags & ACC_NATIVE ? 0
                                    : it->compiled                 ? it->position
                                                   : (uint32_t)frame_position(it->frame)};
}

int frames_place_bci(FramePlace place)
{
    return place.method->flags & ACC_NATIVE ? -1 : code_bcis(place.method->code)[place.position];
}

int frames_bci(const FrameIterator *it)
{
    return frames_place_bci(place_of(it));
}

uint32_t frames_take(FrameIterator *it, FramePlace *places, uint32_t capacity)
{
    uint32_t count = 0;
    while (it->method && count < capacity) {
        if (!(it->method->traits & METHOD_HIDDEN))
            places[count++] = place_of(it);
        if (!frames_next(it))
            it->method = NULL;
    }
    return count;
}

Slot frames_local(const FrameIterator *it, unsigned index)
{
    return it->compiled ? compiled_frame_slot(it, index, 0) : it->frame->slots[index];
}

uint32_t frames_lock_count(const FrameIterator *it)
{
    if (it->method->code->instructions[0].operation != DO_begin_locking)
        return UINT32_MAX;
    unsigned slot = it->method->code->lock_slot;
    return it->compiled ? compiled_frame_slot(it, slot, UINT32_MAX) : it->frame->slots[slot];
}

FrameMark frames_mark(FrameIterator it)
{
    FrameMark mark = {it.method, 0};
    while (frames_next(&it))
        mark.depth++;
    return mark;
}

bool frames_is_live(const Thread *t, FrameMark mark)
{
    FrameIterator it = frames_of(t);
    uint32_t depth = frames_mark(it).depth;
    for (; depth > mark.depth; depth--)
        frames_next(&it);
    return depth == mark.depth && it.method == mark.method;
}

/* The slots in which a frame passes arguments are its callee's locals, and the callee's map
 * describes them. So a caller's slots are visited only up to where the callee's start. */
static void visit_interpreted(const Thread *t, const Frame *frame,
                              void (*visit)(void *context, Ref *slot), void *context)
{
    const uint8_t *map = code_map(frame->method->code, frame_position(frame));
    size_t count = frame == t->stack.frame ? frame->method->frame_slots
                                           : (size_t)(frame[-1].slots - frame->slots);
    for (size_t i = 0; i < count; i++)
        if ((map[i / 8] >> i % 8 & 1) && frame->slots[i])
            visit(context, &frame->slots[i]);
}

void frames_visit_refs(const Thread *t, void (*visit)(void *context, Ref *slot), void *context)
{
    for (const Frame *frame = t->stack.frame; frame < t->stack.frames_end; frame++) {
        if (frame->method)
            visit_interpreted(t, frame, visit, context);
        else if (frame->compiled)
            compiled_visit_refs(frame, visit, context);
    }
}

void frames_visit_own_refs(const Thread *t, const FrameIterator *it,
                           void (*visit)(void *context, Ref *slot), void *context)
{
    if (!it->compiled)
        visit_interpreted(t, it->frame, visit, context);
    else if (!it->scope)
        compiled_visit_frame_refs(it->compiled, visit, context);
}
