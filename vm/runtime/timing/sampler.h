/* sampler.h: how threads account for their own time, while their isolate is being profiled.
 *
 * A thread's time is divided into samples, each with a stack and an Activity. A thread that runs
 * takes one at its first poll after each tick. A wait is timed at both ends, and if it was long it
 * is a sample of its own, which says who ended it. A short one counts only if a tick falls in it.
 * So no thread's stack is read by another, except in a pause.
 *
 * Nothing here collects or throws. Unless noted, t is the calling thread, is running, and has a
 * stack that can be walked. */
#ifndef VM_RUNTIME_TIMING_SAMPLER_H
#define VM_RUNTIME_TIMING_SAMPLER_H

#include "os/clock.h"
#include "runtime/frames.h"
#include "runtime/thread.h"

/* Under threads.lock, for a thread that joins or leaves its isolate's list. */
void sampler_admit(Thread *thread, int64_t now);
void sampler_dismiss(Thread *thread);

static inline bool sampler_is_due(const Thread *t)
{
    return atomic_load_explicit(&t->carrier.attention, memory_order_relaxed) & ATTENTION_SAMPLE;
}

/* Answers ATTENTION_SAMPLE. */
void sampler_take(Thread *t, Activity activity);

/* For the end of a stretch of C code, so that a tick in it is not charged to what follows. */
static inline void sampler_poll(Thread *t, Activity activity)
{
    if (UNLIKELY(sampler_is_due(t)))
        sampler_take(t, activity);
}

/* Accounts for t's time so far, as its work ends. */
void sampler_finish(Thread *t);

/* These two bracket a wait. The first comes before t is safe, and the second when it runs again. */
static inline void sampler_wait_begin(Thread *t, Activity activity)
{
    ThreadSampling *sampling = &t->sampling;
    sampling->activity = activity;
    if (UNLIKELY(sampling->recording) && !sampling->is_aside) {
        sampling->waiting_since =
            sampling->goes_on ? sampling->since : quick_clock_now(&t->timeline.clock);
        sampling->goes_on = false;
        sampling->was_due = sampler_is_due(t);
    }
}

/* These two bracket what a thread does for the VM between two parts of one wait, which must follow
 * at once. That time, with any pause in it, counts as part of the wait. */
static inline void sampler_aside_begin(Thread *t)
{
    t->sampling.is_aside = true;
}

static inline void sampler_aside_end(Thread *t)
{
    t->sampling.is_aside = false;
    t->sampling.goes_on = t->sampling.recording;
}

void sampler_wait_end_slowly(Thread *t);

static inline void sampler_wait_end(Thread *t)
{
    if (UNLIKELY(t->sampling.recording || sampler_is_due(t)))
        sampler_wait_end_slowly(t);
}

/* A virtual thread's running time is its carrier's. There may be millions of their waits, so only
 * those are samples that can have held something up: the first few to end after the carrier has
 * been idle for long. Call this once for each virtual thread that comes back to t. */
static inline bool sampler_wants_return(Thread *t)
{
    return UNLIKELY(t->sampling.returns_left) && t->sampling.returns_left--;
}

/* When a virtual thread leaves t, which is in a recording. To read the clock costs a tenth of a
 * switch, so only the first few times after each sample are exact. */
static inline int64_t sampler_time_parting(Thread *t)
{
    enum { EXACT_PARTINGS = 16 };
    if (t->sampling.partings++ < EXACT_PARTINGS)
        t->sampling.parted_at = quick_clock_now(&t->timeline.clock);
    return t->sampling.parted_at;
}

typedef struct {
    int64_t left_at;    /* Any time before the recording, if the thread left then. */
    uint32_t left_from; /* That carrier's serial. */
    Activity activity;
    int64_t thread_id;
    const char *name;
    FrameIterator frames;
} VirtualWait;

void sampler_note_return(Thread *t, const VirtualWait *wait);

/* Says that the calling OS thread ends the wait of `waiter`, which may be in any state. */
void sampler_note_wake(Thread *waiter);

/* One thread wakes another from a selector through an eventfd. The first is for the writer. The
 * second is for the thread that has found fd readable, before it ends its wait. */
void sampler_ring(Thread *t, int fd);
void sampler_hear(Thread *t, int fd);

/* For whoever has paused the isolate: accounts for the time of all its threads so far. Reads
 * nothing of those that are still in the wait in which the last call found them. */
void sampler_note_all(Isolate *isolate);

#endif
