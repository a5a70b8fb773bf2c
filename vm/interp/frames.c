#include "runtime/frames.h"

#include "interp/code.h"
#include "runtime/thread.h"

FrameIterator frames_of(const Thread *t)
{
    return (FrameIterator){NULL, NULL, t->frame, t->frames_end};
}

bool frames_next(FrameIterator *it)
{
    while (it->next < it->end) {
        it->frame = it->next++;
        if ((it->method = it->frame->method))
            return true;
    }
    return false;
}

int frames_bci(const FrameIterator *it)
{
    return it->method->flags & ACC_NATIVE ? -1 : it->method->code->bcis[frame_position(it->frame)];
}

Slot frames_local(const FrameIterator *it, unsigned index)
{
    return it->frame->slots[index];
}

uint32_t frames_lock_count(const FrameIterator *it)
{
    const Method *method = it->method;
    return method->code->instructions[0].operation == DO_begin_locking
               ? frames_local(it, code_lock_slot(method->info))
               : UINT32_MAX;
}

bool frames_is_live(const Thread *t, const FrameIterator *it)
{
    return it->frame >= t->frame && it->frame->method == it->method;
}

/* A frame's arguments to the next are that frame's locals, and are described by its map. */
void frames_visit_refs(const Thread *t, void (*visit)(void *context, Ref *slot), void *context)
{
    for (const Frame *frame = t->frame; frame < t->frames_end; frame++) {
        if (!frame->method)
            continue;
        const Code *code = frame->method->code;
        const uint8_t *map = code->maps + code->map_offsets[frame_position(frame)];
        size_t count = frame == t->frame ? frame->method->frame_slots
                                         : (size_t)(frame[-1].slots - frame->slots);
        for (size_t i = 0; i < count; i++)
            if ((map[i / 8] >> i % 8 & 1) && frame->slots[i])
                visit(context, &frame->slots[i]);
    }
}
