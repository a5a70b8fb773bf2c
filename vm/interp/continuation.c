#include "interp/continuation.h"

#include <string.h>
#include <sys/param.h>

#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "interp/compiled.h"
#include "interp/interpreter.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/threads/monitor.h"

/* ---- Leaving ---- */

/* The Frame just inside the base stands for the C code that runs the continuation. */
#define EACH_INNER_FRAME(frame, from, mount) \
    for (const Frame *frame = (from); (frame) < (mount)->base - 1; (frame)++)

bool continuation_has_c_frames(const Thread *t, const Mount *mount)
{
    const Frame *innermost = t->stack.frame;
    for (const Mount *each = t->stack.mount; each != mount->outer;
         innermost = each->base, each = each->outer)
        EACH_INNER_FRAME (frame, innermost, each)
            if (!frame->method && interpreter_is_c_caller(frame))
                return true;
    return false;
}

static const uint8_t *map_of(const Frame *frame)
{
    return code_map(frame->method->code, frame_position(frame));
}

static Extent measure(const Thread *t, const Frame *innermost)
{
    Extent all = {0};
    EACH_INNER_FRAME (frame, innermost, t->stack.mount) {
        Extent one = {0};
        if (frame->method)
            one = (Extent){frozen_words(frame_own_slots(t, frame)),
                           map_count(map_of(frame), frame_own_slots(t, frame))};
        else if (frame->compiled)
            one = compiled_run_extent(frame);
        all = (Extent){all.words + one.words, all.refs + one.refs};
    }
    return all;
}

/* An array fits its first use exactly, since most threads wait only at one depth. */
static bool make_room(Thread *t, uint32_t field, uint32_t used, uint32_t needed)
{
    enum { SMALL_LENGTH = 256, SLACK = 4 };
    Handle chunk = t->stack.mount->chunk;
    const Object *old = object_get_ref(t, handle_get(chunk), field);
    uint32_t length = old ? (uint32_t)array_length(old) : 0;
    if (old && needed <= length && length <= MAX(SMALL_LENGTH, SLACK * needed))
        return true;

    length = needed + (old ? needed / SLACK : 0);
    bool has_refs = field == known.chunk_refs;
    Object *array = has_refs ? heap_alloc_array(t, known.object_array, length)
                             : heap_alloc_primitives(t, 'J', length);
    if (!array)
        return false;
    old = object_get_ref(t, handle_get(chunk), field);
    if (used && has_refs)
        heap_copy_refs(t, ARRAY_DATA(array, Ref) + length - used,
                       ARRAY_DATA(old, const Ref) + array_length(old) - used, used);
    else if (used)
        memcpy(ARRAY_DATA(array, uint64_t) + length - used,
               ARRAY_DATA(old, const uint64_t) + array_length(old) - used, used * sizeof(uint64_t));
    object_set_ref(t, handle_get(chunk), field, array);
    return true;
}

bool continuation_prepare(Thread *t, bool keeps_innermost, Departure *departure)
{
    const Frame *innermost = t->stack.frame + !keeps_innermost;
    *departure = (Departure){innermost, measure(t, innermost), handle_new(t, NULL)};
    Extent used = chunk_used(t->stack.mount);
    Extent needed = {used.words + departure->extent.words, used.refs + departure->extent.refs};

    if (!make_room(t, known.chunk_words, used.words, needed.words) ||
        !make_room(t, known.chunk_refs, used.refs, needed.refs))
        return false;
    if (t->stack.lock_count)
        handle_set(
            departure->locks,
            heap_alloc_array(t, known.object_array, (int64_t)t->stack.lock_count * REFS_PER_LOCK));
    return !exception_pending(t);
}

static void freeze_interpreted(const Thread *t, const Frame *frame, ChunkCursor *to)
{
    uint32_t count = frame_own_slots(t, frame);
    const uint8_t *map = map_of(frame);
    const Ref *first = to->refs;
    EACH_MAPPED (slot, map, count)
        *to->refs++ = frame->slots[slot];
    FrozenFrame *frozen = (FrozenFrame *)to->words;
    *frozen = (FrozenFrame){(uintptr_t)frame->method | FROZEN_INTERPRETED,
                            (uint32_t)frame_position(frame), (uint16_t)count,
                            (uint16_t)(to->refs - first)};
    memcpy(frozen->slots, frame->slots, count * sizeof(Slot));
    to->words += frozen_words(count);
}

static void freeze_locks(Thread *t, Object *array)
{
    for (size_t i = 0; i < t->stack.lock_count; i++) {
        const Object *object = ref_decode(t, t->stack.locks[i].object);
        array_set(t, array, i * REFS_PER_LOCK, object);
        array_set(t, array, i * REFS_PER_LOCK + 1, t->stack.locks[i].is_first ? object : NULL);
    }
    object_set_ref(t, handle_get(t->stack.mount->chunk), known.chunk_locks, array);
    t->stack.lock_count = 0;
}

void continuation_leave(Thread *t, const Departure *departure)
{
    const Mount *mount = t->stack.mount;
    Extent used = chunk_used(mount);
    used = (Extent){used.words + departure->extent.words, used.refs + departure->extent.refs};
    chunk_set_used(mount, used);
    ChunkCursor to = chunk_at(mount, used);
    heap_refs_stored(t, to.refs, departure->extent.refs);
    EACH_INNER_FRAME (frame, departure->innermost, mount) {
        if (frame->method)
            freeze_interpreted(t, frame, &to);
        else if (frame->compiled)
            compiled_freeze(t, frame, &to);
    }
    if (t->stack.lock_count)
        freeze_locks(t, handle_get(departure->locks));
    _longjmp(*mount->way_out, 1);
}

/* ---- Coming back ---- */

