/* diverge.h: taking a running isolate off the links and compiled code that it shares with others;
 * see runtime/variants.h.
 *
 * Both may collect, and fail with an exception pending. */
#ifndef VM_JDK_INSTRUMENT_DIVERGE_H
#define VM_JDK_INSTRUMENT_DIVERGE_H

#include "runtime/handle.h"

/* Makes the isolate diverge, unless it has. That must come before any transformer sees a class.
 * May run Java code. */
bool diverge_isolate(Thread *t);

/* Pauses the isolate at a moment when compiled code can be left. safepoint_end resumes it. */
bool diverge_pause(Thread *t);

#endif
