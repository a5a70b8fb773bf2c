#include "runtime/timing/timeline.h"

#include <string.h>
#include <sys/param.h>

#include "base/hash.h"
#include "os/clock.h"
#include "runtime/isolate.h"
#include "runtime/thread.h"

/* Reading the CPU clock takes a system call. So for this long after a reading, the thread is taken
 * to have been on the CPU. */
#define CPU_READING_NS NS_PER_MS

static int64_t cpu_at(Timeline *line, int64_t now)
{
    if (now - line->cpu_read_at > CPU_READING_NS) {
        line->cpu_read = clock_read(CLOCK_THREAD_CPUTIME_ID);
        line->cpu_read_at = now;
    }
    return line->cpu_read + (now - line->cpu_read_at);
}

/* An initialiser is the one phase whose CPU time is reported. */
Moment timeline_now(Thread *t)
{
    Timeline *line = &t->timeline;
    int64_t now = quick_clock_now(&line->clock);
    return (Moment){now, line->counted, line->initializers ? cpu_at(line, now) : 0,
                    line->counted_cpu};
}

PhaseLap timeline_close(Thread *t, const Phase *phase)
{
    Moment start = phase->start;
    Moment end = timeline_now(t);
    PhaseLap lap = {.total = end.at - start.at};
    lap.self = lap.total - (end.counted - start.counted);
    int64_t cpu = end.cpu - start.cpu - (end.counted_cpu - start.counted_cpu);
    lap.self_cpu = start.cpu ? MIN(MAX(cpu, 0), lap.self) : 0;
    atomic_store_explicit(&t->timeline.counted, end.counted + lap.self, memory_order_relaxed);
    t->timeline.counted_cpu += lap.self_cpu;
    t->timeline.phase = phase->outer;
    return lap;
}

void timeline_open(Thread *t, Phase *phase, const Class *cls, Moment start)
{
    *phase =
        (Phase){.outer = t->timeline.phase, .cls = cls, .frame = t->stack.frame, .start = start};
    t->timeline.phase = phase;
}

void timeline_pause_begin(Thread *t)
{
    if (t->isolate->records)
        t->timeline.pause_start = timeline_now(t);
}

void timeline_pause_end(Thread *t)
{
    Timeline *line = &t->timeline;
    if (line->pause_start.at)
        timeline_close(t, &(Phase){.outer = line->phase, .start = line->pause_start});
    line->pause_start.at = 0;
}

static uint32_t name_hash(const char *name)
{
    return (uint32_t)(hash_words(name, strlen(name)) >> 32) | 1;
}

static bool is_open(const Thread *t, const LoadRequest *request)
{
    return request->name_hash && (!request->asker.method || frames_is_live(t, request->asker));
}

/* Phases must nest, so a request that is older than the innermost one does not count. */
static LoadRequest *find_request(Thread *t, uint32_t hash)
{
    const Phase *phase = t->timeline.phase;
    LoadRequest *requests = t->timeline.requests.items;
    for (LoadRequest *request = requests; request < requests + NESTED_REQUESTS; request++)
        if (request->name_hash == hash && (!phase || request->start.at >= phase->start.at) &&
            is_open(t, request))
            return request;
    return NULL;
}

static void push_request(Thread *t, uint32_t hash, FrameMark asker)
{
    LoadRequest *requests = t->timeline.requests.items;
    if (is_open(t, requests))
        memmove(requests + 1, requests, (NESTED_REQUESTS - 1) * sizeof *requests);
    *requests = (LoadRequest){hash, asker, timeline_now(t)};
}

LoadRequests timeline_request_begin(Thread *t, const char *name)
{
    LoadRequests outer = t->timeline.requests;
    uint32_t hash = t->isolate->records ? name_hash(name) : 0;
    if (hash && !find_request(t, hash))
        push_request(t, hash, (FrameMark){0});
    return outer;
}

void timeline_request_end(Thread *t, const LoadRequests *outer)
{
    t->timeline.requests = *outer;
}

/* Whether the VM has asked a loader for this name, which is quick to tell. */
static bool vm_has_asked(const Thread *t, uint32_t hash)
{
    const LoadRequest *request = t->timeline.requests.items;
    return request->name_hash == hash && !request->asker.method;
}

void timeline_request_from_java(Thread *t, const char *name)
{
    uint32_t hash = t->isolate->records ? name_hash(name) : 0;
    if (!hash || vm_has_asked(t, hash))
        return;
    /* Past the native method and its wrapper is the loader's own code. While that runs it may ask
     * its parents for the same name, from deeper frames, and those requests count as the same one;
     * a new attempt comes from the same depth, and replaces the old request. */
    FrameIterator asker = frames_of(t);
    for (int i = 0; i < 3; i++)
        if (!frames_next(&asker))
            return;
    FrameMark mark = frames_mark(asker);
    LoadRequest *requests = t->timeline.requests.items;
    for (LoadRequest *request = requests; request < requests + NESTED_REQUESTS; request++)
        if (request->asker.method && request->asker.depth == mark.depth)
            request->name_hash = 0;
    if (!find_request(t, hash))
        push_request(t, hash, mark);
}

Moment timeline_answer_request(Thread *t, const char *name)
{
    LoadRequest *request = name ? find_request(t, name_hash(name)) : NULL;
    if (!request)
        return timeline_now(t);
    request->name_hash = 0;
    return request->start;
}
