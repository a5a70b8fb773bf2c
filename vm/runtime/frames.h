/* frames.h: the one way to walk a Java stack.
 *
 * A thread may walk its own stack, and another thread's while the isolate is paused. An iterator
 * holds no heap address, and stays valid for as long as the frames that it has yet to visit. */
#ifndef VM_RUNTIME_FRAMES_H
#define VM_RUNTIME_FRAMES_H

#include "runtime/types.h"

typedef struct {
    const Method *method;
    const Frame
        *frame; /* Compiled frames that called each other share one. NULL if it is frozen. */
    const Frame *next;
    const Frame *end;
    /* In compiled code: the machine frame, and which of the methods inlined there it is at. */
    const void *compiled;
    uint32_t scope;
    uint32_t position;

    /* In a continuation, whose frozen frames come after `end`. For those, compiled is NULL. */
    const Mount *mount;
    const Mount *last;   /* Unless NULL, the walk ends with this one's frames. */
    uint32_t words_left; /* Where a frozen frame is; see interp/chunk.h. */
    uint32_t refs_left;
} FrameIterator;

/* for (FrameIterator it = frames_of(t); frames_next(&it);) visits frames from the innermost.
 * In a native method, that method is the first. If t carries a virtual thread, these are its
 * frames. */
FrameIterator frames_of(const Thread *t);
bool frames_next(FrameIterator *it);

/* All frames down to the bottom of `last`, or of the thread if that is NULL. */
FrameIterator frames_until(const Thread *t, const Mount *last);

/* Those of a continuation that no thread runs. Of the Mount, only `thread` and `chunk` are set. */
FrameIterator frames_of_frozen(const Mount *view);

/* The machine frame, if `it` is at the outermost method of one; or NULL. Valid until the next
 * collection. */
const void *frames_machine_frame(const FrameIterator *it);

/* The index of the bytecode being run; -1 in a native method. */
int frames_bci(const FrameIterator *it);

/* Where a frame is, in a form that is quick to get and to compare. */
typedef struct {
    const Method *method;
    uint32_t position;
} FramePlace;

/* Copies the frame that `it` is at and those outside it, without the ones that stack traces leave
 * out, and returns how many. Afterwards it->method is the next to copy, or NULL. */
uint32_t frames_take(FrameIterator *it, FramePlace *places, uint32_t capacity);

/* As frames_bci. */
int frames_place_bci(FramePlace place);

/* A local variable. A reference is up to date only if the method has yet to read it. Compiled code
 * keeps those that a handler would read, and the rest may be 0; library_is_inspected in intrinsic.h
 * names the methods that stay interpreted for this reason. The references of a frozen compiled
 * frame may be stale. */
Slot frames_local(const FrameIterator *it, unsigned index);

/* How many locks the thread held when the frame began; UINT32_MAX if its method takes none. */
uint32_t frames_lock_count(const FrameIterator *it);

/* Names a frame in a way that outlasts its compilation or deoptimisation. */
typedef struct {
    const Method *method;
    uint32_t depth; /* How many frames lie outside it. */
} FrameMark;

FrameMark frames_mark(FrameIterator it);

/* Whether the marked frame, or one just like it, is still on t's stack. */
bool frames_is_live(const Thread *t, FrameMark mark);

/* The first step of every pause: finishes the frozen frames of interp/deferral.h. */
void frames_settle(Thread *t);

/* For the collector: visits every reference in t's frames that is not null. */
void frames_visit_refs(const Thread *t, void (*visit)(void *context, Ref *slot), void *context);

/* The same for one frame. What an inlined method holds counts as its outermost caller's, and what a
 * frozen one holds as its chunk's. */
void frames_visit_own_refs(const Thread *t, const FrameIterator *it,
                           void (*visit)(void *context, Ref *slot), void *context);

#endif
