#include "runtime/timing/recording.h"

#include <stdlib.h>
#include <sys/param.h>

#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"
#include "runtime/threads/scheduler.h"

enum {
    PERIODS_IN_AGE = 2000,
    MOST_TICKS_IN_PERIOD = 3,
    MAX_LOG_BYTES = 8 << 20,
    /* Once all recordings together hold this much, each may have only ASSURED_LOG_BYTES. */
    MAX_LOG_BYTES_OF_ALL = 64 << 20,
    ASSURED_LOG_BYTES = 512 << 10,
};

static _Atomic size_t log_bytes_of_all;

int64_t recording_period_ns(const Recording *recording, int64_t now)
{
    int64_t ticks = (now - recording->began_at) / PERIODS_IN_AGE / SCHEDULER_TICK_NS;
    return MIN(MAX(ticks, 1), MOST_TICKS_IN_PERIOD) * SCHEDULER_TICK_NS;
}

static size_t most_bytes(void)
{
    return log_bytes_of_all < MAX_LOG_BYTES_OF_ALL ? MAX_LOG_BYTES : ASSURED_LOG_BYTES;
}

static Recording **find(IsolateSampling *sampling, uint32_t id)
{
    Recording **link = &sampling->recordings;
    while (*link && (*link)->id != id)
        link = &(*link)->older;
    return link;
}

static void count(Recording *recording)
{
    const OutBytes *samples = &recording->samples;
    size_t bytes = samples->size + stack_table_bytes(&recording->table);
    log_bytes_of_all += bytes - recording->counted_bytes;
    recording->counted_bytes = bytes;
    if (!samples->has_failed)
        recording->whole_size = samples->size;
    if (!recording->cut_at && (samples->has_failed || bytes > most_bytes()))
        recording->cut_at = clock_now();
}

/* Each thread joins at its next poll, or when its wait ends. */
static Recording *begin(Isolate *isolate)
{
    IsolateSampling *sampling = &isolate->sampling;
    Recording *recording = malloc(sizeof *recording);
    if (!recording)
        return NULL;
    *recording = (Recording){.table.merges_frames = true,
                             .older = sampling->recordings,
                             .id = ++sampling->last_id,
                             .began_at = clock_now()};
    sampling->recordings = recording;
    sampling->current = recording->id;
    lock_acquire(&isolate->threads.lock);
    EACH_THREAD (thread, isolate) {
        thread->sampling.cpu_at_start = threads_cpu_ns(thread);
        thread->carrier.attention |= ATTENTION_SAMPLE;
    }
    lock_release(&isolate->threads.lock);
    return recording;
}

uint32_t recording_hold(Isolate *isolate)
{
    IsolateSampling *sampling = &isolate->sampling;
    lock_acquire(&sampling->lock);
    Recording *recording = sampling->current ? sampling->recordings : NULL;
    if (!recording || recording->cut_at)
        recording = begin(isolate);
    uint32_t id = recording ? recording->id : 0;
    if (recording)
        recording->holders++;
    lock_release(&sampling->lock);
    return id;
}

static void drop(Recording **link)
{
    Recording *recording = *link;
    *link = recording->older;
    log_bytes_of_all -= recording->counted_bytes;
    out_bytes_free(&recording->samples);
    stack_table_free(&recording->table);
    free(recording);
}

void recording_release(Isolate *isolate, uint32_t id)
{
    IsolateSampling *sampling = &isolate->sampling;
    lock_acquire(&sampling->lock);
    Recording **link = find(sampling, id);
    if (*link && --(*link)->holders == 0) {
        if (sampling->current == id)
            sampling->current = 0;
        drop(link);
    }
    lock_release(&sampling->lock);
}

bool recording_read(Isolate *isolate, uint32_t id, OutBytes *log)
{
    lock_acquire(&isolate->sampling.lock);
    Recording *recording = *find(&isolate->sampling, id);
    if (recording) {
        int64_t end = recording->cut_at ? recording->cut_at : clock_now();
        stack_table_name(&recording->table);
        count(recording);
        log->has_failed = recording->table.log.has_failed;
        out_bytes_add(log, recording->table.log.data, recording->table.log.size);
        out_bytes_add(log, recording->samples.data, recording->whole_size);
        out_bytes_number(log, STACK_LOG_END);
        out_bytes_number(log, (uint64_t)(end - isolate->started_at));
        out_bytes_number(log, (uint64_t)recording_period_ns(recording, end));
        out_bytes_number(log, recording->cut_at ? STACK_LOG_IS_CUT : 0);
    }
    lock_release(&isolate->sampling.lock);
    return recording && !log->has_failed;
}

void recording_settle_stacks(Isolate *isolate)
{
    lock_acquire(&isolate->sampling.lock);
    for (Recording *each = isolate->sampling.recordings; each; each = each->older) {
        stack_table_settle(&each->table);
        count(each);
    }
    lock_release(&isolate->sampling.lock);
}

void recording_free_all(Isolate *isolate)
{
    while (isolate->sampling.recordings)
        drop(&isolate->sampling.recordings);
}

Recording *recording_open(Isolate *isolate)
{
    IsolateSampling *sampling = &isolate->sampling;
    if (!sampling->current)
        return NULL;
    lock_acquire(&sampling->lock);
    if (sampling->current)
        return sampling->recordings;
    lock_release(&sampling->lock);
    return NULL;
}

void recording_close(Isolate *isolate, Recording *recording)
{
    count(recording);
    lock_release(&isolate->sampling.lock);
}