static void thaw_locks(Thread *t, const Mount *mount)
{
    const Object *array = object_get_ref(t, handle_get(mount->chunk), known.chunk_locks);
    if (!array)
        return;
    uint32_t count = (uint32_t)array_length(array) / REFS_PER_LOCK;
    if (!monitor_reserve(t, count)) { /* Its frames cannot run, nor can they be unwound. */
        isolate_fail(t->isolate, "there is no memory for the locks of a virtual thread");
        exception_raise_death(t);
        return;
    }
    memcpy(t->stack.locks, ARRAY_DATA(array, const Ref), count * sizeof(HeldLock));
    t->stack.lock_count = count;
    object_set_ref(t, handle_get(mount->chunk), known.chunk_locks, NULL);
}

/* Pushes the frames of the records from `at` up to `end`, the outermost first. Returns where the
 * slots of a callee would start. */
static Slot *push_frames(Thread *t, ChunkCursor at, const uint64_t *end, ChunkCursor *after)
{
    if (at.words == end) {
        *after = at;
        return t->stack.frame->slots;
    }
    const FrozenFrame *frozen = frozen_interpreted(at.words);
    const Method *method = frozen_method(frozen);
    ChunkCursor next = {at.words + frozen_words(frozen->slot_count), at.refs + frozen->ref_count};
    Slot *slots = push_frames(t, next, end, after);

    interpreter_push_frame(t, method, profile_find(t, method), frozen->position, slots);
    memcpy(slots, frozen->slots, frozen->slot_count * sizeof(Slot));
    const uint8_t *map = code_map(method->code, frozen->position);
    EACH_MAPPED (slot, map, frozen->slot_count)
        slots[slot] = chunk_take_ref(&at);
    return slots + frozen->slot_count;
}

/* As compiled_thaw, but leaves the frames for the caller to run. */
static char thaw_interpreted(Thread *t, const Mount *mount, CallEnd end)
{
    Extent used = chunk_used(mount);
    ChunkCursor at = chunk_at(mount, used);
    const FrozenFrame *outermost = NULL;
    uint32_t words = 0;
    for (const FrozenFrame *each = NULL;
         words < used.words && (each = frozen_interpreted(at.words + words));
         words += frozen_words(each->slot_count), outermost = each)
        if (words && words + frozen_words(each->slot_count) > PIECE_WORDS)
            break;
    char result = descriptor_kind(descriptor_return(method_descriptor(frozen_method(outermost))));

    Slot *arguments = push_frames(t, at, at.words + words, &at);
    chunk_cut(mount, at);
    Frame *frame = t->stack.frame;
    frame_clear_arguments(frame, arguments);
    if (!exception_pending(t))
        memcpy(&frame->slots[frame->ip++->a], &end.bits, kind_slots(end.kind) * sizeof(Slot));
    return result;
}

static void run_pieces(Thread *t, const Mount *mount, CallEnd end)
{
    Frame *caller = t->stack.frame;
    Slot *slots = frame_slots_end(t);
    for (Extent used = chunk_used(mount); used.words && !exception_is_death(t);
         used = chunk_used(mount)) {
        interpreter_push_caller(t, slots);
        char kind = frozen_interpreted(chunk_at(mount, used).words)
                        ? thaw_interpreted(t, mount, end)
                        : compiled_thaw(t, end);
        end = (CallEnd){.kind = kind};
        if (t->stack.frame->method)
            end.bits = interpreter_close_call(t, NULL, caller);
        else
            memcpy(&end.bits, slots, sizeof end.bits);
        t->stack.frame = caller;
    }
}

/* ---- Mounting ---- */

static void link_mount(Thread *t, Mount *mount, jmp_buf *way_out)
{
    JavaStack *stack = &t->stack;
    mount->thread = t;
    mount->outer = stack->mount;
    mount->base = stack->frame;
    mount->outer_lock_count = stack->lock_count;
    mount->way_out = way_out;
    stack->mount = mount;
    monitor_shift_base(t, stack->lock_count);
}

static void unlink_mount(Thread *t, const Mount *mount)
{
    t->stack.frame = (Frame *)mount->base;
    t->stack.mount = mount->outer;
    monitor_shift_base(t, -(int64_t)mount->outer_lock_count);
}

void continuation_start(Thread *t, Mount *mount, const Method *method, const Value *args)
{
    HANDLE_SCOPE(t);
    jmp_buf way_out;
    link_mount(t, mount, &way_out);
    if (!_setjmp(way_out))
        interpreter_call(t, method, args);
    unlink_mount(t, mount);
}

/* Any piece fits where this much of the interpreter's stack is free. */
static bool has_room_for_pieces(const Thread *t, const Mount *mount)
{
    size_t free_bytes = (size_t)((const char *)t->stack.frame - (const char *)frame_slots_end(t));
    size_t largest = 0;
    for (FrameIterator it = frames_of_frozen(mount);
         free_bytes < COMPILED_RESERVE_BYTES + UINT16_MAX * sizeof(Slot) && frames_next(&it);)
        largest = MAX(largest, it.method->frame_slots * sizeof(Slot));
    return free_bytes > COMPILED_RESERVE_BYTES + largest;
}

void continuation_resume(Thread *t, Mount *mount, CallEnd end, void (*first)(Thread *t))
{
    HANDLE_SCOPE(t);
    mount->thread = t;
    if (!has_room_for_pieces(t, mount))
        exception_throw_stack_overflow(t);
    if (exception_pending(t) || !exception_check_c_stack(t))
        return;
    jmp_buf way_out;
    link_mount(t, mount, &way_out);
    if (!_setjmp(way_out)) {
        thaw_locks(t, mount);
        if (first && !exception_pending(t))
            first(t);
        run_pieces(t, mount, end);
    }
    unlink_mount(t, mount);
}
