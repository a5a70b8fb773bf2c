#include "interp/continuation.h"

#include <string.h>
#include <sys/param.h>

#include "classfile/descriptor.h"
#include "gc/heap.h"
#include "interp/compiled.h"
#include "interp/deferral.h"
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

static void freeze_interpreted(const Thread *t, const Frame *frame, ChunkWriter *to)
{
    uint32_t count = frame_own_slots(t, frame);
    uint32_t refs_before = to->written.refs;
    const uint8_t *map = code_map(frame->method->code, frame_position(frame));
    EACH_MAPPED (slot, map, count)
        chunk_write_ref(to, frame->slots[slot]);
    FrozenFrame *frozen = chunk_claim_words(to, frozen_words(count));
    if (!frozen)
        return;
    *frozen = (FrozenFrame){(uintptr_t)frame->method | FROZEN_INTERPRETED,
                            (uint32_t)frame_position(frame), (uint16_t)count,
                            (uint16_t)(to->written.refs - refs_before)};
    memcpy(frozen->slots, frame->slots, count * sizeof(Slot));
}

/* Writes to the start of the chunk's arrays, since the size is not known before. That is the right
 * place if the frames just fit, as they mostly do. Returns whether they fit. */
static bool freeze(const Thread *t, const Frame *innermost, Departure *departure)
{
    const Chunk chunk = departure->chunk = chunk_open(t->stack.mount);
    departure->run = NULL;
    ChunkWriter to = {
        .start = chunk.start,
        .room = {chunk.capacity.words - chunk.used.words, chunk.capacity.refs - chunk.used.refs}};
    FreshRun fresh = {.pauses = t->isolate->pause.count};
    EACH_INNER_FRAME (frame, innermost, t->stack.mount) {
        if (frame->method)
            freeze_interpreted(t, frame, &to);
        if (frame->method || !frame->compiled)
            continue;
        bool is_first = !to.written.words;
        const void *end = compiled_freeze(t, frame, &to);
        if (!is_first)
            continue;
        departure->run = (Frame *)frame;
        departure->run_end = end;
        if (to.written.words <= PIECE_WORDS && !frame->is_stale)
            fresh = (FreshRun){t->isolate->pause.count, to.written.words, to.written.refs,
                               (uint8_t)to.result, false};
    }
    departure->extent = to.written;
    departure->fresh = fresh;
    if (to.written.words <= to.room.words && to.written.refs <= to.room.refs)
        return true;
    if (to.room.refs)
        memset(to.start.refs, 0, MIN(to.written.refs, to.room.refs) * sizeof(Ref));
    return false;
}

/* A chunk that is mostly empty is made anew. */
static bool is_roomy(uint32_t length, uint32_t needed)
{
    enum { SMALL_LENGTH = 256, SLACK = 4 };
    return length > SMALL_LENGTH && length / SLACK > needed;
}

