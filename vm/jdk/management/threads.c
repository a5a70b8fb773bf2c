/* ThreadMXBean. */
#include "runtime/threads/threads.h"

#include "jdk/lang/build.h"
#include "jdk/management/sampling.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/threads/cast.h"
#include "runtime/threads/deadlock.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoint.h"

#include <string.h>

#define THREAD_INFO_CLASS "java/lang/management/ThreadInfo"

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000, NOT_MEASURED = -1 };

static Object *get_threads(Thread *t)
{
    return call_static(t, "java/lang/Thread", "getThreads", "()[Ljava/lang/Thread;").l;
}

static Object *thread_with_id(const Thread *t, const Object *threads, int64_t id)
{
    for (int32_t i = 0; i < array_length(threads); i++) {
        Object *thread = array_get(t, threads, i);
        if (FIELD(thread, const int64_t, jdk.thread_id) == id)
            return thread;
    }
    return NULL;
}

/* A Thread[] with null for each id that no live thread has; without ids, all threads. */
static Handle threads_with_ids(Thread *t, Handle ids)
{
    Handle all = handle_new(t, get_threads(t));
    if (!handle_get(all) || !handle_get(ids))
        return all;
    int32_t count = array_length(handle_get(ids));
    Handle chosen = build_array(t, known.thread, count);
    for (int32_t i = 0; handle_get(chosen) && i < count; i++)
        array_set(t, handle_get(chosen), i,
                  thread_with_id(t, handle_get(all), ARRAY_DATA(handle_get(ids), int64_t)[i]));
    return chosen;
}

typedef struct {
    Thread *thread;
    Handle found;
    int32_t count;
} Search;

static void note_synchronizer(void *context, const Object *object)
{
    Search *search = context;
    if (!synchronizer_owner(search->thread, object))
        return;
    if (search->count < array_length(handle_get(search->found)))
        array_set(search->thread, handle_get(search->found), search->count, object);
    search->count++;
}

/* An Object[] of every java.util.concurrent lock that is held, and then nulls. */
static Handle held_synchronizers(Thread *t)
{
    enum { SLACK = 64 };
    for (Search search = {.thread = t};;) {
        search.found = build_array(t, known.object, 2 * search.count + SLACK);
        if (!handle_get(search.found))
            return search.found;
        search.count = 0;
        heap_visit_live(t, note_synchronizer, &search);
        if (search.count <= array_length(handle_get(search.found)))
            return search.found;
    }
}

static Object *synchronizers_of(Thread *t, Handle held, Handle thread)
{
    int32_t capacity = handle_get(held) ? array_length(handle_get(held)) : 0;
    Handle owned = build_array(t, known.object, capacity);
    int32_t count = 0;
    for (int32_t i = 0; handle_get(owned) && i < capacity; i++) {
        const Object *synchronizer = array_get(t, handle_get(held), i);
        if (synchronizer_owner(t, synchronizer) == handle_get(thread))
            array_set(t, handle_get(owned), count++, synchronizer);
    }
    return handle_get(owned) ? build_prefix(t, owned, count) : NULL;
}

static int64_t stall_ms(const Thread *t, Stall stall)
{
    return t->isolate->library.times_contention ? stall.past_ns / NS_PER_MS : NOT_MEASURED;
}

static Object *new_thread_info(Thread *t, const Sampling *sampling, const ThreadSample *sample,
                               Object *object, bool with_monitors, Handle held)
{
    HANDLE_SCOPE(t);
    int32_t lock_count = with_monitors ? sample->lock_count : 0;
    Handle thread = handle_new(t, object);
    Handle trace = handle_new(t, sampling_stack_trace(t, sampling, sample));
    Handle owned = handle_new(t, exception_pending(t) ? NULL : synchronizers_of(t, held, thread));
    Handle monitors = build_array(t, exception_pending(t) ? NULL : known.object, lock_count);
    Object *depths = exception_pending(t) ? NULL : heap_alloc_primitives(t, 'I', lock_count);
    if (!depths)
        return NULL;
    const Ref *objects = ARRAY_DATA(handle_get(sampling->objects), Ref) + sample->awaited;
    heap_copy_refs(t, ARRAY_DATA(handle_get(monitors), Ref), objects + SAMPLE_LOCKS, lock_count);
    memcpy(ARRAY_DATA(depths, int32_t), sampling->lock_depths + sample->awaited + SAMPLE_LOCKS,
           lock_count * sizeof(int32_t));
    return call_new(t, THREAD_INFO_CLASS,
                    "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
                    "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V",
                    handle_get(thread),
                    sample->status | (sample->is_in_native ? STATE_IN_NATIVE : 0) |
                        (sample->is_suspended ? STATE_SUSPENDED : 0),
                    ref_decode(t, objects[SAMPLE_AWAITED]), ref_decode(t, objects[SAMPLE_OWNER]),
                    (int64_t)sample->blocked.count, stall_ms(t, sample->blocked),
                    (int64_t)sample->waited.count, stall_ms(t, sample->waited), handle_get(trace),
                    handle_get(monitors), depths, handle_get(owned));
}

