#include "interp/plain_frames.h"

#include "interp/chunk.h"
#include "interp/code.h"
#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "runtime/exception.h"
#include "runtime/threads/stack_meter.h"

#include <stdlib.h>

bool plain_frames_of_thread(const Thread *thread, FrameSink *sink)
{
    for (const Frame *frame = thread->stack.frame; frame < thread->stack.frames_end; frame++) {
        if (frame->method)
            sink->take(sink, &(PlainFrame){frame->method, (uint32_t)frame_position(frame),
                                           frame_own_slots(thread, frame), frame->slots});
        else if (interpreter_is_c_caller(frame))
            sink->take(sink, &(PlainFrame){0});
        else if (frame->compiled &&
                 !compiled_flatten_run(frame, frame == thread->stack.frame, sink))
            return false;
    }
    return true;
}

static bool take_frozen(const FrozenFrame *frozen, const Ref *refs, FrameSink *sink)
{
    const Method *method = frozen_method(frozen);
    Slot *slots = malloc((frozen->slot_count + 1U) * sizeof *slots);
    if (!slots)
        return false;
    memcpy(slots, frozen->slots, frozen->slot_count * sizeof *slots);
    EACH_MAPPED (slot, code_map(method->code, frozen->position), frozen->slot_count)
        slots[slot] = *refs++;
    sink->take(sink, &(PlainFrame){method, frozen->position, frozen->slot_count, slots});
    free(slots);
    return true;
}

bool plain_frames_of_chunk(const Thread *t, Object *object, FrameSink *sink)
{
    Chunk chunk = chunk_open(&(Mount){.thread = t, .chunk = {&object}});
    for (Extent left = chunk.used; left.words;) {
        ChunkCursor at = chunk_at(&chunk, left);
        const FrozenFrame *frozen = frozen_interpreted(at.words);
        if (!(frozen ? take_frozen(frozen, at.refs, sink)
                     : compiled_flatten_frozen(at.words, at.refs, sink)))
            return false;
        Extent passed = frozen ? (Extent){frozen_words(frozen->slot_count), frozen->ref_count}
                               : compiled_frame_extent(at.words);
        left = (Extent){left.words - passed.words, left.refs - passed.refs};
    }
    return true;
}

bool plain_frames_push(Thread *thread, const PlainFrame *frame, Slot **slots)
{
    const Slot *end = *slots + (frame->method ? frame->method->frame_slots : 0);
    const Frame *below = thread->stack.frame - 2;
    if ((const char *)end + stack_meter_gap(thread) >= (const char *)below &&
        !stack_meter_extend_slots(thread, end, below))
        return false;
    if (!frame->method) {
        interpreter_push_caller(thread, *slots);
        return true;
    }
    interpreter_push_frame(thread, frame->method, NULL, frame->position, *slots);
    memset(*slots, 0, frame->method->frame_slots * sizeof **slots);
    memcpy(*slots, frame->slots, frame->slot_count * sizeof **slots);
    *slots += frame->slot_count;
    return true;
}

void plain_frames_finish_native(Thread *t, uint64_t result)
{
    Frame *frame = t->stack.frame;
    if (!exception_pending(t))
        memcpy(&frame->slots[frame->ip++->a], &result, sizeof result);
}

const Method *plain_frames_run(Thread *t, uint64_t *result)
{
    Frame *caller = t->stack.frame;
    while (caller->method)
        caller++;
    const Method *called = caller[-1].method;
    *result = interpreter_close_call(t, NULL, caller + 1);
    return called;
}
