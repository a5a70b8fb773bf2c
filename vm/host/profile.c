/* Profiles, for the host; see runtime/timing/sampler.h. */
#include "atoll.h"

#include "runtime/isolate.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/visitors.h"
#include "runtime/timing/recording.h"
#include "runtime/timing/sampler.h"

AtollProfileId atoll_profile_begin(AtollIsolate *isolate)
{
    return recording_hold(isolate);
}

static void note_threads(Thread *visitor, __attribute__((unused)) intptr_t unused)
{
    sampler_note_all(visitor->isolate);
    safepoint_end(visitor);
}

char *atoll_profile_read(AtollIsolate *isolate, AtollProfileId id, int64_t patience_ns,
                         size_t *size)
{
    if (isolate->sampling.current == id)
        threads_inspect(isolate, clock_after(patience_ns, 1), note_threads, 0);
    OutBytes log = {0};
    if (!recording_read(isolate, id, &log))
        out_bytes_free(&log);
    *size = log.size;
    return log.data;
}

void atoll_profile_end(AtollIsolate *isolate, AtollProfileId id)
{
    recording_release(isolate, id);
}
