/* Finding out where a paused isolate's threads stand, and saving them. */
#include "host/snapshot/stacks.h"

#include "base/container.h"
#include "classfile/opcode.h"
#include "host/snapshot/heap_image.h"
#include "host/snapshot/memory.h"
#include "host/template.h"
#include "interp/code.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/frames.h"
#include "runtime/library_snapshots.h"
#include "runtime/threads/blocking.h"

#include <signal.h>
#include <stdlib.h>
#include <time.h>

#define SIGNAL_PERIOD_NS (NS_PER_MS / 5)
#define SIGNAL_PATIENCE_NS NS_PER_SECOND

static bool is_captured(const Thread *thread)
{
    return !thread->listing.is_visitor && thread->library.role != ROLE_UNSEEN;
}

/* ---- Where a thread stands ---- */

static bool may_initialize(const Method *method, uint32_t position)
{
    const Instruction *at = &method->code->instructions[position];
    uint8_t opcode = method_bytecode(method)[code_bcis(method->code)[position]];
    return (at->operation == DO_invoke_static || at->operation == DO_new_object) ||
           (instruction_info(at)->family == FAMILY_FIELD &&
            (opcode == OP_getstatic || opcode == OP_putstatic));
}

static Stand stand_of(const Thread *thread)
{
    FrameIterator top = frames_of(thread);
    if (!frames_next(&top) || thread->carrier.poise == POISE_POLL)
        return STAND_AGAIN;
    if (top.frame != thread->stack.frame)
        return STAND_NOWHERE;
    uint32_t position = top.compiled ? top.position : (uint32_t)frame_position(top.frame);
    Operation operation = top.method->code->instructions[position].operation;
    if (thread->wait.kind == WAIT_MONITOR &&
        (operation == DO_monitor_enter || operation == DO_begin_locking))
        return STAND_BLOCKED;
    if (top.method->flags & ACC_NATIVE)
        return library_stand_in_native(thread, top.method);
    return thread->wait.kind == WAIT_CLASS && may_initialize(top.method, position) ? STAND_AGAIN
                                                                                   : STAND_NOWHERE;
}

/* Looks at a thread's frames, and keeps nothing. */
typedef struct {
    FrameSink sink;
    const Thread *thread;
    const Method *last; /* Of the last frame that was not C code's. */
    bool is_in_c;
    bool is_resumable;
    uint32_t initializers;
    size_t bytes;
    char *spare_object;
} Trial;

static bool is_initializer(const Method *method)
{
    return method && method == method->holder->initializer;
}

/* Those of the class library are soon over, and have more C code behind them. */
static bool resumes_call(Trial *trial, const PlainFrame *caller)
{
    const Method *called = trial->last;
    if (called && is_initializer(called) &&
        (trial->initializers++, called->holder->traits & CLASS_IN_IMAGE))
        return false;
    if (!caller)
        return library_resumes_call(trial->thread, NULL, NULL, called);
    if (caller->method->flags & ACC_NATIVE)
        return library_resumes_call(trial->thread, caller->method, caller->slots, called);
    return is_initializer(called) && may_initialize(caller->method, caller->position);
}

static void try_frame(FrameSink *sink, const PlainFrame *frame)
{
    Trial *trial = CONTAINER_OF(sink, Trial, sink);
    trial->bytes += sizeof(Frame) + frame->slot_count * sizeof(Slot);
    if (frame->method && trial->is_in_c)
        trial->is_resumable = trial->is_resumable && resumes_call(trial, frame);
    else if (!frame->method && (trial->is_in_c || !trial->last))
        trial->is_resumable = false;
    trial->is_in_c = !frame->method;
    trial->last = frame->method ? frame->method : trial->last;
}

static Ref pretend_to_allocate(FrameSink *sink, const Class *cls, uint32_t length)
{
    (void)cls;
    (void)length;
    Trial *trial = CONTAINER_OF(sink, Trial, sink);
    if (!trial->spare_object)
        trial->spare_object = malloc(UINT16_MAX + sizeof(uint64_t));
    return trial->spare_object != NULL;
}

static char *pretend_to_find(FrameSink *sink, Ref object)
{
    (void)object;
    return CONTAINER_OF(sink, Trial, sink)->spare_object;
}

/* Adds to the count of initialisers that are running. */
static bool can_be_captured(const Thread *thread, uint32_t *initializers)
{
    enum { IN_THE_WAY = ATTENTION_DIE | ATTENTION_THROW | ATTENTION_SUSPEND | ATTENTION_FAULT };
    if (!thread->object || thread->exception || thread->stack.mount || thread->loading.asking ||
        thread->loading.defining || (thread->carrier.attention & IN_THE_WAY) ||
        stand_of(thread) == STAND_NOWHERE)
        return false;
    Trial trial = {{try_frame, pretend_to_allocate, pretend_to_find}, thread, .is_resumable = true};
    bool is_plain = plain_frames_of_thread(thread, &trial.sink);
    free(trial.spare_object);
    bool is_resumable = is_plain && trial.is_resumable && resumes_call(&trial, NULL);
    *initializers += trial.initializers;
    size_t room =
        (size_t)((const char *)thread->stack.frames_end - (const char *)thread->stack.slots);
    return is_resumable && trial.bytes < room / 2;
}

static bool blame(const Thread *thread, Obstacle *obstacle)
{
    char name[128] = "";
    FrameIterator top = frames_of(thread);
    if (!thread->object)
        return obstruct_for_now(obstacle, "a thread of the VM is at work for it");
    describe_thread_into(thread, name, sizeof name);
    if (!frames_next(&top))
        return obstruct_for_now(obstacle, "its thread %s is starting or ending", name);
    char holder[128];
    describe_class_into(top.method->holder, holder, sizeof holder);
    return obstruct_for_now(obstacle, "its thread %s cannot be stopped in %s.%s", name, holder,
                            method_name(top.method));
}

