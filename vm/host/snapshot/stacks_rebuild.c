/* Giving a restored isolate its threads. */
#include "host/snapshot/stacks.h"

#include "base/vector.h"
#include "host/snapshot/memory.h"
#include "interp/code.h"
#include "interp/translate.h"
#include "os/allowance.h"
#include "os/lock.h"
#include "runtime/library_snapshots.h"
#include "runtime/threads/blocking.h"

#include <errno.h>

enum { MAIN_SERIAL = 1 };

typedef struct {
    Thread *t;
    NumberedClasses numbered;
    const AddressRanges *ranges;
    RestoredThreads *restored;
    uint32_t thread_capacity;
    PlainFrame
        *frames; /* Of the thread to come. Their slots lie in the part, and are not aligned. */
    uint32_t frame_count;
    uint32_t frame_capacity;
} Revival;

static bool read_frame(Revival *revival, InBytes *in, bool is_kept)
{
    SavedFrame saved;
    in_bytes_copy(in, &saved, sizeof saved);
    const Method *method =
        saved.holder ? &revival->numbered.classes[saved.holder]->methods[saved.index] : NULL;
    PlainFrame frame = {method, saved.position, saved.slot_count,
                        (const Slot *)in_bytes_take(in, saved.slot_count * sizeof(Slot))};
    if ((method && !method->code && !translate_method(revival->t, method)) ||
        !VECTOR_RESERVE(revival->frames, revival->frame_capacity, revival->frame_count + 1))
        return false;
    revival->frames[revival->frame_count] = frame;
    revival->frame_count += is_kept;
    return true;
}

typedef struct {
    const AddressRanges *ranges;
    Slot *slots;
} SlotMoving;

static void move_address(void *context, uint32_t slot, uint64_t address)
{
    const SlotMoving *moving = context;
    uint64_t moved = memory_move(moving->ranges, address);
    memcpy(&moving->slots[slot], &moved, sizeof moved);
}

static bool push_frames(Revival *revival, Thread *thread)
{
    Slot *next = thread->stack.slots;
    while (revival->frame_count) {
        PlainFrame frame = revival->frames[--revival->frame_count];
        Slot *slots = next;
        if (!plain_frames_push(thread, &frame, &next))
            return false;
        frame.slots = slots;
        if (frame.method)
            memory_find_in_frame(revival->ranges, &frame, move_address,
                                 &(SlotMoving){revival->ranges, slots});
    }
    return true;
}

static int make_thread(Revival *revival, const SavedThread *saved, Thread **thread)
{
    Thread *t = revival->t;
    RestoredThreads *restored = revival->restored;
    Object *object = ref_decode(t, saved->object);
    if (saved->serial == MAIN_SERIAL) {
        restored->own_stand = saved->stand;
        lock_acquire(&t->isolate->threads.lock);
        threads_bind(t->object = object, *thread = t);
        lock_release(&t->isolate->threads.lock);
        return 0;
    }
    if (!VECTOR_RESERVE(restored->threads, revival->thread_capacity, restored->count + 1))
        return ENOMEM;
    ThreadPlan plan = {library_resume_thread, saved->stand,     object,
                       saved->stack_bytes,    saved->is_daemon, saved->serial};
    int error = threads_prepare(t->isolate, plan, thread);
    if (!error)
        restored->threads[restored->count++] = *thread;
    return error;
}

static int read_thread(Revival *revival, InBytes *in)
{
    SavedThread saved;
    Thread *thread = NULL;
    in_bytes_copy(in, &saved, sizeof saved);
    int error = make_thread(revival, &saved, &thread);
    if (error || !monitor_reserve(thread, saved.lock_count + 1) || !push_frames(revival, thread))
        return error ? error : ENOMEM;
    in_bytes_copy(in, thread->stack.locks, saved.lock_count * sizeof(HeldLock));
    thread->stack.lock_count = saved.lock_count;
    thread->current = saved.current;
    thread->scoped_values = saved.scoped_values;
    thread->library.permit = saved.permit;
    thread->library.excused_frames = saved.excused_frames;
    thread->library.role = saved.role;
    int64_t deadline = saved.deadline;
    if (deadline != NO_DEADLINE &&
        __builtin_sub_overflow(deadline, thread->isolate->snapshot.clock_offset, &deadline))
        deadline = NO_DEADLINE - 1;
    thread->wait.deadline = deadline;
    thread->wait.was_notified = saved.stand == STAND_NOTIFIED;
    if (saved.stand == STAND_WAIT)
        monitor_join_waiters(thread, ref_decode(thread, thread->stack.frame->slots[0]), deadline);
    return 0;
}

bool stacks_restore(Thread *t, InBytes part, NumberedClasses numbered, const AddressRanges *ranges,
                    RestoredThreads *restored, Obstacle *obstacle)
{
    Revival revival = {t, numbered, ranges, .restored = restored};
    int error = 0;
    while (!error && in_bytes_remain(&part)) {
        EntryTag tag = (EntryTag)in_bytes_number(&part);
        if (tag == ENTRY_THREAD)
            error = read_thread(&revival, &part);
        else if (!read_frame(&revival, &part, tag == ENTRY_FRAME))
            error = ENOMEM;
    }
    free(revival.frames);
    return !error || obstruct(obstacle, "cannot start a thread: %s", allowance_cause(error).text);
}

void stacks_launch(Thread *t, RestoredThreads *restored)
{
    for (uint32_t i = 0; i < restored->count; i++) {
        int error = threads_launch(restored->threads[i]);
        if (error)
            isolate_fail(t->isolate, "cannot start a thread: %s", allowance_cause(error).text);
    }
    free(restored->threads);
}
