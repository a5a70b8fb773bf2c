/* compiled.h: what the interpreter gathers for a compiler, and asks of it. vm/jit/ implements it.
 *
 * Profiles and compiled code belong to a domain: the isolates of one template that run the same
 * program. Counts are kept without locks, and are only ever hints. Nothing here collects or throws
 * unless it says so. */
#ifndef VM_INTERP_COMPILED_H
#define VM_INTERP_COMPILED_H

#include <ucontext.h>

#include "atoll.h"
#include "classes/manifest.h"
#include "interp/chunk.h"
#include "interp/code.h"
#include "interp/plain_frames.h"
#include "runtime/frames.h"
#include "runtime/thread.h"

typedef struct Compiled Compiled;
typedef struct CachedSelection CachedSelection;

typedef struct {
    uint32_t class_id : 22;
    uint32_t count : 10;
} Receiver;

/* The profile of one instruction. A Cell has the size of an Instruction, so each instruction's cell
 * lies at the same distance from it; see profile_cell. */
typedef struct {
    union {
        struct {
            /* How often a branch or a switch's case was taken. For a back edge, how many ticks (see
             * compiled_tick_loop) came there. */
            uint32_t taken;
            union {
                uint32_t skipped;
                bool is_uncompilable; /* For a back edge. */
            };
        };
        Receiver receivers[2]; /* For a call, a type test or a store into an array. */
    };
    uint16_t others;
    bool saw_null;
    uint8_t traps : 7;        /* How many guards in compiled code have failed here. */
    bool hoisting_failed : 1; /* For the start of a loop. */
} Cell;
_Static_assert(sizeof(Cell) == sizeof(Instruction), "see profile_cell");

struct MethodData {
    const void *_Atomic entry;    /* Compiled callers call this, and pass the MethodData. */
    const Compiled *_Atomic code; /* NULL while the method is interpreted. */
    int32_t calls_left;           /* Until the next tick. Positive only once `cells` is set. */
    int32_t loops_left;
    uintptr_t cell_distance;
    const Method *method;

    /* The rest is the compiler's own. */
    Cell *_Atomic cells;
    Compiled *_Atomic loop_code;
    Compiled
        *_Atomic shelved; /* Stands in for `code` until the next call; see compiled_put_away. */
    uint32_t calls;
    uint32_t loops;
    uint8_t compilations; /* Counts only those that replaced earlier code. */
    uint8_t caution;
    bool is_uncompilable;
    _Atomic bool queued;
    uint8_t argument_count;
    uint8_t argument_slots; /* How many `arguments` has room for. */
    char result;
    char arguments[]; /* Their kinds, the receiver's first. */
};

/* In calls_left, for a method that stays interpreted: threads then only read its data. */
enum { CALLS_UNCOUNTED = INT32_MAX };

enum { SELECTION_BUCKETS = 64 };

struct ClassData {
    /* Indexed like the class's methods. An entry is NULL until its method is profiled, or the
     * compiler or compiled code needs its data. */
    MethodData *_Atomic *methods;

    /* The rest is the compiler's own. */
    const Class *cls;
    ClassData *next;
    /* The static finals and constants whose values differ between isolates: a bit for each, chosen
     * by its offset in the ClassState. */
    uint64_t unstable;
    uint32_t bytes;
    bool is_needed;
    const CachedSelection *_Atomic selections[SELECTION_BUCKETS];
    MethodData *_Atomic vtable[];
};

static inline MethodData *profile_find(const Thread *t, const Method *method)
{
    const ClassData *data = t->tiering.profiles ? t->tiering.profiles[method->holder_id] : NULL;
    return data ? data->methods[method->index] : NULL;
}

RACES static inline Cell *profile_cell(const MethodData *data, const Instruction *ip)
{
    return (Cell *)((uintptr_t)ip + data->cell_distance);
}

static inline uint32_t profile_heat(const MethodData *data)
{
    enum { LOOPS_PER_CALL = 16 };
    return data->calls + data->loops / LOOPS_PER_CALL;
}

void profile_other_receiver(Cell *cell, uint32_t class_id);

enum { RECEIVER_MAX_COUNT = (1 << 10) - 1 };

RACES static inline void profile_receiver(Cell *cell, uint32_t class_id)
{
    Receiver first = cell->receivers[0];
    if (first.class_id == class_id && first.count < RECEIVER_MAX_COUNT)
        cell->receivers[0] = (Receiver){class_id, first.count + 1};
    else
        profile_other_receiver(cell, class_id);
}

/* The interpreter counts calls and back edges down, in the method's data or, if the method has
 * none, in the thread. When a count runs out it calls one of these: a *tick*. compiled_tick_call
 * returns the data to profile into, if any. compiled_tick_loop gives the innermost frame its data,
 * and returns the code that can take over at the frame's back edge, if any. */
MethodData *compiled_tick_call(Thread *t, const Method *method);
const Compiled *compiled_tick_loop(Thread *t);

/* How much of the interpreter's stack must be free when compiled code is entered, so that
 * deoptimisation has room for the interpreter frames that the code stands for. */
enum { COMPILED_RESERVE_BYTES = 32 * 1024 };

/* Runs compiled code in place of an interpreter frame with these slots, as the callee of the
 * innermost frame. The code may start at the method's entry or at a loop. May collect and throw.
 * Afterwards the interpreter goes on with whichever frame is then innermost. */
void compiled_run(Thread *t, const Compiled *code, Slot *slots);

/* For runtime/frames.h, where one Frame stands for a run of compiled frames. compiled_next_frame
 * returns false after the last of the run. */
