/* MemoryMXBean, and the beans of the pools and collectors.
 *
 * They go by the names of HotSpot's serial collector, whose design is the same, since monitoring
 * libraries tell the generations apart by name. */
#include "gc/history.h"
#include "isolate/threads.h"
#include "jdk/lang/build.h"
#include "loader/loader.h"
#include "os/clock.h"
#include "runtime/blocking.h"
#include "runtime/library.h"

#define USAGE_CLASS "java/lang/management/MemoryUsage"
#define COLLECTOR_CLASS "com/sun/management/internal/GarbageCollectorExtImpl"
#define BUILDER_CLASS "com/sun/management/internal/GcInfoBuilder"
#define INFO_CLASS "com/sun/management/GcInfo"
#define STRING "Ljava/lang/String;"

/* The elements of ROOT_MEMORY_BEANS. The last is set once there is a thread for notifications. */
typedef enum {
    YOUNG_POOL,
    OLD_POOL,
    CLASS_POOL,
    YOUNG_COLLECTOR,
    FULL_COLLECTOR,
    CLASS_MANAGER,
    NOTIFIER,
    BEAN_SLOTS,
    POOL_COUNT = YOUNG_COLLECTOR,
} Bean;

static const int64_t UNDEFINED = -1;

static const struct {
    const char *name;
    unsigned related; /* A pool's managers, or a manager's pools. */
} beans[NOTIFIER] = {
    [YOUNG_POOL] = {"Eden Space", 1 << YOUNG_COLLECTOR | 1 << FULL_COLLECTOR},
    [OLD_POOL] = {"Tenured Gen", 1 << FULL_COLLECTOR},
    [CLASS_POOL] = {"Metaspace", 1 << CLASS_MANAGER},
    [YOUNG_COLLECTOR] = {"Copy", 1 << YOUNG_POOL},
    [FULL_COLLECTOR] = {"MarkSweepCompact", 1 << YOUNG_POOL | 1 << OLD_POOL},
    [CLASS_MANAGER] = {"Metaspace Manager", 1 << CLASS_POOL},
};

static Object *new_bean(Thread *t, Bean bean)
{
    Object *name = string_new(t, beans[bean].name);
    if (bean < POOL_COUNT)
        return call_new(t, "sun/management/MemoryPoolImpl", "(" STRING "ZJJ)V", name,
                        bean != CLASS_POOL, UNDEFINED, UNDEFINED);
    if (bean == CLASS_MANAGER)
        return call_new(t, "sun/management/MemoryManagerImpl", "(" STRING ")V", name);
    /* A program's modules need not include jdk.management. */
    Handle text = handle_new(t, name);
    bool is_extended = name && loader_find_boot(t, COLLECTOR_CLASS);
    return call_new(t, is_extended ? COLLECTOR_CLASS : "sun/management/GarbageCollectorImpl",
                    "(" STRING ")V", handle_get(text));
}

static bool make_beans(Thread *t)
{
    if (isolate_root(t, ROOT_MEMORY_BEANS))
        return true;
    Handle all = build_array(t, known.object, BEAN_SLOTS);
    for (Bean bean = 0; bean < NOTIFIER && !exception_pending(t); bean++)
        build_element(t, all, bean, new_bean(t, bean));
    if (!exception_pending(t))
        __sync_bool_compare_and_swap(&t->isolate->roots[ROOT_MEMORY_BEANS], 0,
                                     ref_encode(t, handle_get(all)));
    return !exception_pending(t);
}

static Object *bean_object(const Thread *t, Bean bean)
{
    return array_get(t, isolate_root(t, ROOT_MEMORY_BEANS), bean);
}

static Bean bean_of(const Thread *t, Handle object)
{
    Bean bean = 0;
    while (bean < CLASS_MANAGER && bean_object(t, bean) != handle_get(object))
        bean++;
    return bean;
}

/* Of pools or of managers, given as a set. */
static Object *bean_array(Thread *t, unsigned set)
{
    const char *type = set < 1 << POOL_COUNT ? "java/lang/management/MemoryPoolMXBean"
                                             : "java/lang/management/MemoryManagerMXBean";
    Object *array = handle_get(
        build_array(t, make_beans(t) ? native_class(t, type) : NULL, __builtin_popcount(set)));
    for (size_t i = 0; array && set; set &= set - 1)
        array_set(t, array, i++, bean_object(t, __builtin_ctz(set)));
    return array;
}

static Object *all_pools(Thread *t)
{
    return bean_array(t, (1 << POOL_COUNT) - 1);
}

static Object *all_managers(Thread *t)
{
    return bean_array(t, (1 << NOTIFIER) - (1 << POOL_COUNT));
}

