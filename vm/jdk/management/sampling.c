#include "jdk/management/sampling.h"

#include "classes/array_class.h"
#include "jdk/lang/build.h"
#include "jdk/virtual/continuations.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/cast.h"
#include "runtime/threads/deadlock.h"
#include "runtime/threads/mount.h"
#include "runtime/threads/safepoint.h"
#include "runtime/threads/threads.h"

enum { TYPICAL_DEPTH = 32 };

/* Nothing can be allocated in a pause. Entries that do not fit are only counted, so that the next
 * try can have enough room. */
typedef struct {
    Thread *thread;
    Sampling *sampling;
    int32_t max_depth;
    int32_t capacity;
    int32_t site_count;
    int32_t object_count;
    Thread *last_holder;
    Cast cast;
} Recorder;

static void record_object(Recorder *r, const Object *object, int32_t depth)
{
    if (r->object_count < r->capacity) {
        array_set(r->thread, handle_get(r->sampling->objects), r->object_count, object);
        r->sampling->lock_depths[r->object_count] = depth;
    }
    r->object_count++;
}

Object *synchronizer_owner(const Thread *t, const Object *object)
{
    return object ? library_lock_owner(t, object) : NULL;
}

static Object *awaited_object(const Thread *waiter)
{
    if (waiter->wait.kind == WAIT_MONITOR || waiter->wait.kind == WAIT_NOTIFY)
        return waiter->wait.object;
    if (waiter->wait.kind == WAIT_PARK)
        return library_park_blocker(waiter);
    return NULL;
}

/* The java.lang.Thread that holds what waiter waits for, or NULL. */
static Object *find_owner(Recorder *r, const Thread *waiter)
{
    const Object *awaited = awaited_object(waiter);
    if (!awaited || waiter->wait.kind == WAIT_PARK)
        return synchronizer_owner(waiter, awaited);
    r->last_holder = deadlock_monitor_holder(&r->cast, awaited, r->last_holder);
    return r->last_holder ? mount_running_thread(r->last_holder) : NULL;
}

static bool is_shown(const Recorder *r, const FrameIterator *it)
{
    if (!(it->method->traits & METHOD_HIDDEN))
        return true;
    return (!r->sampling->hides_frames || r->thread->isolate->options->show_hidden_frames) &&
           !continuations_is_entry(it->method);
}

static void record_locks(Recorder *r, const Thread *thread, ThreadSample *sample)
{
    uint32_t end = thread->stack.lock_count;
    int32_t depth = 0;
    for (FrameIterator it = frames_of(thread); depth < r->max_depth && frames_next(&it);) {
        uint32_t start = frames_lock_count(&it);
        for (uint32_t i = start; i < end; i++) {
            const Object *object = ref_decode(thread, thread->stack.locks[i].object);
            if (deadlock_holds(thread, object)) {
                record_object(r, object, depth);
                sample->lock_count++;
            }
        }
        end = start < end ? start : end;
        depth += is_shown(r, &it);
    }
}

static void record_frames(Recorder *r, const Thread *thread, ThreadSample *sample)
{
    for (FrameIterator it = frames_of(thread);
         sample->site_count < r->max_depth && frames_next(&it);) {
        if (!is_shown(r, &it))
            continue;
        if (r->site_count < r->capacity)
            r->sampling->sites[r->site_count] = site_of(&it);
        r->site_count++;
        sample->site_count++;
        const Object *keeper = site_keeper(thread, it.method);
        if (keeper)
            record_object(r, keeper, -1);
    }
}

static int32_t status_of(const Thread *t, const Object *object, const Thread *thread)
{
    static const int32_t of_stand_ins[] = {[THREAD_STATE_RUNNABLE] = THREAD_RUNNABLE,
                                           [THREAD_STATE_BLOCKED] = THREAD_BLOCKED,
                                           [THREAD_STATE_WAITING] = THREAD_WAITING,
                                           [THREAD_STATE_TIMED_WAITING] = THREAD_TIMED_WAITING};
    return thread_fields(t, object) ? thread_status(t, object) : of_stand_ins[cast_state(thread)];
}

/* A dormant helper thread (see jdk/core/threads.c) is alive, but has no Thread. As in java, a
 * carrier waits for its virtual thread. */
