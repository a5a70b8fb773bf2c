/* plain_frames.h: a stack with the interpreter's frames only, as a snapshot keeps it.
 *
 * Machine code belongs to one process. So each method in a machine frame is turned into the frame
 * that deoptimisation would give it, without changing the stack that it came from. Nothing here
 * collects or throws. */
#ifndef VM_INTERP_PLAIN_FRAMES_H
#define VM_INTERP_PLAIN_FRAMES_H

#include "runtime/thread.h"

typedef struct {
    const Method *method; /* NULL where C code has called Java. */
    uint32_t position;
    uint32_t slot_count; /* Those below its callee's. */
    const Slot *slots;
} PlainFrame;

typedef struct FrameSink FrameSink;
struct FrameSink {
    /* Gets each frame, from the innermost. */
    void (*take)(FrameSink *sink, const PlainFrame *frame);
    /* These stand in for the heap, for objects that compiled code has not needed to allocate. The
     * first gives a zeroed one, or 0. What the second gives is valid until the first is next
     * called. */
    Ref (*allocate)(FrameSink *sink, const Class *cls, uint32_t length);
    char *(*find)(FrameSink *sink, Ref object);
};

/* These two are for a paused isolate, and are false if a frame is at a place where it cannot be
 * left. */
bool plain_frames_of_thread(const Thread *thread, FrameSink *sink);
bool plain_frames_of_chunk(const Thread *t, Object *chunk, FrameSink *sink);

/* Pushes a frame on a thread that does not run, outermost first. `slots` is where its slots go, and
 * moves past them. Its method must have been translated. False if the stack has no room. */
bool plain_frames_push(Thread *thread, const PlainFrame *frame, Slot **slots);

/* Ends the instruction of the innermost frame, a native method's, unless an exception is pending.
 */
void plain_frames_finish_native(Thread *t, uint64_t result);

/* Runs the innermost frames until they return to C code, and drops the frame that stands for that.
 * Gives the method that the C code had called, and its result. Java code may collect and throw. */
const Method *plain_frames_run(Thread *t, uint64_t *result);

#endif
