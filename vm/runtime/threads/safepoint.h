/* safepoint.h: pausing every other thread of one isolate. */
#ifndef VM_RUNTIME_THREADS_SAFEPOINT_H
#define VM_RUNTIME_THREADS_SAFEPOINT_H

#include <stdatomic.h>

#include "runtime/types.h"

typedef struct {
    const Thread *holder;       /* NULL unless a pause is in force. Under the thread list's lock. */
    _Atomic uint32_t end_epoch; /* A futex: a pause has ended. */
    _Atomic uint32_t safe_epoch; /* A futex: a thread has become safe. */
} Pause;

/* Returns once all the isolate's other threads are safe. Another thread's pause, and so a
 * collection, may come first. Until safepoint_end the list of threads does not change, and the
 * caller must not allocate in the heap, throw or block. Pauses do not nest. A thread
 * that is in Object.wait still lists the monitor among its locks. */
void safepoint_begin(Thread *t);
void safepoint_end(Thread *t);

/* safepoint_begin in two steps, for a host thread that will not wait past a deadline. The first
 * returns true, with the thread list's lock held, once no pause is in force. The second lets go of
 * the lock, says whether all have become safe, and is followed by safepoint_end in either case. */
bool safepoint_await_end(Isolate *isolate, int64_t deadline);
bool safepoint_begin_by(Thread *t, int64_t deadline);

#endif