static Object *related_beans(Thread *t, Handle self)
{
    return bean_array(t, beans[bean_of(t, self)].related);
}

/* A max of 0 means that there is none. */
static Object *new_usage(Thread *t, uint64_t used, uint64_t committed, uint64_t max)
{
    committed = committed > used ? committed : used;
    return call_new(t, USAGE_CLASS, "(JJJJ)V", (int64_t)0, (int64_t)used, (int64_t)committed,
                    max ? (int64_t)(max > committed ? max : committed) : UNDEFINED);
}

/* Only the nursery commits memory ahead of its use. The old generation may take all the heap. */
static Object *pool_usage(Thread *t, Bean pool, Generations used)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    if (pool == YOUNG_POOL)
        return new_usage(t, used.young_bytes, now.young_committed_bytes, 0);
    if (pool == OLD_POOL)
        return new_usage(t, used.old_bytes, 0, now.max_bytes);
    return new_usage(t, t->isolate->metaspace_bytes, 0,
                     t->isolate->options.spec.limits.metaspace_bytes);
}

static Object *get_total_usage(Thread *t, UNUSED Handle self, bool of_heap)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    return of_heap ? new_usage(t, now.used_bytes, now.committed_bytes, now.max_bytes)
                   : pool_usage(t, CLASS_POOL, (Generations){0});
}

static Object *get_usage(Thread *t, Handle self)
{
    return pool_usage(t, bean_of(t, self), history_now(t->isolate->heap));
}

static Object *get_peak_usage(Thread *t, Handle self)
{
    return pool_usage(t, bean_of(t, self), history_peak(t->isolate->heap));
}

static void reset_peak_usage(Thread *t, Handle self)
{
    if (bean_of(t, self) != CLASS_POOL)
        history_reset_peak(t->isolate->heap, bean_of(t, self) == OLD_POOL);
}

static uint64_t collections(const Thread *t, bool is_full)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    return is_full ? now.full_collections : now.young_collections;
}

static CollectionRecord last_collection(const Thread *t, bool is_full)
{
    return history_find(t->isolate->heap, is_full, collections(t, is_full));
}

static Object *get_collection_usage(Thread *t, Handle self)
{
    Bean pool = bean_of(t, self);
    CollectionRecord young = last_collection(t, false);
    CollectionRecord full = last_collection(t, true);
    bool after_young = pool == YOUNG_POOL && young.ended_at > full.ended_at;
    return pool == CLASS_POOL ? NULL : pool_usage(t, pool, after_young ? young.after : full.after);
}

static int64_t get_collection_count(Thread *t, Handle self)
{
    return (int64_t)collections(t, bean_of(t, self) == FULL_COLLECTOR);
}

static int64_t get_collection_time(Thread *t, Handle self)
{
    HeapUsage now = heap_usage(t->isolate->heap);
    return (int64_t)(bean_of(t, self) == FULL_COLLECTOR ? now.full_pause_ns : now.young_pause_ns) /
           NS_PER_MS;
}

static Handle all_usages(Thread *t, Generations used)
{
    Handle usages =
        build_array(t, exception_pending(t) ? NULL : native_class(t, USAGE_CLASS), POOL_COUNT);
    for (Bean pool = 0; pool < POOL_COUNT && !exception_pending(t); pool++)
        build_element(t, usages, pool, pool_usage(t, pool, used));
    return usages;
}

static Object *new_info(Thread *t, Handle builder, CollectionRecord record)
{
    Handle before = all_usages(t, record.before);
    Handle after = all_usages(t, record.after);
    Handle extras = build_array(t, exception_pending(t) ? NULL : known.object, 0);
    int64_t origin = t->isolate->started_at;
    return call_new(
        t, INFO_CLASS,
        "(L" BUILDER_CLASS ";JJJ[L" USAGE_CLASS ";[L" USAGE_CLASS ";[L" JDK_OBJECT ";)V",
        handle_get(builder), (int64_t)record.number, (record.started_at - origin) / NS_PER_MS,
        (record.ended_at - origin) / NS_PER_MS, handle_get(before), handle_get(after),
        handle_get(extras));
}

static Object *get_last_info(Thread *t, Handle builder, Handle collector)
{
    CollectionRecord record = last_collection(t, bean_of(t, collector) == FULL_COLLECTOR);
    return record.number ? new_info(t, builder, record) : NULL;
}