/* An array fits its first use exactly, since most threads wait only at one depth. */
static bool make_room(Thread *t, uint32_t field, uint32_t used, uint32_t needed)
{
    enum { GROWTH_DIVISOR = 4 };
    Handle chunk = t->stack.mount->chunk;
    const Object *old = object_get_ref(t, handle_get(chunk), field);
    uint32_t length = old ? (uint32_t)array_length(old) : 0;
    if (old && needed <= length && !is_roomy(length, needed))
        return true;

    length = needed + (old ? needed / GROWTH_DIVISOR : 0);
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

void continuation_stay(const Departure *departure)
{
    memset(departure->chunk.start.refs, 0, departure->extent.refs * sizeof(Ref));
}

static bool prepare_deferral(const Thread *t, uint32_t words, Departure *departure)
{
    const Mount *mount = t->stack.mount;
    const Chunk chunk = departure->chunk = chunk_open(mount);
    departure->extent = (Extent){0};
    departure->run = deferral_run(mount);
    departure->run_end = mount->run_end;
    departure->deferred_words = words;
    return chunk.used.words + words <= chunk.capacity.words &&
           chunk.used.refs + words <= chunk.capacity.refs &&
           !is_roomy(chunk.capacity.words, chunk.used.words + words);
}

bool continuation_prepare(Thread *t, bool keeps_innermost, Departure *departure)
{
    const Frame *innermost = t->stack.frame + !keeps_innermost;
    uint32_t lock_refs = t->stack.lock_count * REFS_PER_LOCK;
    departure->locks =
        handle_new(t, lock_refs ? heap_alloc_array(t, known.object_array, lock_refs) : NULL);
    if (exception_pending(t))
        return false;

    uint32_t deferrable = deferral_words(t->stack.mount, innermost);
    if (deferrable && prepare_deferral(t, deferrable, departure))
        return true;
    departure->deferred_words = 0;
    bool fits = freeze(t, innermost, departure);
    Extent used = departure->chunk.used;
    Extent needed = {used.words + departure->extent.words,
                     used.refs + MAX(departure->extent.refs, deferrable)};
    if (fits && !deferrable && !is_roomy(departure->chunk.capacity.words, needed.words))
        return true;
    if (fits)
        continuation_stay(departure);
    return make_room(t, known.chunk_words, used.words, needed.words) &&
           make_room(t, known.chunk_refs, used.refs, needed.refs) &&
           freeze(t, innermost, departure);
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

static void add_frozen(Thread *t, const Departure *departure)
{
    Extent added = departure->extent;
    const Chunk *chunk = &departure->chunk;
    ChunkCursor from = chunk->start;
    ChunkCursor to =
        chunk_at(chunk, (Extent){chunk->used.words + added.words, chunk->used.refs + added.refs});
    chunk_set_top(chunk, to, departure->fresh);
    if (to.words != from.words)
        memmove(to.words, from.words, added.words * sizeof *to.words);
    if (to.refs != from.refs) {
        memmove(to.refs, from.refs, added.refs * sizeof(Ref));
        memset(from.refs, 0, MIN(added.refs, (size_t)(to.refs - from.refs)) * sizeof(Ref));
    }
    heap_refs_stored(t, to.refs, added.refs);
}

void continuation_leave(Thread *t, const Departure *departure)
{
    if (departure->deferred_words)
        deferral_freeze(t, &departure->chunk, departure->deferred_words);
    else
        add_frozen(t, departure);
    if (t->stack.lock_count)
        freeze_locks(t, handle_get(departure->locks));
    if (departure->run)
        departure->run->compiled = (void *)departure->run_end;
    t->stack.mount->has_left = true;
    exception_raise_death(t);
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
static char thaw_interpreted(Thread *t, const Chunk *chunk, CallEnd end)
{
    Extent used = chunk->used;
    ChunkCursor at = chunk_at(chunk, used);
    const FrozenFrame *outermost = NULL;
    uint32_t words = 0;
    for (const FrozenFrame *each = NULL;
         words < used.words && (each = frozen_interpreted(at.words + words));
         words += frozen_words(each->slot_count), outermost = each)
        if (words && words + frozen_words(each->slot_count) > PIECE_WORDS)
            break;
    assert(outermost);
    const Method *method = frozen_method(outermost);
    const MethodData *data = profile_find(t, method); /* It spares a read of cold memory. */
    char result =
        (char)(data ? data->result : descriptor_kind(descriptor_return(method_descriptor(method))));

    Slot *arguments = push_frames(t, at, at.words + words, &at);
    chunk_set_top(chunk, at, (FreshRun){0});
    Frame *frame = t->stack.frame;
    frame_clear_arguments(frame, arguments);
    if (!exception_pending(t))
        memcpy(&frame->slots[frame->ip++->a], &end.bits, kind_slots(end.kind) * sizeof(Slot));
    return result;
}

static void run_pieces(Thread *t, Mount *mount, CallEnd end)
{
    Frame *caller = t->stack.frame;
    Slot *slots = frame_slots_end(t);
    while (!exception_is_death(t)) {
        Chunk chunk = chunk_open(mount);
        if (!chunk.used.words)
            return;
        interpreter_push_caller(t, slots);
        char kind = frozen_interpreted(chunk_at(&chunk, chunk.used).words)
                        ? thaw_interpreted(t, &chunk, end)
                        : compiled_thaw(t, &chunk, end);
        mount->run_end = NULL;
        end = (CallEnd){.kind = kind};
        if (t->stack.frame->method)
            end.bits = interpreter_close_call(t, NULL, caller);
        else
            memcpy(&end.bits, slots, sizeof end.bits);
        t->stack.frame = caller;
    }
}

/* ---- Mounting ---- */

static void link_mount(Thread *t, Mount *mount)
{
    JavaStack *stack = &t->stack;
    mount->thread = t;
    mount->outer = stack->mount;
    mount->base = stack->frame;
    mount->outer_lock_count = stack->lock_count;
    stack->mount = mount;
    monitor_shift_base(t, stack->lock_count);
}

static void unlink_mount(Thread *t, const Mount *mount)
{
    if (mount->has_left) /* A real death is raised again at the next poll. */
        t->exception = NULL;
    t->stack.mount = mount->outer;
    monitor_shift_base(t, -(int64_t)mount->outer_lock_count);
}

void continuation_start(Thread *t, Mount *mount, const Method *method, const Value *args)
{
    link_mount(t, mount);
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
    mount->thread = t;
    if (!has_room_for_pieces(t, mount))
        exception_throw_stack_overflow(t);
    if (exception_pending(t) || !exception_check_c_stack(t))
        return;
    link_mount(t, mount);
    mount->is_busy = chunk_fresh(handle_get(mount->chunk)).pauses == t->isolate->pause.count;
    thaw_locks(t, mount);
    if (first && !exception_pending(t))
        first(t);
    run_pieces(t, mount, end);
    unlink_mount(t, mount);
}
