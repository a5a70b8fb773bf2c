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

int frames_bci(const FrameIterator *it)
{
    if (it->method->flags & ACC_NATIVE)
        return -1;
    return code_bcis(it->method->code)[it->compiled ? it->position : frame_position(it->frame)];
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
void frames_visit_refs(const Thread *t, void (*visit)(void *context, Ref *slot), void *context)
{
    for (const Frame *frame = t->stack.frame; frame < t->stack.frames_end; frame++) {
        if (!frame->method) {
            if (frame->compiled)
                compiled_visit_refs(frame, visit, context);
            continue;
        }
        const uint8_t *map = code_map(frame->method->code, frame_position(frame));
        size_t count = frame == t->stack.frame ? frame->method->frame_slots
                                               : (size_t)(frame[-1].slots - frame->slots);
        for (size_t i = 0; i < count; i++)
            if ((map[i / 8] >> i % 8 & 1) && frame->slots[i])
                visit(context, &frame->slots[i]);
    }
}
