/* What the library asks of a single thread from 21 on, which may be a virtual one. */
#include "gc/heap.h"
#include "jdk/lang/backtrace.h"
#include "jdk/lang/build.h"
#include "jdk/management/sampling.h"
#include "jdk/native.h"
#include "jdk/shape.h"
#include "runtime/exception.h"

#define SNAPSHOT_CLASS "jdk/internal/vm/ThreadSnapshot"

/* NULL if the thread is not alive, or with an exception pending. */
static const ThreadSample *sample_one(Thread *t, Handle thread, Sampling *sampling)
{
    Handle threads = build_array(t, known.thread, 1);
    *sampling = (Sampling){.hides_frames = true};
    return handle_get(threads) && build_element(t, threads, 0, handle_get(thread)) &&
                   sampling_take(t, threads, backtrace_max_depth(t), sampling) &&
                   sampling->samples->is_alive
               ? sampling->samples
               : NULL;
}

static Object *get_stack_trace(Thread *t, Handle self)
{
    Sampling sampling;
    const ThreadSample *sample = sample_one(t, self, &sampling);
    return sample ? sampling_stack_trace(t, &sampling, sample) : NULL;
}

static Object *list_locks(Thread *t, const Sampling *sampling, const ThreadSample *sample)
{
    const Class *cls = JDK_LOAD(t, SNAPSHOT_CLASS "$ThreadLock");
    Handle locks = build_array(t, cls, sample->lock_count);
    for (int32_t i = 0; i < sample->lock_count && !exception_pending(t); i++) {
        Object *lock = heap_alloc(t, cls);
        if (!build_element(t, locks, (size_t)i, lock))
            break;
        int32_t index = sample->awaited + SAMPLE_LOCKS + i;
        JDK_FIELD(lock, int32_t, "depth") = sampling->lock_depths[index];
        JDK_SET_REF(t, lock, "obj", array_get(t, handle_get(sampling->objects), (size_t)index));
    }
    return handle_get(locks);
}

/* The library works out what each element's text leaves out, such as the name of a built-in loader.
 */
static Object *format_trace(Thread *t, Object *elements)
{
    return call_static(t, STACK_TRACE_ELEMENT_CLASS, "of",
                       "([L" STACK_TRACE_ELEMENT_CLASS ";)[L" STACK_TRACE_ELEMENT_CLASS ";",
                       elements)
        .l;
}

static Object *create_snapshot(Thread *t, Handle thread)
{
    /* The ordinals of ThreadSnapshot.BlockerLockType. */
    static const int32_t blocker_types[WAIT_SLEEP + 1] = {
        [WAIT_PARK] = 0, [WAIT_MONITOR] = 1, [WAIT_NOTIFY] = 2};

    Sampling sampling;
    const ThreadSample *sample =
        exception_require(t, thread) ? sample_one(t, thread, &sampling) : NULL;
    if (!sample)
        return NULL;
    Handle result = build_object(t, JDK_LOAD(t, SNAPSHOT_CLASS));
    BUILD_SET(t, result, "name", object_get_ref(t, handle_get(thread), jdk.thread_name));
    BUILD_SET(t, result, "stackTrace", format_trace(t, sampling_stack_trace(t, &sampling, sample)));
    BUILD_SET(t, result, "locks", list_locks(t, &sampling, sample));
    BUILD_SET(t, result, "carrierThread",
              array_get(t, handle_get(sampling.objects), (size_t)sample->awaited + SAMPLE_CARRIER));
    if (sample->wait != WAIT_NONE)
        BUILD_SET(
            t, result, "blockerObject",
            array_get(t, handle_get(sampling.objects), (size_t)sample->awaited + SAMPLE_AWAITED));
    if (exception_pending(t))
        return NULL;
    JDK_FIELD(handle_get(result), int32_t, "threadStatus") = sample->status;
    JDK_FIELD(handle_get(result), int32_t, "blockerTypeOrdinal") = blocker_types[sample->wait];
    return handle_get(result);
}

static const Native thread_methods[] = {
    NATIVE("getStackTrace0()L", get_stack_trace),
};

static const Native snapshot_methods[] = {
    NATIVE("create(L)L", create_snapshot),
};

const NativeClass one_thread_natives[] = {
    NATIVE_CLASS(JDK_THREAD, thread_methods),
    NATIVE_CLASS(SNAPSHOT_CLASS, snapshot_methods),
    {0},
};
