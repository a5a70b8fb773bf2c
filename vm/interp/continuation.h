/* continuation.h: calls that can stop, and go on later on any thread of their isolate.
 *
 * A continuation runs on the stack of the thread that has *mounted* it. To leave, it copies its
 * frames to its chunk (see chunk.h), and jumps back to where it was mounted. It comes back a piece
 * at a time: a few frames are thawed and run until they return, and their result goes to the next
 * piece. So a switch costs only the frames that were used since the last, and no C frame is ever
 * kept. A continuation that has C code of any consequence among its frames cannot leave. */
#ifndef VM_INTERP_CONTINUATION_H
#define VM_INTERP_CONTINUATION_H

#include "interp/chunk.h"

/* Calls method on args. Of the Mount, the caller has set `continuation`, `chunk` and
 * `virtual_thread`. Returns when the call has ended or the continuation has left. May collect and
 * throw. */
void continuation_start(Thread *t, Mount *mount, const Method *method, const Value *args);

/* The same for one that has left. Its innermost frozen frame goes on after its instruction, which
 * has ended thus. Unless NULL, `first` runs before that, with the frames in view, and may throw. */
void continuation_resume(Thread *t, Mount *mount, CallEnd end, void (*first)(Thread *t));

/* Whether mount, or one inside it, has frames that cannot be frozen. */
bool continuation_has_c_frames(const Thread *t, const Mount *mount);

typedef struct {
    const Frame *innermost;
    Extent extent;
    Handle locks;
} Departure;

/* Makes room in the chunk, which the caller has made. The innermost frame is an interpreted or
 * native method's, and is kept or dropped. May collect; false means an exception is pending. */
bool continuation_prepare(Thread *t, bool keeps_innermost, Departure *departure);

/* Freezes the frames and the list of held locks, and returns from continuation_start or
 * continuation_resume. The frames and that list must be as they were when it was prepared. */
_Noreturn void continuation_leave(Thread *t, const Departure *departure);

#endif
