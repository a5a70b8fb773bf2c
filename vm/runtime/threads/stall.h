/* stall.h: how often and how long a thread has been held up in one way, for ThreadMXBean.
 *
 * Other threads may read a Stall while the isolate is paused. */
#ifndef VM_RUNTIME_THREADS_STALL_H
#define VM_RUNTIME_THREADS_STALL_H

#include "os/clock.h"

typedef struct {
    uint64_t count;
    int64_t past_ns;
    int64_t since; /* 0 unless the thread is held up now. */
} Stall;

/* Does nothing if it has begun already. */
static inline void stall_begin(Stall *stall)
{
    if (!stall->since) {
        stall->count++;
        stall->since = clock_now();
    }
}

static inline int64_t stall_total_ns(const Stall *stall)
{
    return stall->past_ns + (stall->since ? clock_now() - stall->since : 0);
}

static inline void stall_end(Stall *stall)
{
    stall->past_ns = stall_total_ns(stall);
    stall->since = 0;
}

static inline void stall_forget_time(Stall *stall)
{
    stall->past_ns -= stall_total_ns(stall);
}

#endif
