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

/* Its slots and addresses lie in the part, and are not aligned. */
typedef struct {
    PlainFrame plain;
    InBytes addresses;
} ReadFrame;

typedef struct {
    Thread *t;
    NumberedClasses numbered;
    const AddressRanges *ranges;
    RestoredThreads *restored;
    uint32_t thread_capacity;
    ReadFrame *frames; /* Of the thread to come. */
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
    InBytes addresses = *in;
    in_bytes_take(in, saved.address_count * sizeof(uint32_t));
    addresses.end = in->at;
    if ((method && !method->code && !translate_method(revival->t, method)) ||
        !VECTOR_RESERVE(revival->frames, revival->frame_capacity, revival->frame_count + 1))
        return false;
    revival->frames[revival->frame_count] = (ReadFrame){frame, addresses};
    revival->frame_count += is_kept;
    return true;
}

static void move_addresses(const AddressRanges *ranges, InBytes addresses, Slot *slots)
{
    while (in_bytes_remain(&addresses)) {
        uint32_t slot = 0;
        uint64_t address = 0;
        in_bytes_copy(&addresses, &slot, sizeof slot);
        memcpy(&address, &slots[slot], sizeof address);
        address = memory_move(ranges, address);
        memcpy(&slots[slot], &address, sizeof address);
    }
}

static bool push_frames(Revival *revival, Thread *thread)
{
    Slot *next = thread->stack.slots;
    while (revival->frame_count) {
        const ReadFrame *frame = &revival->frames[--revival->frame_count];
        Slot *slots = next;
        if (!plain_frames_push(thread, &frame->plain, &next))
            return false;
        move_addresses(revival->ranges, frame->addresses, slots);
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

/* Others may look at the thread before it has run. */
static void restore_wait(Thread *thread, const SavedThread *saved)
{
    Wait *wait = &thread->wait;
    Object *awaited = ref_decode(thread, saved->awaited);
    Stand stand = saved->stand;
    wait->deadline = saved->deadline;
    if (saved->deadline != NO_DEADLINE &&
        __builtin_sub_overflow(saved->deadline, thread->isolate->snapshot.clock_offset,
                               &wait->deadline))
        wait->deadline = NO_DEADLINE - 1;
    if (stand == STAND_WAIT) {
        monitor_join_waiters(thread, awaited, wait->deadline);
    } else if (stand == STAND_SLEEP || stand == STAND_PARK) {
        wait->kind = stand == STAND_SLEEP ? WAIT_SLEEP : WAIT_PARK;
    } else if (stand == STAND_BLOCKED || stand == STAND_WOKEN || stand == STAND_NOTIFIED) {
        wait->kind = WAIT_MONITOR;
        wait->object = awaited;
        wait->is_woken = true;
        wait->was_notified = stand == STAND_NOTIFIED;
    }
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
    restore_wait(thread, &saved);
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
