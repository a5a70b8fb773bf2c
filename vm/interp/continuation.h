/* continuation.h: calls that can stop, and go on later on any thread of their isolate.
 *
 * A continuation runs on the stack of the thread that has *mounted* it. To leave, it copies its
 * frames to its chunk (see chunk.h), and unwinds to where it was mounted. It comes back a piece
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

/* Frames that have been copied to the free part of the chunk, and do not count there yet. */
typedef struct {
    Chunk chunk;
    Extent extent;
    FreshRun fresh;
    Frame *run; /* The innermost run of machine frames, or NULL; and its end. */
    const void *run_end;
    Handle locks;
    uint32_t deferred_words; /* Unless 0, nothing has been copied yet; see deferral.h. */
} Departure;

/* Copies the frames to the chunk, which the caller has made. The innermost frame is an interpreted
 * or native method's, and is kept or dropped. May collect; false means an exception is pending.
 * Otherwise one of the next two must follow, before anything collects. */
bool continuation_prepare(Thread *t, bool keeps_innermost, Departure *departure);
void continuation_stay(const Departure *departure);

/* Takes the list of held locks along too. Leaves death pending, since that unwinds the stack and
 * runs nothing. It ends at continuation_start or continuation_resume. */
void continuation_leave(Thread *t, const Departure *departure);

#endif