bool compiled_next_frame(FrameIterator *it);
/* These two step through the methods of one machine frame. The second is false after the last. */
void compiled_first_scope(FrameIterator *it, const void *machine_frame);
bool compiled_next_scope(FrameIterator *it, const void *machine_frame);
Slot compiled_frame_slot(const void *machine_frame, uint32_t scope, unsigned index, Slot otherwise);
void compiled_visit_frame_refs(const void *machine_frame, void (*visit)(void *context, Ref *slot),
                               void *context);
void compiled_visit_refs(const Frame *frame, void (*visit)(void *context, Ref *slot),
                         void *context);

/* The classes that must stay loaded for a frame's code to go on. Returns how many there are. */
size_t compiled_frame_classes(const void *machine_frame, const Class *const **classes);

/* For interp/chunk.h: what a machine frame takes there, and copying a run of them, which returns
 * the run's end. compiled_freeze_refs copies only the references, of the frames up to `end` or up
 * to the run's. */
Extent compiled_frame_extent(const void *machine_frame);
const void *compiled_freeze(const Thread *t, const Frame *frame, ChunkWriter *to);
const void *compiled_freeze_refs(const void *machine_frame, const void *end, ChunkWriter *to);

/* Code that has been frozen stays in place until a full collection has shown that no frame of it is
 * left. So that collection, which began at this time, must report each frozen frame that it meets.
 */
void compiled_meet_frozen(const void *machine_frame, int64_t collected_at);

/* Like compiled_run, for a piece of the mounted chunk that starts with a machine frame. That goes
 * on after its call, which has ended thus. Returns the kind of the piece's result. */
char compiled_thaw(Thread *t, const Chunk *chunk, CallEnd end);

/* For plain_frames.h: a Frame's run of machine frames, of which the first is at a call unless
 * is_innermost; and one frozen frame, with the copies of its references. */
bool compiled_flatten_run(const Frame *frame, bool is_innermost, FrameSink *sink);
bool compiled_flatten_frozen(const void *machine_frame, const Ref *refs, FrameSink *sink);

/* A snapshot keeps the profiles of the methods that were hot. In an isolate whose `tiering` has
 * them as seeds, each such method starts with its profile, and so is compiled as soon as it is seen
 * to run. Seeds are freed with free, and need the bytes and the classes for as long as they last.
 */
void compiled_save_profiles(const Isolate *isolate, const Manifest *manifest, OutBytes *out);
ProfileSeeds *compiled_read_profiles(InBytes in, NumberedClasses numbered);

/* The objects that compiled code treats as constants; see jit/code/held.h. A young collection keeps
 * them all, with compiled_visit_held. A full collection keeps those that running code names, with
 * compiled_visit_frame_held. Then compiled_sweep_held replaces each reference with update's answer,
 * which is 0 if the object has died. */
void compiled_visit_held(const Isolate *isolate, char *heap_base,
                         void (*visit)(void *context, Ref *slot), void *context);
void compiled_visit_frame_held(const void *machine_frame, char *heap_base,
                               void (*visit)(void *context, Ref *slot), void *context);
void compiled_sweep_held(const Isolate *isolate, char *heap_base,
                         Ref (*update)(void *context, Ref ref), void *context);

/* For the handler of a fault in native memory. If compiled code made the access, makes the code
 * continue as if after a load of zero, a store or a successful exchange, and returns true. */
bool compiled_skip_access(ucontext_t *interrupted);

/* For a crashed thread whose innermost Frame may stand for compiled frames: makes those visible to
 * runtime/frames.h. pc and stack_pointer give the innermost machine frame that is not C's; with
 * is_calling, pc is a return address. If the compiler recorded no state for that pc, this one frame
 * stays hidden, and its method is returned. */
const Method *compiled_expose_frames(Thread *t, uintptr_t pc, uintptr_t stack_pointer,
                                     bool is_calling);

/* Starts the compiler. Returns 0 or an errno value. */
int compiled_init(void);
void compiled_count(AtollInfo *info);

/* Call after a store has replaced the value of a static final. Compiled code that is entered later
 * checks the value again, while frames that are already running may go on with the old value. Never
 * collects. */
void compiled_final_replaced(const Thread *t);

/* The next four are for agents, and need the isolate paused; see runtime/variants.h.
 *
 * Compiled frames can be left wherever a thread waits, except in an allocation. So the pause must
 * be one for which compiled_can_be_left holds. */
bool compiled_can_be_left(const Isolate *isolate);

/* For an isolate that is about to diverge: gives up the code that it shares. False if out of
 * memory, and nothing has then changed. */
bool compiled_diverge(const Thread *t);

/* Call after a change to the isolate's variants. No replaced method is entered afterwards, though
 * frames that are in one go on with it. */
void compiled_methods_replaced(Isolate *isolate);

/* Lets the domain that the isolate used to share forget it, if no stale frame is left. */
void compiled_leave_former_domain(Isolate *isolate);

/* Call the first when the collection that began at collected_at has unloaded classes, and the
 * second when an isolate that has ended has released all of its classes. */
void compiled_classes_unloaded(Isolate *isolate, char *heap_base, int64_t collected_at);
void compiled_isolate_ended(Isolate *isolate);

/* For isolates that are hibernated, and of which the caller is a user. If no other shares their
 * domain, moves the machine code that none is running to where the profiles are, so that it can go
 * to disk with them. Each method's code comes back at its next call. Pauses each isolate in turn,
 * and gives up if that takes longer than patience_ns. */
void compiled_put_away(Isolate *const *isolates, size_t count, int64_t patience_ns);

/* Drops the code and profiles that are kept for later runs. False if there were none. */
bool compiled_shed(void);

#endif