static void notify_listeners(Thread *t, bool is_full, CollectionRecord record)
{
    HANDLE_SCOPE(t);
    Bean bean = is_full ? FULL_COLLECTOR : YOUNG_COLLECTOR;
    if (!call_virtual(t, bean_object(t, bean), "hasListeners", "()Z").i)
        return;
    Handle builder = handle_new(
        t, call_virtual(t, bean_object(t, bean), "getGcInfoBuilder", "()L" BUILDER_CLASS ";").l);
    Handle info = handle_new(t, new_info(t, builder, record));
    const char *texts[] = {beans[bean].name, is_full ? "end of major GC" : "end of minor GC",
                           record.was_requested ? "System.gc()" : "Allocation Failure"};
    Handle strings[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        strings[i] = handle_new(t, exception_pending(t) ? NULL : string_new(t, texts[i]));
    call_virtual(t, bean_object(t, bean), "createGCNotification",
                 "(J" STRING STRING STRING "L" INFO_CLASS ";)V",
                 clock_read(CLOCK_REALTIME) / NS_PER_MS, handle_get(strings[0]),
                 handle_get(strings[1]), handle_get(strings[2]), handle_get(info));
}

/* Reports the collections of one kind that began after a time, as far as they are remembered. */
static void catch_up(Thread *t, bool is_full, int64_t since, uint64_t *reported)
{
    for (uint64_t count = collections(t, is_full); *reported < count && !exception_pending(t);) {
        CollectionRecord record = history_find(t->isolate->heap, is_full, ++*reported);
        if (record.number && record.started_at >= since)
            notify_listeners(t, is_full, record);
        exception_catch(t);
    }
}

static void run_notifier(Thread *t, intptr_t since)
{
    if (!library_attach_thread(t, "Notification Thread", false))
        return;
    uint64_t reported[2] = {0, 0};
    history_watch(t->isolate->heap, t);
    while (!exception_pending(t)) {
        uint32_t seen = thread_wakeups(t);
        catch_up(t, false, since, &reported[0]);
        catch_up(t, true, since, &reported[1]);
        if (!exception_pending(t))
            thread_sleep(t, seen, NO_DEADLINE);
    }
    history_watch(t->isolate->heap, NULL);
}

static void enable_notifications(Thread *t, Handle self)
{
    Ref *slot = &ARRAY_DATA(isolate_root(t, ROOT_MEMORY_BEANS), Ref)[NOTIFIER];
    if (!__sync_bool_compare_and_swap(slot, 0, ref_encode(t, handle_get(self))))
        return;
    ref_stored(t, slot);
    ThreadPlan plan = {.body = run_notifier, .argument = clock_now(), .is_daemon = true};
    if (threads_start(t->isolate, plan) == 0)
        return;
    *slot = 0;
    exception_throw_out_of_memory(t, "unable to create native thread for notifications");
}

static const Native memory_natives[] = {
    NATIVE("getMemoryPools0()L", all_pools),
    NATIVE("getMemoryManagers0()L", all_managers),
    NATIVE("getMemoryUsage0(Z)L", get_total_usage),
    NATIVE_NOTHING("setVerboseGC(Z)V"),
};

static const Native verbosity_natives[] = {
    NATIVE_NOTHING("getVerboseGC()Z"),
};

static const Native pool_natives[] = {
    NATIVE("getUsage0()L", get_usage),
    NATIVE("getPeakUsage0()L", get_peak_usage),
    NATIVE("getCollectionUsage0()L", get_collection_usage),
    NATIVE("resetPeakUsage0()V", reset_peak_usage),
    NATIVE("getMemoryManagers0()L", related_beans),
};

static const Native manager_natives[] = {
    NATIVE("getMemoryPools0()L", related_beans),
};

static const Native collector_natives[] = {
    NATIVE("getCollectionCount()J", get_collection_count),
    NATIVE("getCollectionTime()J", get_collection_time),
};

static const Native notification_natives[] = {
    NATIVE("setNotificationEnabled(LZ)V", enable_notifications),
};

/* There are no attributes beyond the standard ones. */
static const Native info_natives[] = {
    NATIVE_NOTHING("getNumGcExtAttributes(L)I"),
    NATIVE_NOTHING("fillGcAttributeInfo(LILLL)V"),
    NATIVE("getLastGcInfo0(LILLLL)L", get_last_info),
};

const NativeClass memory_bean_natives[] = {
    NATIVE_CLASS("sun/management/MemoryImpl", memory_natives),
    NATIVE_CLASS("sun/management/VMManagementImpl", verbosity_natives),
    NATIVE_CLASS("sun/management/MemoryPoolImpl", pool_natives),
    NATIVE_CLASS("sun/management/MemoryManagerImpl", manager_natives),
    NATIVE_CLASS("sun/management/GarbageCollectorImpl", collector_natives),
    NATIVE_CLASS(COLLECTOR_CLASS, notification_natives),
    NATIVE_CLASS(BUILDER_CLASS, info_natives),
    {0},
};