static ThreadSample record_thread(Recorder *r, Object *object)
{
    const Thread *thread = object ? cast_add(&r->cast, object) : NULL;
    if (!object || !FIELD(object, const int64_t, jdk.thread_peer))
        return (ThreadSample){0};
    Object *carried =
        thread && mount_running_thread(thread) != object ? mount_running_thread(thread) : NULL;
    ThreadSample sample = {.is_alive = true,
                           .status =
                               carried ? THREAD_WAITING : status_of(r->thread, object, thread),
                           .wait = thread && !carried ? thread->wait.kind : WAIT_NONE,
                           .first_site = r->site_count,
                           .awaited = r->object_count};
    record_object(r, carried ? carried : thread ? awaited_object(thread) : NULL, -1);
    record_object(r, carried ? carried : thread ? find_owner(r, thread) : NULL, -1);
    record_object(r, thread && thread->object != object ? thread->object : NULL, -1);
    if (!thread)
        return sample;
    Thread bare;
    if (carried) {
        bare = cast_bare_carrier(thread);
        thread = &bare;
    }

    FrameIterator top = frames_of(thread);
    sample.is_suspended = thread->carrier.attention & ATTENTION_SUSPEND;
    sample.is_in_native = !carried && thread != r->thread && thread->wait.kind == WAIT_NONE &&
                          (thread->library.is_in_native_code ||
                           (frames_next(&top) && (top.method->flags & ACC_NATIVE)));
    sample.blocked = thread->wait.blocked;
    sample.waited = thread->wait.waited;
    stall_end(&sample.blocked);
    stall_end(&sample.waited);
    record_locks(r, thread, &sample);
    record_frames(r, thread, &sample);
    return sample;
}

bool sampling_take(Thread *t, Handle threads, int32_t max_depth, Sampling *sampling)
{
    int32_t count = array_length(handle_get(threads));
    sampling->samples = scratch_alloc(t, count * sizeof(ThreadSample));
    for (int32_t capacity = count * TYPICAL_DEPTH; !exception_pending(t);) {
        sampling->sites = scratch_alloc(t, capacity * sizeof(TraceSite));
        sampling->lock_depths = scratch_alloc(t, capacity * sizeof(int32_t));
        sampling->objects = build_array(t, exception_pending(t) ? NULL : known.object, capacity);
        if (exception_pending(t))
            break;
        safepoint_begin(t);
        Recorder r = {t, sampling, max_depth, capacity, .cast = cast_open(t)};
        for (int32_t i = 0; i < count; i++)
            sampling->samples[i] = record_thread(&r, array_get(t, handle_get(threads), i));
        cast_close(&r.cast);
        safepoint_end(t);
        int32_t needed = r.site_count > r.object_count ? r.site_count : r.object_count;
        if (needed <= capacity)
            return true;
        capacity = needed + needed / 2;
    }
    return false;
}

Object *sampling_stack_trace(Thread *t, const Sampling *sampling, const ThreadSample *sample)
{
    HANDLE_SCOPE(t);
    const Class *cls = JDK_LOAD(t, STACK_TRACE_ELEMENT_CLASS);
    Handle trace = build_array(t, cls, sample->site_count);
    for (int32_t i = 0; i < sample->site_count && !exception_pending(t); i++) {
        HANDLE_SCOPE(t);
        TraceSite site = sampling->sites[sample->first_site + i];
        Handle element = build_object(t, cls);
        if (backtrace_describe(t, element, site_method(site), site.bci))
            array_set(t, handle_get(trace), i, handle_get(element));
    }
    return exception_pending(t) ? NULL : handle_get(trace);
}

static Object *dump_threads(Thread *t, Handle threads)
{
    Sampling sampling = {0};
    if (!sampling_take(t, threads, backtrace_max_depth(t), &sampling))
        return NULL;
    const Class *element = JDK_LOAD(t, STACK_TRACE_ELEMENT_CLASS);
    int32_t count = array_length(handle_get(threads));
    Handle result = build_array(t, element ? array_class_of(t, element) : NULL, count);
    for (int32_t i = 0; i < count && !exception_pending(t); i++)
        if (sampling.samples[i].is_alive)
            build_element(t, result, i, sampling_stack_trace(t, &sampling, &sampling.samples[i]));
    return handle_get(result);
}

static const Native dump_natives[] = {
    NATIVE("dumpThreads(L)L", dump_threads),
};

const NativeClass sampling_natives[] = {
    NATIVE_CLASS("java/lang/Thread", dump_natives),
    {0},
};