/* A class is claimed before its supertypes are initialised, and has no frame to show for that. */
static uint32_t count_claimed(const Thread *t, const ClassList *classes)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < classes->count; i++)
        count +=
            ((const ClassState *)ref_decode(t, *class_state_slot(t->heap_base, classes->ids[i])))
                ->status == STATUS_INITIALIZING;
    return count;
}

/* A signal that comes just before the call does not end it. */
static bool end_calls(const Isolate *isolate)
{
    for (int64_t deadline = clock_after(1, SIGNAL_PATIENCE_NS); clock_now() < deadline;) {
        bool is_any = false;
        EACH_THREAD (thread, isolate)
            if (is_captured(thread) && thread->carrier.poise == POISE_IN_CALL)
                is_any |= pthread_kill(thread->carrier.os_thread, BLOCKING_SIGNAL) == 0;
        if (!is_any)
            return true;
        nanosleep(&(struct timespec){.tv_nsec = SIGNAL_PERIOD_NS}, NULL);
    }
    return false;
}

bool stacks_are_ready(SnapshotDraft *draft)
{
    const Thread *t = draft->thread;
    const Isolate *isolate = t->isolate;
    uint32_t initializers = 0;
    EACH_THREAD (thread, isolate)
        if (is_captured(thread) && !can_be_captured(thread, &initializers))
            return blame(thread, draft->obstacle);
    if (initializers !=
        count_claimed(t, &isolate->classes.list) + count_claimed(t, &isolate->template->classes))
        return obstruct_for_now(draft->obstacle,
                                "a class waits for its supertype to be initialised");
    if (!end_calls(isolate))
        return obstruct_for_now(draft->obstacle,
                                "one of its threads does not come out of a system call");
    EACH_THREAD (thread, isolate)
        if (is_captured(thread) && stand_of(thread) == STAND_NOWHERE)
            return blame(thread, draft->obstacle);
    return true;
}

/* ---- Saving ---- */

static void add_address(void *addresses, uint32_t slot, uint64_t address)
{
    (void)address;
    out_bytes_add(addresses, &slot, sizeof slot);
}

static void write_frame(SnapshotDraft *draft, EntryTag tag, const PlainFrame *frame)
{
    OutBytes *out = draft_part(draft, PART_THREADS);
    const Method *method = frame->method;
    OutBytes addresses = {0};
    memory_find_in_frame(draft, frame, add_address, &addresses);
    SavedFrame saved = {method ? manifest_number(&draft->manifest, method->holder) : 0,
                        method ? method->index : 0, frame->position, frame->slot_count,
                        (uint32_t)(addresses.size / sizeof(uint32_t))};
    out_bytes_number(out, tag);
    out_bytes_add(out, &saved, sizeof saved);
    out_bytes_add(out, frame->slots, frame->slot_count * sizeof(Slot));
    out_bytes_add(out, addresses.data, addresses.size);
    out->has_failed |= addresses.has_failed;
    out_bytes_free(&addresses);
}

/* Many virtual threads have the same frames, so recent methods are remembered. */
void stacks_need_method(SnapshotDraft *draft, const Method *method)
{
    const Method **recent =
        &draft
             ->needed_methods[(uintptr_t)method / sizeof *method % COUNT_OF(draft->needed_methods)];
    if (*recent != method)
        write_frame(draft, ENTRY_METHOD, &(PlainFrame){.method = *recent = method});
}

static void save_frame(FrameSink *sink, const PlainFrame *frame)
{
    write_frame(CONTAINER_OF(sink, CopySink, frames)->draft, ENTRY_FRAME, frame);
}

static bool save_thread(SnapshotDraft *draft, const Thread *thread)
{
    OutBytes *out = draft_part(draft, PART_THREADS);
    CopySink sink = heap_copy_sink(draft);
    sink.frames.take = save_frame;
    int64_t deadline = thread->wait.deadline;
    if (deadline != NO_DEADLINE &&
        __builtin_add_overflow(deadline, thread->isolate->snapshot.clock_offset, &deadline))
        deadline = NO_DEADLINE - 1;
    SavedThread saved = {
        .serial = thread->serial,
        .object = ref_encode(thread, thread->object),
        .current = thread->current,
        .scoped_values = thread->scoped_values,
        .awaited = ref_encode(thread, thread->wait.object),
        .lock_count = thread->stack.lock_count,
        .permit = thread->library.permit,
        .excused_frames = thread->library.excused_frames,
        .role = thread->library.role,
        .stand = stand_of(thread),
        .is_daemon = thread->listing.is_daemon,
        .stack_bytes = thread->memory.wanted_bytes,
        .deadline = deadline,
    };
    bool is_plain = plain_frames_of_thread(thread, &sink.frames);
    out_bytes_number(out, ENTRY_THREAD);
    out_bytes_add(out, &saved, sizeof saved);
    out_bytes_add(out, thread->stack.locks, saved.lock_count * sizeof(HeldLock));
    return is_plain;
}

/* The oldest goes first, so that the list keeps its order. */
bool stacks_save(SnapshotDraft *draft)
{
    const Thread *thread = draft->thread->isolate->threads.first;
    while (thread->listing.next)
        thread = thread->listing.next;
    for (; thread; thread = thread->listing.previous)
        if (is_captured(thread) && !save_thread(draft, thread))
            return obstruct(draft->obstacle, NO_MEMORY_FOR_SNAPSHOT);
    return true;
}
