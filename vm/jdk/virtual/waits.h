/* waits.h: tells the sampler how long a virtual thread was off its carriers, and what for. */
#ifndef VM_JDK_VIRTUAL_WAITS_H
#define VM_JDK_VIRTUAL_WAITS_H

#include "jdk/shape.h"
#include "runtime/object.h"
#include "runtime/threads/mount.h"
#include "runtime/timing/sampler.h"

static inline void waits_note_leaving(Thread *t, Object *chunk)
{
    if (LIKELY(!t->sampling.recording))
        return;
    FIELD(chunk, int64_t, jdk.chunk_left_at) = sampler_time_parting(t);
    FIELD(chunk, uint32_t, jdk.chunk_left_from) = t->serial;
}

void waits_report(Thread *t, const Mount *mount);

/* For a continuation that is about to be resumed. Never collects. */
static inline void waits_note_return(Thread *t, const Mount *mount)
{
    if (mount->virtual_thread.slot && sampler_wants_return(t))
        waits_report(t, mount);
}

#endif
