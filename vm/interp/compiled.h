/* compiled.h: what the interpreter gathers for a compiler, and asks of it. vm/jit/ implements it.
 *
 * Profiles and compiled code belong to a domain: the isolates of one template that run the same
 * program. Counts are kept without locks, and are only ever hints. Nothing here collects or throws
 * unless it says so. */
#ifndef VM_INTERP_COMPILED_H
#define VM_INTERP_COMPILED_H

#include <ucontext.h>

#include "atoll.h"
#include "interp/code.h"
#include "runtime/frames.h"
#include "runtime/thread.h"

typedef struct Compiled Compiled;
typedef struct CachedSelection CachedSelection;

typedef struct {
    uint32_t class_id : 22;
    uint32_t count : 10;
} Receiver;

/* The profile of one instruction. It has an instruction's size, so one leads to the other. */
typedef struct {
    union {
        struct {
            uint32_t taken; /* For a branch or a switch's case; for a back edge, its ticks. */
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
    const void *_Atomic entry;    /* What compiled code calls, with this in hand. */
    const Compiled *_Atomic code; /* NULL while it is interpreted. */
    int32_t calls_left;           /* Until the next tick. Positive only once it has its cells. */
    int32_t loops_left;
    uintptr_t cell_distance;
    const Method *method;

    /* The rest is the compiler's own. */
    Cell *_Atomic cells;
    Compiled *_Atomic loop_code;
    uint32_t calls;
    uint32_t loops;
    uint8_t compilations; /* Those that replaced other code. */
    uint8_t caution;
    bool is_uncompilable;
    _Atomic bool queued;
    uint8_t argument_count;
    char result;
    char arguments[]; /* Their kinds, the receiver's first. */
};

enum { SELECTION_BUCKETS = 64 };

struct ClassData {
    MethodData *_Atomic *methods; /* As in the class; NULL until one is warm or called. */

    /* The rest is the compiler's own. */
    const Class *cls;
    ClassData *next;
    uint64_t unstable; /* By offset, the static finals and constants that differ by isolate. */
    uint32_t bytes;
    bool is_needed;
    const CachedSelection *_Atomic selections[SELECTION_BUCKETS];
    MethodData *_Atomic vtable[];
};

static inline MethodData *profile_find(const Thread *t, const Method *method)
{
    const ClassData *data = t->tiering.class_data ? t->tiering.class_data[method->holder_id] : NULL;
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

/* A tick comes when a method's count runs out, or for a method without data, the thread's. The
 * first gives the data to profile into, if any. The second gives the innermost frame its data, and
 * returns the code that can take over at its back edge, if any. */
MethodData *compiled_tick_call(Thread *t, const Method *method);
const Compiled *compiled_tick_loop(Thread *t);

/* Free interpreter stack that compiled code must find on entry, for the frames that it stands for.
 */
enum { COMPILED_RESERVE_BYTES = 32 * 1024 };

/* Runs code in place of a frame with these slots, for the call that the innermost frame is at. May
 * collect and throw. Afterwards the interpreter goes on with whichever frame is then innermost. */
void compiled_run(Thread *t, const Compiled *code, Slot *slots);

/* For frames.h, where a Frame stands for compiled ones. The first returns false after the last. */
bool compiled_next_frame(FrameIterator *it);
Slot compiled_frame_slot(const FrameIterator *it, unsigned index, Slot otherwise);
void compiled_visit_refs(const Frame *frame, void (*visit)(void *context, Ref *slot),
                         void *context);

/* The classes that must stay loaded for a frame's code to go on. Returns how many there are. */
size_t compiled_frame_classes(const FrameIterator *it, const Class *const **classes);

/* The objects that code takes for constants. A young collection keeps them all. A full one keeps
 * those that a frame's code names, and replaces each with update's answer, or 0 if it has died. */
void compiled_visit_held(const Isolate *isolate, char *heap_base,
                         void (*visit)(void *context, Ref *slot), void *context);
void compiled_visit_frame_held(const FrameIterator *it, char *heap_base,
                               void (*visit)(void *context, Ref *slot), void *context);
void compiled_sweep_held(const Isolate *isolate, char *heap_base,
                         Ref (*update)(void *context, Ref ref), void *context);

/* For the handler of a fault in native memory. If compiled code made the access, has it go on as
 * after a load of zero, a store or a successful exchange, and returns true. */
bool compiled_skip_access(ucontext_t *interrupted);

/* For a thread that has crashed, and whose innermost Frame may stand for compiled ones. Given the
 * innermost machine frame that is not C's, makes them visible to frames.h. If that one is between
 * two sites it stays hidden, and its method is returned. With is_calling, pc is a return address.
 */
const Method *compiled_expose_frames(Thread *t, uintptr_t pc, uintptr_t stack_pointer,
                                     bool is_calling);

/* Starts the compiler. Returns 0 or an errno value. */
int compiled_init(void);
void compiled_count(AtollInfo *info);

/* For a store that has replaced the value of a static final. Code that is entered from now on
 * looks at it anew, and frames that are running may go on with the old one. Never collects. */
void compiled_final_replaced(const Thread *t);

/* For a collection that has unloaded classes, and for an isolate that has released all of its. */
void compiled_classes_unloaded(const Isolate *isolate, char *heap_base);
void compiled_isolate_ended(Isolate *isolate);

/* Drops the code and profiles that are kept for later runs. False if there were none. */
bool compiled_shed(void);

#endif
