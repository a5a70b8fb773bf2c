/* java.lang.ref: the hand-over of pending references from the collector to the class library. Also
 * the time since the last full collection, by which RMI schedules its own collections. */
#include "gc/history.h"
#include "jdk/core/threads.h"
#include "jdk/native.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/blocking.h"

void library_register_finalizer(Thread *t, Object *object)
{
    if (!t->isolate->options->no_finalization)
        call_static(t, "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V", object);
}

void library_references_pending(Thread *t, unsigned strengths)
{
    helper_wake(t, HELPER_THREAD_REFERENCES);
    if (strengths & 1U << STRENGTH_FINAL)
        helper_wake(t, HELPER_THREAD_FINALIZER);
    if (strengths & 1U << STRENGTH_PHANTOM)
        helper_wake(t, HELPER_THREAD_CLEANER);
    lock_acquire(&t->isolate->library.lock);
    if (t->isolate->library.reference_waiter)
        thread_wake(t->isolate->library.reference_waiter);
    lock_release(&t->isolate->library.lock);
}

static bool has_pending(Thread *t)
{
    return isolate_root(t, ROOT_PENDING_REFERENCES) != NULL;
}

static Object *take_pending(Thread *t)
{
    Object *first = isolate_root(t, ROOT_PENDING_REFERENCES);
    isolate_set_root(t, ROOT_PENDING_REFERENCES, NULL);
    return first;
}

static void set_waiter(Isolate *isolate, Thread *waiter)
{
    lock_acquire(&isolate->library.lock);
    isolate->library.reference_waiter = waiter;
    lock_release(&isolate->library.lock);
}

static void await_pending(Thread *t)
{
    set_waiter(t->isolate, t);
    for (uint32_t seen = thread_wakeups(t); !has_pending(t); seen = thread_wakeups(t))
        if (!thread_sleep(t, seen, NO_DEADLINE))
            break;
    set_waiter(t->isolate, NULL);
}

static bool refers_to(Thread *t, Handle self, Handle object)
{
    return object_get_ref(t, handle_get(self), known.reference_referent) == handle_get(object);
}

static void clear(Thread *t, Handle self)
{
    object_set_ref(t, handle_get(self), known.reference_referent, NULL);
}

static bool is_finalization_enabled(void)
{
    return true;
}

static int64_t millis_since_full_collection(Thread *t)
{
    Heap *heap = t->isolate->heap;
    int64_t last = history_find(heap, true, heap_usage(heap).full_collections).ended_at;
    return (clock_now() - (last ? last : t->isolate->started_at)) / NS_PER_MS;
}

static const Native natives[] = {
    NATIVE("getAndClearReferencePendingList()L", take_pending),
    NATIVE("hasReferencePendingList()Z", has_pending),
    NATIVE("waitForReferencePendingList()V", await_pending),
    NATIVE("refersTo0(L)Z", refers_to),
    NATIVE("clear0()V", clear),
};

static const Native phantom_natives[] = {
    NATIVE("refersTo0(L)Z", refers_to),
    NATIVE("clear0()V", clear),
};

static const Native finalizer_natives[] = {
    NATIVE("isFinalizationEnabled()Z", is_finalization_enabled),
    NATIVE_NOTHING("reportComplete(L)V"),
};

static const Native rmi_natives[] = {
    NATIVE("maxObjectInspectionAge()J", millis_since_full_collection),
};

const NativeClass reference_natives[] = {
    NATIVE_CLASS("java/lang/ref/Reference", natives),
    NATIVE_CLASS("java/lang/ref/PhantomReference", phantom_natives),
    NATIVE_CLASS("java/lang/ref/Finalizer", finalizer_natives),
    NATIVE_CLASS("sun/rmi/transport/GC", rmi_natives),
    {0},
};