static Object *dump_threads(Thread *t, Handle ids, bool with_monitors, bool with_synchronizers,
                            int32_t max_depth)
{
    Handle threads = threads_with_ids(t, ids);
    Handle held =
        with_synchronizers && !exception_pending(t) ? held_synchronizers(t) : handle_new(t, NULL);
    Sampling sampling = {0};
    if (exception_pending(t) ||
        !sampling_take(t, threads, max_depth < 0 ? INT32_MAX : max_depth, &sampling))
        return NULL;
    int32_t length = array_length(handle_get(threads));
    Handle infos = build_array(t, native_class(t, THREAD_INFO_CLASS), length);
    int32_t count = 0;
    for (int32_t i = 0; i < length && !exception_pending(t); i++) {
        const ThreadSample *sample = &sampling.samples[i];
        Object *thread = array_get(t, handle_get(threads), i);
        if (sample->is_alive)
            build_element(t, infos, count,
                          new_thread_info(t, &sampling, sample, thread, with_monitors, held));
        count += sample->is_alive || handle_get(ids);
    }
    return exception_pending(t) ? NULL : build_prefix(t, infos, count);
}

static void get_thread_info(Thread *t, Handle ids, int32_t max_depth, Handle result)
{
    const Object *infos = dump_threads(t, ids, false, false, max_depth);
    if (infos)
        heap_copy_refs(t, ARRAY_DATA(handle_get(result), Ref), ARRAY_DATA(infos, const Ref),
                       array_length(infos));
}

/* Like HotSpot, reports each cycle together with the chain by which the search first reached it. */
static Object *find_deadlocked(Thread *t, DeadlockScope scope)
{
    Handle threads = handle_new(t, get_threads(t));
    if (!handle_get(threads))
        return NULL;
    int32_t length = array_length(handle_get(threads));
    Handle found = build_array(t, known.thread, length);
    if (!handle_get(found))
        return NULL;
    int32_t count = 0;
    safepoint_begin(t);
    /* As in java, a circle with a virtual thread in it is not reported, even if that is pinned. */
    deadlock_link(&(Cast){.taker = t, .first = t->isolate->threads.first}, scope);
    EACH_THREAD (thread, t->isolate)
        if (mount_of_virtual(thread))
            thread->wait.holder = NULL;
    for (int32_t i = 0; i < length; i++) {
        Thread *at = threads_find(t->isolate, array_get(t, handle_get(threads), i));
        for (uint32_t left = at ? deadlock_walk(at) : 0; left > 0; left--, at = at->wait.holder)
            if (at->object && count < length)
                array_set(t, handle_get(found), count++, at->object);
    }
    safepoint_end(t);
    return count ? build_prefix(t, found, count) : NULL;
}

static Object *find_monitor_deadlocks(Thread *t)
{
    return find_deadlocked(t, THROUGH_MONITORS);
}

static Object *find_all_deadlocks(Thread *t)
{
    return find_deadlocked(t, THROUGH_LOCKS);
}

typedef int64_t Measure(const Thread *thread);

static int64_t measure_object(Thread *t, const Object *object, Measure *measure)
{
    if (!object)
        return NOT_MEASURED;
    threads_lock_for(t->isolate, object);
    const Thread *thread = threads_find(t->isolate, object);
    int64_t value = thread ? measure(thread) : 0;
    lock_release(&t->isolate->threads.lock);
    return value;
}

/* The id 0 is the current thread. */
static int64_t measure_one(Thread *t, int64_t id, Measure *measure)
{
    if (id == 0)
        return measure(t);
    const Object *all = get_threads(t);
    return all ? measure_object(t, thread_with_id(t, all, id), measure) : 0;
}

static void measure_many(Thread *t, Handle ids, Handle values, Measure *measure)
{
    const Object *threads = handle_get(threads_with_ids(t, ids));
    for (int32_t i = 0; threads && i < array_length(threads); i++)
        ARRAY_DATA(handle_get(values), int64_t)
    [i] = measure_object(t, array_get(t, threads, i), measure);
}

static int64_t get_cpu_time(Thread *t, int64_t id)
{
    return measure_one(t, id, threads_cpu_ns);
}

static void get_cpu_times(Thread *t, Handle ids, Handle values)
{
    measure_many(t, ids, values, threads_cpu_ns);
}

static int64_t get_user_time(Thread *t, int64_t id)
{
    return measure_one(t, id, threads_user_ns);
}

static void get_user_times(Thread *t, Handle ids, Handle values)
{
    measure_many(t, ids, values, threads_user_ns);
}

/* Another thread's allocation buffer cannot be read while that thread runs, so the whole buffer
 * counts as allocated. */
static int64_t allocated_bytes(const Thread *thread)
{
    bool is_own =
        thread->carrier.has_os_thread && pthread_equal(thread->carrier.os_thread, pthread_self());
    return (int64_t)thread->carrier.allocated_bytes -
           (is_own ? thread->carrier.alloc_end - thread->carrier.alloc_top : 0);
}

