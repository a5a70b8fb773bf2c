/* deoptimize.h: turning a compiled frame into the interpreter's frames. */
#ifndef VM_JIT_DEOPTIMIZE_H
#define VM_JIT_DEOPTIMIZE_H

#include "jit/code/helpers.h"

/* Has the interpreter go on from the site that exit is at, or handle the pending exception there.
 * May collect. */
HelperOutcome deoptimize(Thread *t, Exit *exit);

/* Where control goes for the pending exception, starting at a frame outside the innermost. */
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
