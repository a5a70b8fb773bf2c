/* deoptimize.h: turning a compiled frame into the interpreter's frames. */
#ifndef VM_JIT_DEOPTIMIZE_H
#define VM_JIT_DEOPTIMIZE_H

#include "jit/code/helpers.h"

/* Replaces the frame that made the exit. The interpreter goes on from the frame's site, or handles
 * the pending exception there. May collect. */
HelperOutcome deoptimize(Thread *t, Exit *exit);

/* The same for a frame whose instruction has just ended with a result of this kind, or 'V'. The
 * interpreter goes on after it. */
HelperOutcome deoptimize_after(Thread *t, Exit *exit, uint64_t result, char kind);

/* Finds where the pending exception goes: to the first frame, from this one outwards, that may
 * catch it or must unlock; or else out of compiled code. */
HelperOutcome deoptimize_unwind(const Thread *t, const FramePc *frame);

/* For a value that is not a virtual object. */
uint64_t location_read(const FramePc *frame, ValueLocation location);

/* The start of the next part of a site's list. */
static inline const ValueLocation *locations_skip(const ValueLocation *each)
{
    while (each->width != WIDTH_END)
        each++;
    return each + 1;
}

#endif
