/* Notifications of collections and of memory thresholds, from a thread that starts on demand. */
#include "jdk/management/notifications.h"
#include "jdk/management/memory.h"
#include "jdk/native.h"
#include "os/clock.h"
#include "os/lock.h"
#include "runtime/isolate.h"
#include "runtime/library.h"
#include "runtime/threads/blocking.h"
#include "runtime/threads/threads.h"

/* A pool also grows between collections, so usage thresholds are polled. */
enum { USAGE_POLL_MS = 100 };

static void notify_listeners(Thread *t, bool is_full, CollectionRecord record)
{
    HANDLE_SCOPE(t);
    Bean bean = is_full ? FULL_COLLECTOR : YOUNG_COLLECTOR;
    if (!native_class_is(object_class(bean_object(t, bean)), COLLECTOR_CLASS) ||
        !call_virtual(t, bean_object(t, bean), "hasListeners", "()Z").i)
        return;
    Handle builder = handle_new(
        t, call_virtual(t, bean_object(t, bean), "getGcInfoBuilder", "()L" BUILDER_CLASS ";").l);
    Handle info = handle_new(t, collector_info(t, builder, record));
    const char *texts[] = {bean_name(bean), is_full ? "end of major GC" : "end of minor GC",
                           history_cause_name(record.cause)};
    Handle strings[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        strings[i] = handle_new(t, exception_pending(t) ? NULL : string_new(t, texts[i]));
    call_virtual(t, bean_object(t, bean), "createGCNotification",
                 "(J" STRING STRING STRING "L" INFO_CLASS ";)V",
                 clock_read(CLOCK_REALTIME) / NS_PER_MS, handle_get(strings[0]),
                 handle_get(strings[1]), handle_get(strings[2]), handle_get(info));
}

/* A threshold of 0 is off. A sensor that is already on fires again only if `repeats` is set. */
static void update_sensor(Thread *t, Bean pool, Object *sensor, int64_t threshold, Generations used,
                          bool repeats)
{
    HANDLE_SCOPE(t);
    Handle rooted = handle_new(t, sensor);
    const Object *usage = threshold > 0 && !exception_pending(t) ? pool_usage(t, pool, used) : NULL;
    bool is_over = usage && JDK_FIELD(usage, const int64_t, "used") >= threshold;
    bool is_on = JDK_FIELD(handle_get(rooted), bool, "on");
    if (is_over && (repeats || !is_on))
        call_virtual(t, handle_get(rooted), "trigger", "(IL" USAGE_CLASS ";)V", 1, usage);
    else if (!is_over && is_on)
        call_virtual(t, handle_get(rooted), "clear", "()V");
    exception_catch(t);
}

static void check_collection_threshold(Thread *t, Bean pool, Generations after)
{
    const Object *bean = bean_object(t, pool);
    update_sensor(t, pool, JDK_GET_REF(t, bean, "gcSensor"),
                  JDK_FIELD(bean, const int64_t, "collectionThreshold"), after, true);
}

/* Returns whether a usage sensor has been registered for any pool. */
static bool check_usage_thresholds(Thread *t)
{
    bool are_used = false;
    for (Bean pool = 0; pool < POOL_COUNT; pool++) {
        const Object *bean = bean_object(t, pool);
        are_used |= JDK_FIELD(bean, const bool, "usageSensorRegistered");
        update_sensor(t, pool, JDK_GET_REF(t, bean, "usageSensor"),
                      JDK_FIELD(bean, const int64_t, "usageThreshold"),
                      history_now(t->isolate->heap), false);
    }
    return are_used;
}

/* Reports the young or the full collections that began after `since`, as far as the heap's history
 * still has them. */
static void catch_up(Thread *t, bool is_full, int64_t since, uint64_t *reported)
{
    for (uint64_t count = collector_count(t, is_full);
         *reported < count && !exception_pending(t);) {
        CollectionRecord record = history_find(t->isolate->heap, is_full, ++*reported);
        if (!record.number || record.started_at < since)
            continue;
        notify_listeners(t, is_full, record);
        exception_catch(t);
        check_collection_threshold(t, YOUNG_POOL, record.after);
        if (is_full)
            check_collection_threshold(t, OLD_POOL, record.after);
    }
}

void notifications_serve(Thread *t, int64_t since)
{
    t->library.role = ROLE_NOTIFY;
    uint64_t reported[2] = {0, 0};
    history_watch(t->isolate->heap, t);
    while (!exception_pending(t)) {
        uint32_t seen = thread_wakeups(t);
        catch_up(t, false, since, &reported[0]);
        catch_up(t, true, since, &reported[1]);
        bool must_poll = check_usage_thresholds(t);
        if (!exception_pending(t))
            thread_sleep(t, seen, must_poll ? clock_after(USAGE_POLL_MS, NS_PER_MS) : NO_DEADLINE);
    }
    history_watch(t->isolate->heap, NULL);
}

static void run_notifier(Thread *t, intptr_t since)
{
    if (library_attach_thread(t, "Notification Thread", false))
        notifications_serve(t, since);
}

static void wake_notifier(Isolate *isolate)
{
    lock_acquire(&isolate->threads.lock);
    EACH_THREAD (thread, isolate)
        if (thread->library.role == ROLE_NOTIFY)
            thread_wake(thread);
    lock_release(&isolate->threads.lock);
}

static void enable_notifications(Thread *t, Handle self)
{
    Ref *slot = &ARRAY_DATA(isolate_root(t, ROOT_MEMORY_BEANS), Ref)[NOTIFIER];
    if (!__sync_bool_compare_and_swap(slot, 0, ref_encode(t, handle_get(self)))) {
        wake_notifier(t->isolate);
        return;
    }
    ref_stored(t, slot);
    ThreadPlan plan = {.body = run_notifier, .argument = clock_now(), .is_daemon = true};
    if (threads_start(t->isolate, plan) == 0)
        return;
    *slot = 0;
    exception_throw_out_of_memory(t, "unable to create native thread for notifications");
}

static const Native collector_natives[] = {
    NATIVE("setNotificationEnabled(LZ)V", enable_notifications),
};

/* The notifier thread reads the thresholds from the beans, so the setters have nothing to do. */
static const Native pool_natives[] = {
    NATIVE("setPoolUsageSensor(L)V", enable_notifications),
    NATIVE("setPoolCollectionSensor(L)V", enable_notifications),
    NATIVE_NOTHING("setUsageThreshold0(JJ)V"),
    NATIVE_NOTHING("setCollectionThreshold0(JJ)V"),
};

const NativeClass notification_natives[] = {
    NATIVE_CLASS(COLLECTOR_CLASS, collector_natives),
    NATIVE_CLASS("sun/management/MemoryPoolImpl", pool_natives),
    {0},
};