static int64_t get_allocation(Thread *t, int64_t id)
{
    return measure_one(t, id, allocated_bytes);
}

static void get_allocations(Thread *t, Handle ids, Handle values)
{
    measure_many(t, ids, values, allocated_bytes);
}

static int64_t get_total_allocation(Thread *t)
{
    lock_acquire(&t->isolate->threads.lock);
    uint64_t total = t->isolate->threads.ended_allocated_bytes;
    EACH_THREAD (thread, t->isolate)
        total += thread->carrier.allocated_bytes;
    lock_release(&t->isolate->threads.lock);
    return (int64_t)total;
}

static int32_t count_threads(Thread *t, bool only_daemons)
{
    const Object *all = get_threads(t);
    int32_t count = 0;
    for (int32_t i = 0; all && i < array_length(all); i++)
        count += !only_daemons || thread_is_daemon(t, array_get(t, all, i));
    return count;
}

static int32_t get_live_count(Thread *t)
{
    return count_threads(t, false);
}

static int32_t get_daemon_count(Thread *t)
{
    return count_threads(t, true);
}

/* Adds the dormant helper threads, which the isolate's own figures leave out. */
static AtollStatus status_with_dormant(Thread *t)
{
    const Object *helpers = isolate_root(t, ROOT_DORMANT_THREADS);
    uint32_t dormant = 0;
    for (int32_t i = 0; i < array_length(helpers); i++)
        dormant += array_get(t, helpers, i) != NULL;
    AtollStatus status;
    atoll_isolate_status(t->isolate, &status);
    status.peak_threads += dormant;
    status.threads_started += dormant;
    return status;
}

static int32_t get_peak_count(Thread *t)
{
    return (int32_t)status_with_dormant(t).peak_threads;
}

static int64_t get_started_count(Thread *t)
{
    return (int64_t)status_with_dormant(t).threads_started;
}

/* A thread that has terminated may still be on the isolate's list. */
static void reset_peak_count(Thread *t)
{
    lock_acquire(&t->isolate->threads.lock);
    t->isolate->threads.peak_count = 0;
    EACH_THREAD (thread, t->isolate)
        t->isolate->threads.peak_count += thread->object != NULL;
    lock_release(&t->isolate->threads.lock);
}

static bool times_contention(Thread *t)
{
    return t->isolate->library.times_contention;
}

static void set_times_contention(Thread *t, bool enabled)
{
    t->isolate->library.times_contention = enabled;
}

/* The class library only ever asks to reset all threads, so the id is ignored. */
static void reset_contention_times(Thread *t)
{
    safepoint_begin(t);
    EACH_THREAD (thread, t->isolate) {
        stall_forget_time(&thread->wait.blocked);
        stall_forget_time(&thread->wait.waited);
    }
    safepoint_end(t);
}

static const Native bean_natives[] = {
    NATIVE("getThreads()L", get_threads),
    NATIVE("getThreadInfo1(LIL)V", get_thread_info),
    NATIVE("dumpThreads0(LZZI)L", dump_threads),
    NATIVE("findMonitorDeadlockedThreads0()L", find_monitor_deadlocks),
    NATIVE("findDeadlockedThreads0()L", find_all_deadlocks),
    NATIVE("getThreadTotalCpuTime0(J)J", get_cpu_time),
    NATIVE("getThreadTotalCpuTime1(LL)V", get_cpu_times),
    NATIVE("getThreadUserCpuTime0(J)J", get_user_time),
    NATIVE("getThreadUserCpuTime1(LL)V", get_user_times),
    NATIVE("getThreadAllocatedMemory0(J)J", get_allocation),
    NATIVE("getThreadAllocatedMemory1(LL)V", get_allocations),
    NATIVE("getTotalThreadAllocatedMemory()J", get_total_allocation),
    /* Both are always measured. */
    NATIVE_NOTHING("setThreadCpuTimeEnabled0(Z)V"),
    NATIVE_NOTHING("setThreadAllocatedMemoryEnabled0(Z)V"),
    NATIVE("setThreadContentionMonitoringEnabled0(Z)V", set_times_contention),
    NATIVE("resetContentionTimes0(J)V", reset_contention_times),
    NATIVE("resetPeakThreadCount0()V", reset_peak_count),
};

static const Native count_natives[] = {
    NATIVE("isThreadContentionMonitoringEnabled()Z", times_contention),
    NATIVE("getLiveThreadCount()I", get_live_count),
    NATIVE("getDaemonThreadCount()I", get_daemon_count),
    NATIVE("getPeakThreadCount()I", get_peak_count),
    NATIVE("getTotalThreadCount()J", get_started_count),
};

const NativeClass thread_bean_natives[] = {
    NATIVE_CLASS("sun/management/ThreadImpl", bean_natives),
    NATIVE_CLASS("sun/management/VMManagementImpl", count_natives),
    {0},
};
