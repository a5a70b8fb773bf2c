/* safepoint.h: pausing every other thread of one isolate. */
#ifndef VM_RUNTIME_THREADS_SAFEPOINT_H
#define VM_RUNTIME_THREADS_SAFEPOINT_H

#include <stdatomic.h>

#include "runtime/types.h"

typedef void PauseListener(void);

typedef struct {
    const Thread *holder;         /* NULL unless a pause is in force. Under threads.lock. */
    uint64_t count;               /* How many have ended. Running threads may read it. */
    _Atomic Ref unsettled_chunks; /* For frames_settle. */
    _Atomic uint32_t end_epoch;   /* A futex: a pause has ended. */
    _Atomic uint32_t safe_epoch;  /* A futex: a thread has become safe. */
    atomic_bool is_survey;        /* It reads the whole heap, which may take seconds. */
    /* Called once, with no lock held, when the pause has ended; or NULL. Set under threads.lock. */
    PauseListener *_Atomic listener;
} Pause;

/* Returns once all the isolate's other threads are safe. Another thread's pause, and so a
 * collection, may come first. Until safepoint_end the list of threads does not change, and the
 * caller must not allocate in the heap, throw or block. Pauses do not nest. A thread
 * that is in Object.wait still lists the monitor among its locks. */
void safepoint_begin(Thread *t);
void safepoint_end(Thread *t);

/* safepoint_begin in two steps, for a host thread that will not wait past a deadline.
 * safepoint_await_end returns true, with threads.lock held, once no pause is in force.
 * safepoint_begin_by releases the lock and returns whether all other threads became safe in time;
 * call safepoint_end after it in either case. If they did, call frames_settle first. */
bool safepoint_await_end(Isolate *isolate, int64_t deadline);
bool safepoint_begin_by(Thread *t, int64_t deadline);

#endif
