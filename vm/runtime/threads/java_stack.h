/* java_stack.h: the calls that a thread has under way, with their frames, handles and locks.
 *
 * Nothing in it refers to the carrier. Compiled frames lie on the carrier's C stack, and each run
 * of them has one Frame here that stands for it; see runtime/frames.h. */
#ifndef VM_RUNTIME_THREADS_JAVA_STACK_H
#define VM_RUNTIME_THREADS_JAVA_STACK_H

#include "runtime/types.h"

/* Records that the thread has entered a monitor once. With recursive locking, only the first record
 * for an object has set the lock bit in its header. */
typedef struct {
    Ref object;
    uint32_t is_first;
} HeldLock;

/* In a frozen continuation, a HeldLock is two elements of an Object[]. The second is null, or the
 * object again. */
enum { REFS_PER_LOCK = sizeof(HeldLock) / sizeof(Ref) };

typedef struct Scratch Scratch;

typedef struct {
    Frame *frame; /* The innermost. Frames grow down from frames_end, towards their slots. */
    Frame *frames_end;
    Slot *slots;
    _Atomic size_t slots_gap; /* How far apart slots and frames must stay; see stack_meter.h. */

    HeldLock *locks; /* See monitor.h. */
    uint32_t lock_count;
    uint32_t lock_capacity;
    /* A continuation counts its locks from 0, so that its frames fit any thread. This many more lie
     * before `locks`, and were taken outside it. */
    uint32_t outer_locks;

    Mount *mount; /* The innermost continuation, or NULL. */

    Object **handles; /* See runtime/handle.h. */
    Object **handle_top;
    Object **handles_end;
    Scratch *scratch;
    size_t working_bytes; /* See runtime/resources/working_memory.h. */
} JavaStack;

#endif
