/* Implements runtime/frames.h. This file knows the interpreter's frames; the header is in
 * vm/runtime so that code below the interpreter can walk a stack. */
#include "runtime/frames.h"

#include "interp/compiled.h"
#include "interp/deferral.h"

static const Frame *end_of(const Thread *t, const Mount *mount)
{
    return mount ? mount->base : t->stack.frames_end;
}

FrameIterator frames_until(const Thread *t, const Mount *last)
{
    const Mount *mount = t->stack.mount;
    return (FrameIterator){
        .next = t->stack.frame, .end = end_of(t, mount), .mount = mount, .last = last};
}

FrameIterator frames_of(const Thread *t)
{
    return frames_until(t, mount_of_virtual(t));
}

FrameIterator frames_of_frozen(const Mount *view)
{
    return (FrameIterator){.mount = view, .last = view};
}

static ChunkCursor cursor_of(const FrameIterator *it)
{
    Chunk chunk = chunk_open(it->mount);
    return chunk_at(&chunk, (Extent){it->words_left, it->refs_left});
}

static Extent extent_of(const uint64_t *record)
{
    const FrozenFrame *frame = frozen_interpreted(record);
    return frame ? (Extent){frozen_words(frame->slot_count), frame->ref_count}
                 : compiled_frame_extent(record);
}

static bool next_frozen(FrameIterator *it)
{
    Extent left;
    if (!it->words_left) {
        Chunk chunk = chunk_open(it->mount);
        left = deferral_extent(&chunk);
    } else {
        const uint64_t *record = cursor_of(it).words;
        if (compiled_next_scope(it, record))
            return true;
        Extent passed = extent_of(record);
        left = (Extent){it->words_left - passed.words, it->refs_left - passed.refs};
    }
    it->frame = NULL;
    it->words_left = left.words;
    it->refs_left = left.refs;
    if (!left.words)
        return false;
    const uint64_t *record = cursor_of(it).words;
    const FrozenFrame *frame = frozen_interpreted(record);
    if (frame) {
        it->method = frozen_method(frame);
        it->position = frame->position;
    } else {
        compiled_first_scope(it, record);
    }
    return true;
}

bool frames_next(FrameIterator *it)
{
    if (it->compiled && compiled_next_frame(it))
        return true;
    for (;;) {
        while (it->next < it->end) {
            it->frame = it->next++;
            if ((it->method = it->frame->method) ||
                (it->frame->compiled && compiled_next_frame(it)))
                return true;
        }
        const Mount *mount = it->mount;
        if (!mount || next_frozen(it))
            return mount != NULL;
        it->mount = mount == it->last ? NULL : mount->outer;
        it->end = mount == it->last ? it->next : end_of(mount->thread, mount->outer);
    }
}

/* NULL for an interpreted frame. */
static const void *machine_frame_of(const FrameIterator *it)
{
    if (it->frame)
        return it->compiled;
    const uint64_t *record = cursor_of(it).words;
    return frozen_interpreted(record) ? NULL : record;
}

const void *frames_machine_frame(const FrameIterator *it)
{
    return it->scope ? NULL : machine_frame_of(it);
}

static FramePlace place_of(const FrameIterator *it)
{
    return (FramePlace){it->method, it->method->flags & ACC_NATIVE ? 0
                                    : it->compiled || !it->frame
                                        ? it->position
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

static Slot slot_of(const FrameIterator *it, unsigned index, Slot otherwise)
{
    const void *machine_frame = machine_frame_of(it);
    if (machine_frame)
        return compiled_frame_slot(machine_frame, it->scope, index, otherwise);
    if (it->frame)
        return it->frame->slots[index];
    ChunkCursor at = cursor_of(it);
    const uint8_t *map = code_map(it->method->code, it->position);
    return map[index / 8] >> index % 8 & 1 ? at.refs[map_count(map, index)]
                                           : frozen_interpreted(at.words)->slots[index];
}

Slot frames_local(const FrameIterator *it, unsigned index)
{
    return slot_of(it, index, 0);
}

uint32_t frames_lock_count(const FrameIterator *it)
{
    if (it->method->code->instructions[0].operation != DO_begin_locking)
        return UINT32_MAX;
    return slot_of(it, it->method->code->lock_slot, UINT32_MAX);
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

static void visit_interpreted(const Thread *t, const Frame *frame,
                              void (*visit)(void *context, Ref *slot), void *context)
{
    const uint8_t *map = code_map(frame->method->code, frame_position(frame));
    size_t count = frame_own_slots(t, frame);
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
    if (it->frame && !it->compiled)
        visit_interpreted(t, it->frame, visit, context);
    else if (it->compiled && !it->scope)
        compiled_visit_frame_refs(it->compiled, visit, context);
}
